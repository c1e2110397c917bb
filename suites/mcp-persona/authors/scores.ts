import { groupBy, sumBy } from '../../../src/base/collections.js';
import type { RunUsage } from '../../../src/runs/benchmark-run.js';
import type { Coverage } from '../../../src/scoring/headline.js';
import { steady } from '../../../src/scoring/inference.js';
import { type Headline, headlineOf, type Marked, type PassK, passKOf } from '../run/measures.js';
import type { AuthorsResult, AuthorsTask } from './files.js';
import type { Verdict } from './judge.js';
import type { Needs } from './servers.js';

/** The paper's bar: a task succeeds where its checkpoint accuracy is above this. */
const SUCCESS_ABOVE = 0.8;

export interface AuthorsScores extends Headline, Needs {
  /** Of tasks. */
  coverage: Coverage;
  /** Tasks with no result. Each scores 0. */
  missing: string[];
  /** Tasks with a checkpoint that is not judged. They are in no mean. */
  unanswered: string[];
  /** Tasks with no checkpoint, which cannot be scored. */
  withoutCheckpoints: string[];
  byQueryType: Record<string, Headline>;
  /** The judge's. */
  usage?: RunUsage;
}

interface Judged {
  task: AuthorsTask;
  result?: AuthorsResult;
  /** For each checkpoint; undefined where it is not judged. */
  verdicts: readonly (Verdict | undefined)[];
}

/** A try has a grade once every checkpoint is judged. */
export function gradeOf(task: AuthorsTask, verdicts: Judged['verdicts']): Marked['grades'][number] | undefined {
  if (verdicts.length === 0 || !verdicts.every((verdict) => verdict !== undefined)) return undefined;
  const mean = (some: readonly Verdict[]): number => sumBy(some, ({ score }) => score) / some.length;
  const operations = verdicts.filter((_, index) => task.gt[index]?.checkpoint_type === 'operate');
  const checkpointAccuracy = mean(verdicts);
  const execution = operations.length > 0 ? mean(operations) : null;
  return { checkpointAccuracy, execution, success: steady(checkpointAccuracy) > SUCCESS_ABOVE };
}

interface Tried {
  task: AuthorsTask;
  tries: readonly Pick<Judged, 'verdicts'>[];
}

export function markedOf({ task, tries }: Tried): Marked {
  return { cluster: task.id, grades: tries.flatMap(({ verdicts }) => gradeOf(task, verdicts) ?? []) };
}

function scoreTried(results: readonly Tried[], repeats: number): Omit<AuthorsScores, keyof Needs | 'missing'> {
  const marked = results.map(markedOf);
  const idsWhere = (holds: (each: Tried) => boolean): string[] => results.filter(holds).map(({ task }) => task.id);
  const byType = groupBy(results, ({ task }) => task.query_type ?? 'none');
  return {
    ...headlineOf(marked),
    coverage: { asked: results.length * repeats, answered: sumBy(marked, ({ grades }) => grades.length) },
    unanswered: idsWhere((each) => each.task.gt.length > 0 && markedOf(each).grades.length < repeats),
    withoutCheckpoints: idsWhere(({ task }) => task.gt.length === 0),
    byQueryType: Object.fromEntries([...byType].map(([type, some]) => [type, headlineOf(some.map(markedOf))])),
  };
}

export function scoreJudged(judged: readonly Judged[], needs: Needs, usage?: RunUsage): AuthorsScores {
  return {
    ...scoreTried(
      judged.map(({ task, verdicts }) => ({ task, tries: [{ verdicts }] })),
      1,
    ),
    missing: judged.filter(({ task, result }) => !result && task.gt.length > 0).map(({ task }) => task.id),
    ...needs,
    usage,
  };
}

/** The content of `scores.json` for a run on servers. Its coverage is of tries. */
export interface AuthorsRunScores extends Omit<AuthorsScores, 'missing'> {
  version: 1;
  passK: PassK;
}

export function scoreAuthorsRun(run: {
  results: readonly Tried[];
  settings: { repeats: number };
  needs: Needs;
  usage: RunUsage;
}): AuthorsRunScores {
  const { results, settings, needs, usage } = run;
  return {
    version: 1,
    ...scoreTried(results, settings.repeats),
    passK: passKOf(results.map(markedOf), settings.repeats),
    ...needs,
    usage,
  };
}
