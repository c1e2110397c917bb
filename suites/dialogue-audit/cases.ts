// Each dialogue of either side as one case, with its own figure for each feature that is at fault.
import { leadsOf, signOf, type Way } from '../../reports/cases/leads.js';
import { outcomeTag } from '../../reports/cases/tries.js';
import type { AnswerRow, Casebook, Entry, Turn } from '../../reports/cases/types.js';
import { at, once } from '../../src/base/collections.js';
import { FEATURE_NAMES, type FeatureName, featureOf, tallyOf } from '../../src/dialogue/features.js';
import type { Spoken } from '../../src/dialogue/spoken.js';
import type { Fault } from '../../src/scoring/verdict/verdict.js';
import { LAPSE_WORDS } from '../dialogue-run/words.js';
import type { DialogueAuditScores } from './scores.js';
import { type DialogueAuditRun, type Side, sideOf } from './types.js';

const SIDES: Readonly<Record<Side, string>> = { simulated: 'Simulated', real: 'People' };

const isFeature = (name: string): name is FeatureName => (FEATURE_NAMES as string[]).includes(name);

function turnsOf({ turns, heard, lapses }: Spoken): Turn[] {
  return turns.flatMap((text, place): Turn[] => {
    const own = lapses.filter(({ turn }) => Math.min(turn, turns.length - 1) === place);
    const note = own.map(({ kind }) => LAPSE_WORDS[kind][0]).join(', ');
    return [
      ...(heard[place] ? [{ side: 'other', who: 'Agent', text: heard[place] } as const] : []),
      { side: 'subject', who: 'User', text, ...(note && { note, isFault: true }) },
    ];
  });
}

function figuresOf(spoken: Spoken, names: readonly FeatureName[], scores?: DialogueAuditScores): AnswerRow[] {
  const tally = names.length > 0 ? tallyOf(spoken) : [];
  const { features } = scores?.simulators[spoken.simulator ?? ''] ?? scores ?? {};
  return names.flatMap((name): AnswerRow[] => {
    const place = 2 * FEATURE_NAMES.indexOf(name);
    const value = at(tally, place) / at(tally, place + 1);
    const real = features?.[name]?.real ?? undefined;
    const text = (figure: number): string =>
      featureOf(name).isShare ? `${Math.round(100 * figure)}%` : String(Number(figure.toPrecision(3)));
    if (!Number.isFinite(value)) return [];
    return [
      [name, text(value), real === undefined ? '' : text(real), 'open', Number((value - (real ?? 0)).toPrecision(3))],
    ];
  });
}

function wayTo(fault: Fault, simulator?: string): Way {
  const keys = { Side: SIDES.simulated, ...(simulator && { Simulator: simulator }) };
  const sign = signOf(fault);
  if (isFeature(fault.form))
    return {
      keys,
      questions: [fault.form],
      sign,
      note: `These are ${sign > 0 ? 'above' : 'below'} people’s figure, the furthest first.`,
    };
  if (fault.form === 'success')
    return { keys, result: outcomeTag(sign > 0)[0], note: `Here the agent ${sign > 0 ? 'succeeded' : 'failed'}.` };
  return { keys, note: 'This fault rests on the simulated dialogues as a whole.' };
}

export function spokenCases(run: DialogueAuditRun, scores?: DialogueAuditScores): Casebook {
  const several = Object.entries(scores?.simulators ?? {}).flatMap(([name, { verdict }], place) =>
    leadsOf(verdict, (fault) => wayTo(fault, name)).map((lead) => ({
      ...lead,
      id: `${place + 1}-${lead.id}`,
      of: name,
    })),
  );
  const leads = several.length > 0 ? several : leadsOf(scores?.verdict, (fault) => wayTo(fault));
  const names = FEATURE_NAMES.filter((name) => leads.some(({ questions }) => questions?.includes(name)));
  // A side holds its dialogues in the order of their cases.
  const titles = once(() => {
    const ids = run.cases.map(({ id }) => id).filter((id) => run.repeats[0]?.has(id));
    return [...ids.filter((id) => sideOf(id) === 'simulated'), ...ids.filter((id) => sideOf(id) === 'real')];
  });
  const { simulated, real } = run.sides;
  function entryAt(place: number): Entry {
    const spoken = simulated[place] ?? at(real, place - simulated.length);
    const title = at(titles(), place);
    const { simulator = '', system = '', person, task, ended, success, turns, lapses } = spoken;
    const facts = { Opening: turns[0], Person: person, Task: task, Ending: ended };
    return {
      title,
      keys: [SIDES[sideOf(title)], simulator, system],
      scene: Object.entries(facts).flatMap(([name, text]) => (text ? [[name, text] as const] : [])),
      answers: figuresOf(spoken, names, scores),
      before: [],
      turns: turnsOf(spoken),
      tags: [
        ...(success === undefined ? [] : [outcomeTag(success)]),
        ...lapses.map(({ kind }) => [LAPSE_WORDS[kind][0], 'miss'] as const),
      ],
    };
  }
  return {
    title: 'Dialogues',
    about: 'An audit keeps the user’s turns whole, and only the start of the agent’s.',
    filters: ['Side', 'Simulator', 'Agent'],
    headings: ['Feature', 'This dialogue', 'People'],
    labels: Object.fromEntries(names.map((name) => [name, featureOf(name).label])),
    ...{ leads, size: simulated.length + real.length, entryAt },
  };
}
