import { at, groupBy } from '../../src/base/collections.js';
import type { Interval } from '../../src/scoring/inference.js';
import { ratioOf, withInterval } from '../../src/scoring/measure.js';
import { wordsIn } from '../../src/trace/taxonomy.js';
import { type Column, pooledOver, withPolarity } from './columns.js';
import { type Gap, gapsOf } from './gap.js';

/** The share of answers that are a yes, from 0 to 1. */
export interface Rates extends Gap {
  /** Simulated over real; null where people never did it. */
  ratio: number | null;
  interval: Interval | null;
}

export interface Activity {
  /** Positive actions, by scenario. */
  hyperactivity: Record<string, Rates>;
  /** Over all scenarios; absent where no such question was answered. */
  overall: { positive?: Rates; negative?: Rates };
  /** By action. */
  positiveActions: Record<string, Rates & { label: string }>;
  negativeActions: Record<string, Rates & { label: string }>;
}

export function activityOf(columns: readonly Column[]): Activity {
  const positive = withPolarity(columns, 'positive');
  const negative = withPolarity(columns, 'negative');
  const overall = (some: readonly Column[]): Rates | undefined => ratesOf(groupBy(some, () => 'all')).get('all');
  return {
    hyperactivity: Object.fromEntries(ratesOf(groupBy(positive, ({ scenario }) => scenario))),
    overall: { positive: overall(positive), negative: overall(negative) },
    positiveActions: byAction(positive),
    negativeActions: byAction(negative),
  };
}

function byAction(columns: readonly Column[]): Activity['positiveActions'] {
  const groups = groupBy(columns, ({ question }) => question.action);
  return Object.fromEntries(
    [...ratesOf(groups)].map(([action, rates]) => {
      const label = wordsIn(at(groups.get(action) ?? [], 0).question.label, 'en');
      return [action, { label, ...rates }];
    }),
  );
}

function ratesOf(groups: ReadonlyMap<string, readonly Column[]>): Map<string, Rates> {
  const entries = new Map([...groups].map(([key, columns]) => [key, pooledOver(columns)]));
  return new Map(
    [...gapsOf(entries)].map(([key, { real, simulated, ...gap }]) => {
      const { value, interval } = withInterval(
        ratioOf(entries.get(key) ?? [], {
          cluster: ({ user }) => user,
          top: (entry) => entry.weight * entry.simulated,
          bottom: (entry) => entry.weight * entry.real,
        }),
      );
      return [key, { real, simulated, ratio: value, interval: onLogScale(value, interval), ...gap }];
    }),
  );
}

/** A ratio errs by factors, so its interval is skewed and stays above 0. A ratio of 0 has none. */
function onLogScale(ratio: number | null, interval: Interval | null): Interval | null {
  if (!ratio || !interval) return null;
  const factor = Math.exp((interval[1] - ratio) / ratio);
  return Number.isFinite(factor) ? [ratio / factor, ratio * factor] : null;
}
