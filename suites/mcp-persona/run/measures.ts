import { sumBy } from '../../../src/base/collections.js';
import type { Interval } from '../../../src/scoring/inference.js';
import { type Measure, meanOf, roundedFigure } from '../../../src/scoring/measure.js';
import { passChance } from '../../../src/scoring/pass.js';
import type { Grade } from '../tasks/grade.js';

export const AGENT_METRICS = ['checkpoint_accuracy', 'success', 'execution_accuracy'] as const;
export type AgentMetric = (typeof AGENT_METRICS)[number];

/** One task's marks over its tries. */
export interface Marked {
  /** What is resampled: the person whose task it is. */
  cluster: string;
  grades: readonly Pick<Grade, 'checkpointAccuracy' | 'success' | 'execution'>[];
}

/** Each task weighs the same, however many of its tries were answered. */
function overTasks(tasks: readonly Marked[], score: (task: Marked) => number | null): Measure | null {
  const scored = tasks.flatMap((task) => {
    const value = task.grades.length > 0 ? score(task) : null;
    return value === null ? [] : [{ cluster: task.cluster, value: 100 * value }];
  });
  return meanOf(scored, { cluster: ({ cluster }) => cluster, value: ({ value }) => value, max: 100 });
}

const READINGS: Record<AgentMetric, (grade: Marked['grades'][number]) => number | null> = {
  checkpoint_accuracy: (grade) => grade.checkpointAccuracy,
  success: (grade) => Number(grade.success),
  execution_accuracy: (grade) => grade.execution,
};

/** A task's mean over its tries, from 0 to 1. */
export function taskMean(metric: AgentMetric, grades: Marked['grades']): number | null {
  const values = grades.flatMap((grade) => READINGS[metric](grade) ?? []);
  return values.length > 0 ? sumBy(values, Number) / values.length : null;
}

export function passMeasure(tasks: readonly Marked[], k: number): Measure | null {
  return overTasks(tasks, ({ grades }) => passChance(grades.filter(({ success }) => success).length, grades.length, k));
}

export type PassK = { k: number; value: number | null; interval: Interval | null }[];

export function passKOf(tasks: readonly Marked[], repeats: number): PassK {
  return Array.from({ length: repeats }, (_, index) => ({
    k: index + 1,
    ...roundedFigure(passMeasure(tasks, index + 1)),
  }));
}

/** From 0 to 100; null where nothing was scored. */
export interface Headline extends Record<AgentMetric, number | null> {
  tasks: number;
  intervals: Partial<Record<AgentMetric, Interval>>;
}

export function headlineOf(tasks: readonly Marked[]): Headline {
  const headline: Headline = {
    tasks: tasks.length,
    checkpoint_accuracy: null,
    success: null,
    execution_accuracy: null,
    intervals: {},
  };
  for (const metric of AGENT_METRICS) {
    const { value, interval } = roundedFigure(overTasks(tasks, ({ grades }) => taskMean(metric, grades)));
    headline[metric] = value;
    if (interval) headline.intervals[metric] = interval;
  }
  return headline;
}
