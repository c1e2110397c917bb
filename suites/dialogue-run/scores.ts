import { sumBy } from '../../src/base/collections.js';
import { type Dialogue, type DialogueEnding, ENDINGS } from '../../src/dialogue/dialogue.js';
import { type PassK, passKOf, passMeasure } from '../../src/dialogue/pass.js';
import { type TalkVerdict, talkVerdict } from '../../src/dialogue/talk.js';
import { wordCount } from '../../src/dialogue/turns.js';
import type { RunUsage } from '../../src/runs/benchmark-run.js';
import type { Coverage } from '../../src/scoring/headline.js';
import type { Interval } from '../../src/scoring/inference.js';
import { roundedFigure } from '../../src/scoring/measure.js';
import { rounded } from '../../src/scoring/rounding.js';
import type { DialogueRun } from './outcome.js';
import { DECIDERS, type Decider, messagesOf, USER_LAPSES, type UserLapse } from './outcome.js';
import { asks, gives } from './tasks/details.js';
import { clusterOf } from './types.js';

type Each = DialogueRun['dialogues'][number];

/** The content of a dialogue run's `scores.json`. Shares run from 0 to 1, and are null where nothing measures them. */
export interface DialogueScores {
  version: 1;
  tasks: number;
  /** Those whom the intervals resample. */
  people: number;
  /** Of dialogues. */
  coverage: Coverage;
  /** The tasks with a dialogue that has not ended. */
  unanswered: string[];
  /** Dialogues, by who decided their success. */
  decidedBy: Record<Decider | 'nobody', number>;
  success: number | null;
  /** Over the dialogues in which the simulated user did nothing wrong, whether they failed or not. */
  cleanSuccess: number | null;
  skill: null;
  intervals: Record<'success' | 'cleanSuccess' | 'skill', Interval | null>;
  passK: PassK[];
  cleanPassK: PassK[];
  /** Failed dialogues: `user` where the simulated user lapsed, and otherwise `agent`. */
  failures: { agent: number; user: number };
  lapses: Record<UserLapse, { dialogues: number; failed: number }>;
  endings: Record<DialogueEnding, number>;
  user: {
    turns: number | null;
    wordsPerTurn: number | null;
    /** Of the details that were told, those that came when the agent had asked nothing. */
    volunteered: number | null;
    /** Of its turns of over three words, those that repeat an example. */
    copied: number | null;
  };
  verdict: TalkVerdict;
  usage: RunUsage;
  synthetic: boolean;
}

/** A program's name is its command, and an endpoint's its address. */
export const agentName = (name: string): string =>
  name.replace(/^exec:.*/s, 'a program').replace(/^https?:.*/is, 'a chat endpoint');

/** As a line of `dialogues.jsonl`, which the audit reads. */
export function dialogueFrom(
  { settings }: Pick<DialogueRun, 'settings'>,
  { task, repeat, turns, ended, reason, outcome, lapses }: Each,
) {
  return {
    ...{ id: `${task.id}#${repeat}`, task: task.id, repeat, person: task.person },
    ...{ simulator: settings.model.model, system: settings.agent.model, ended, reason },
    ...{ success: outcome?.success, decidedBy: outcome?.decidedBy, why: outcome?.why, lapses },
    messages: messagesOf(turns),
  } satisfies Dialogue & Record<string, unknown>;
}

const share = (top: number, bottom: number, digits = 4): number | null =>
  bottom > 0 ? rounded(top / bottom, digits) : null;

function userFigures(all: readonly Each[]): DialogueScores['user'] {
  const written = all.flatMap(({ turns, task }) =>
    turns.flatMap(({ role, content, isGiven }) =>
      role === 'user' && !isGiven ? [{ content, words: wordCount(content), task }] : [],
    ),
  );
  const told = all.flatMap(({ turns, task }) =>
    Object.values(task.role.details).flatMap((value) => {
      const place = turns.findIndex(({ role, content }) => role === 'user' && gives(content, value));
      return place < 0 || turns[place]?.isGiven ? [] : [!asks(turns[place - 1]?.content ?? '')];
    }),
  );
  const shown = written.filter(({ task, words }) => task.role.examples.length > 0 && words > 3);
  return {
    turns: share(
      sumBy(all, ({ turns }) => turns.filter(({ role }) => role === 'user').length),
      all.length,
      2,
    ),
    wordsPerTurn: share(
      sumBy(written, ({ words }) => words),
      written.length,
      2,
    ),
    volunteered: share(sumBy(told, Number), told.length),
    copied: share(shown.filter(({ task, content }) => task.role.examples.includes(content)).length, shown.length),
  };
}

export function scoreDialogues(run: DialogueRun): DialogueScores {
  const { dialogues: all, cases, settings, repeats } = run;
  const countOf = (holds: (each: Each) => boolean): number => all.filter(holds).length;
  const tally = <Name extends string, Value>(names: readonly Name[], of: (name: Name) => Value): Record<Name, Value> =>
    Object.fromEntries(names.map((name) => [name, of(name)])) as Record<Name, Value>;
  const triesOf = (some: readonly Each[]) =>
    some.map(({ task, outcome }) => ({
      id: task.id,
      task: task.id,
      cluster: clusterOf(task),
      success: outcome?.success,
    }));
  const [tries, clean] = [triesOf(all), triesOf(all.filter(({ lapses }) => lapses.length === 0))];
  const [success, cleanSuccess] = [roundedFigure(passMeasure(tries, 1), 4), roundedFigure(passMeasure(clean, 1), 4)];
  const failed = ({ outcome }: Each): boolean => outcome?.success === false;
  return {
    version: 1,
    tasks: cases.length,
    people: new Set(cases.map(clusterOf)).size,
    coverage: { asked: cases.length * settings.repeats, answered: all.length },
    unanswered: cases.filter(({ id }) => repeats.some((made) => !made.has(id))).map(({ id }) => id),
    decidedBy: tally([...DECIDERS, 'nobody'], (name) =>
      countOf(({ outcome }) => (outcome?.decidedBy ?? 'nobody') === name),
    ),
    success: success.value,
    cleanSuccess: cleanSuccess.value,
    skill: null,
    intervals: { success: success.interval, cleanSuccess: cleanSuccess.interval, skill: null },
    passK: passKOf(tries),
    cleanPassK: passKOf(clean),
    failures: {
      agent: countOf((each) => failed(each) && each.lapses.length === 0),
      user: countOf((each) => failed(each) && each.lapses.length > 0),
    },
    lapses: tally(USER_LAPSES, (kind) => ({
      dialogues: countOf(({ lapses }) => lapses.includes(kind)),
      failed: countOf((each) => failed(each) && each.lapses.includes(kind)),
    })),
    endings: tally(ENDINGS, (ending) => countOf(({ ended }) => ended === ending)),
    user: userFigures(all),
    verdict: talkVerdict(all.map((each) => dialogueFrom(run, each))),
    usage: run.usage,
    synthetic: settings.data.synthetic,
  };
}
