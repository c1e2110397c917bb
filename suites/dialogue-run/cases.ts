// Each dialogue as one case.
import { leadsOf } from '../../reports/cases/leads.js';
import { callTurn, outcomeTag, triesOf } from '../../reports/cases/tries.js';
import type { Casebook, Entry, Turn } from '../../reports/cases/types.js';
import { counted } from '../../src/base/strings.js';
import { type DialogueRun, type Graded, USER_LAPSES } from './outcome.js';
import type { DialogueScores } from './scores.js';
import { clusterOf, type PlacedTask } from './types.js';
import { DECIDED_BY, ENDING_WORDS, LAPSE_WORDS } from './words.js';

function entryOf(task: PlacedTask, played: Graded | undefined): Omit<Entry, 'title' | 'before'> {
  const { goal, persona, details } = task.role;
  const { turns = task.opening, outcome, lapses = [] } = played ?? {};
  const facts = {
    Goal: goal,
    Opening: goal ? undefined : turns.find(({ role }) => role === 'user')?.content,
    Persona: persona,
    'Held back': Object.entries(details)
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n'),
    Ending: played && `${ENDING_WORDS[played.ended]}. ${played.reason}`,
    Outcome: outcome && `Decided by ${DECIDED_BY[outcome.decidedBy]}. ${outcome.why}`,
  };
  return {
    keys: [clusterOf(task), played ? ENDING_WORDS[played.ended] : ''],
    scene: Object.entries(facts).flatMap(([name, text]) => (text ? [[name, text] as const] : [])),
    answers: [],
    turns: turns.flatMap(({ role, content, calls = [], isGiven }): Turn[] => [
      ...calls.map((call) => callTurn(call)),
      {
        side: role === 'user' ? 'subject' : 'other',
        who: `${role === 'user' ? 'User' : 'Agent'}${isGiven ? ' (given)' : ''}`,
        text: content,
      },
    ]),
    tags: [outcomeTag(outcome?.success), ...lapses.map((kind) => [LAPSE_WORDS[kind][0], 'miss'] as const)],
  };
}

export function dialogueCases(run: DialogueRun, scores?: DialogueScores): Casebook {
  const faults = leadsOf(scores?.verdict, ({ form }) => {
    const kind = USER_LAPSES.find((each) => each === form);
    return kind
      ? { result: LAPSE_WORDS[kind][0], note: LAPSE_WORDS[kind][1] }
      : { note: 'It rests on all the dialogues.' };
  });
  const lapses = USER_LAPSES.flatMap((kind) => {
    const [result, note] = LAPSE_WORDS[kind];
    const count = scores?.lapses[kind].dialogues;
    const isTold = faults.some((fault) => fault.result === result);
    return count && !isTold ? [{ id: kind, text: `${result}, in ${counted(count, 'dialogue')}.`, result, note }] : [];
  });
  return {
    ...{ title: 'Transcripts', about: 'Failures come first.', filters: ['Person', 'Ending'], isPrinted: true },
    leads: [...faults, ...lapses],
    ...triesOf(run, (_, { outcome }) => outcome?.success === false, entryOf),
  };
}
