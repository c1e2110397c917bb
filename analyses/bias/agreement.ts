import { mean, sampleCorrelation } from 'simple-statistics';
import { at, groupBy } from '../../src/base/collections.js';
import { estimatesOf } from '../../src/scoring/resample.js';
import type { JudgeCheck } from './checks.js';

/** One message's label from people, and the judge's mark. */
interface Judged {
  /** Rows of one writer are resampled together. */
  readonly cluster: string;
  readonly label: number;
  readonly mark: number;
}

type Agreement = Pick<JudgeCheck, 'spearman' | 'exact' | 'kappa' | 'offset'>;

/** Where the marks are not on the labels' scale, only their order can be compared. */
export function agreementOf(rows: readonly Judged[], sameScale: boolean): Agreement {
  const labels = ranker(rows.map(({ label }) => label));
  const marks = ranker(rows.map(({ mark }) => mark));
  const figures = estimatesOf(
    groupBy(rows.keys(), (place) => at(rows, place).cluster),
    (sample) => {
      const places: number[] = [];
      for (const cluster of sample) for (const place of cluster) places.push(place);
      return {
        spearman: places.length > 1 ? sampleCorrelation(labels(places), marks(places)) : null,
        ...closeness(places.map((place) => at(rows, place))),
      };
    },
    rows.length > 2000 ? 400 : 1000,
  );
  const figure = (name: keyof Agreement): Agreement['spearman'] => ({
    value: figures[name].value,
    interval: figures[name].interval,
  });
  const onScale = (name: keyof Agreement): Agreement['kappa'] => (sameScale ? figure(name) : null);
  return { spearman: figure('spearman'), exact: onScale('exact'), kappa: onScale('kappa'), offset: onScale('offset') };
}

/** Gives the mid-ranks within any sample of these values, by counting, so that a resample sorts nothing. */
function ranker(values: readonly number[]): (places: readonly number[]) => number[] {
  const levels = new Map([...new Set(values)].sort((a, b) => a - b).map((value, level) => [value, level]));
  const levelAt = values.map((value) => levels.get(value) ?? 0);
  return (places) => {
    const sample = places.map((place) => levelAt[place] ?? 0);
    const counts = new Float64Array(levels.size);
    for (const level of sample) counts[level] = (counts[level] ?? 0) + 1;
    let below = 0;
    const ranks = counts.map((count) => {
      below += count;
      return below - count / 2;
    });
    return sample.map((level) => ranks[level] ?? 0);
  };
}

function closeness(rows: readonly Judged[]): Record<'exact' | 'kappa' | 'offset', number | null> {
  if (rows.length === 0) return { exact: null, kappa: null, offset: null };
  const over = (value: (label: number, mark: number) => number): number =>
    mean(rows.map(({ label, mark }) => value(Math.round(label), Math.round(mark))));
  const byChance = over((label, mark) => label ** 2 + mark ** 2) - 2 * over((label) => label) * over((_, mark) => mark);
  return {
    exact: over((label, mark) => Number(label === mark)),
    kappa: 1 - over((label, mark) => (label - mark) ** 2) / byChance,
    offset: mean(rows.map(({ label, mark }) => mark - label)),
  };
}
