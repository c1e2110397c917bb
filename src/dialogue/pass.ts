import { groupBy, sumBy } from '../base/collections.js';
import type { Interval } from '../scoring/inference.js';
import { type Measure, meanOf, roundedFigure } from '../scoring/measure.js';
import { passChance } from '../scoring/pass.js';
import type { Dialogue } from './dialogue.js';

export type Try = Pick<Dialogue, 'id' | 'task' | 'system' | 'simulator' | 'success'> & {
  /** What is resampled, where that is not the task. */
  cluster?: string;
};

/** Tries of one task share its agent and its simulator. A dialogue that names no task is a task of its own. */
function tasksOf(dialogues: readonly Try[]): { cluster: string; tries: number; successes: number }[] {
  const judged = dialogues.filter(({ success }) => success !== undefined);
  const tasks = groupBy(judged, ({ id, task, system, simulator }) => JSON.stringify([task ?? [id], system, simulator]));
  return [...tasks.values()].map((tries) => ({
    cluster: tries[0]?.cluster ?? tries[0]?.task ?? tries[0]?.id ?? '',
    tries: tries.length,
    successes: sumBy(tries, ({ success }) => Number(success)),
  }));
}

function passOver(tasks: ReturnType<typeof tasksOf>, k: number): Measure | null {
  return meanOf(
    tasks.filter(({ tries }) => tries >= k),
    {
      cluster: ({ cluster }) => cluster,
      value: ({ successes, tries }) => passChance(successes, tries, k) ?? 0,
      max: 1,
    },
  );
}

/** pass^k from 0 to 1, over the tasks with k judged tries or more. Tasks are resampled. */
export const passMeasure = (dialogues: readonly Try[], k: number): Measure | null => passOver(tasksOf(dialogues), k);

export interface PassK {
  k: number;
  value: number | null;
  interval: Interval | null;
}

const HIGHEST_K = 16;

/** For each k that at least half of the tasks reach: beyond that, it would tell of other tasks than pass^1 does. */
export function passKOf(dialogues: readonly Try[]): PassK[] {
  const tasks = tasksOf(dialogues);
  const most = tasks.map(({ tries }) => tries).sort((a, b) => a - b)[tasks.length >> 1] ?? 0;
  return Array.from({ length: Math.min(most, HIGHEST_K) }, (_, at) => ({
    k: at + 1,
    ...roundedFigure(passOver(tasks, at + 1), 4),
  }));
}
