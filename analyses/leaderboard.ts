import { at } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import type { Coverage } from '../src/scoring/headline.js';
import {
  clustersToSettle,
  corrected,
  type Estimate,
  type Finding,
  type Interval,
  steady,
} from '../src/scoring/inference.js';
import { contrast, type Measure, withInterval } from '../src/scoring/measure.js';
import { rounded, roundedInterval } from '../src/scoring/rounding.js';

/** A run of any benchmark, measured on just the questions that every entrant answered. */
export interface Entrant {
  /** Unique among the entrants. */
  name: string;
  folder?: string;
  /** By the name of the score. */
  measures: ReadonlyMap<string, Measure | null>;
  /** Over its whole run. */
  coverage: Coverage;
  calibrated?: boolean;
  /** Its settings in words, such as its model. Those that differ between entrants are shown. */
  details?: Readonly<Record<string, string>>;
}

interface LeaderboardOptions {
  /** The score that ranks. */
  metric: string;
  /** What is resampled, such as `user`. */
  unit: string;
  /** The data, in words. */
  subject: string;
  synthetic?: boolean;
  digits?: number;
  lowerIsBetter?: boolean;
  /** Simple baselines on the same questions. The best is shown. */
  floors?: readonly Pick<Entrant, 'name' | 'measures'>[];
  /** How many questions every entrant answered. */
  common?: number;
  notices?: readonly string[];
}

/** One score less another, paired. The interval is that of this one comparison. */
export interface Gap {
  difference: number;
  interval: Interval | null;
  p: number | null;
  adjustedP: number | null;
  outcome: Finding['outcome'];
  /** For a tie: about how many users (or other units) would show a gap of this size. */
  toSettle: number | null;
}

export interface Standing extends Omit<Entrant, 'measures'> {
  /** One more than the number of entrants that are shown to be better. */
  rank: number;
  value: number;
  interval: Interval | null;
  scores: Record<string, Omit<Estimate, 'clusters'>>;
  /** Its answers that some other entrant lacks. */
  leftOut: number;
  /** Against the first standing; null for that one. */
  behind: Gap | null;
  againstFloor: Gap | null;
}

export interface Comparison {
  subject: string;
  synthetic: boolean;
  metric: string;
  digits: number;
  lowerIsBetter: boolean;
  unit: string;
  clusters: number;
  common: number | null;
  /** Best first. */
  standings: Standing[];
  /** Every pair, corrected together. */
  pairs: ({ first: string; second: string } & Gap)[];
  floor: { name: string; value: number; interval: Interval | null } | null;
  notices: string[];
  /** Present where the paper's figures are to be shown. */
  paperDifferences?: string[];
}

export function leaderboard(entrants: readonly Entrant[], options: LeaderboardOptions): Comparison {
  const { metric, unit, subject, digits = 2, lowerIsBetter = false, floors = [], common, notices = [] } = options;
  const inOrder = <T extends Pick<Entrant, 'name' | 'measures'>>(all: readonly T[]): (T & { measure: Measure })[] =>
    all
      .flatMap((each) => {
        const measure = each.measures.get(metric);
        return measure ? [{ ...each, measure }] : [];
      })
      .sort(
        (a, b) => steady(b.measure.value - a.measure.value) * (lowerIsBetter ? -1 : 1) || (a.name < b.name ? -1 : 1),
      );
  const ranked = inOrder(entrants);
  if (ranked.length < entrants.length || ranked.length === 0) {
    const known = [...(entrants[0]?.measures ?? [])].flatMap(([name, measure]) => (measure ? [name] : []));
    const fix = known.length ? `Give --metric one of: ${known.join(', ')}.` : 'Compare runs on the same targets.';
    throw new InputError(`The answers that these runs share give no ${metric} score. ${fix}`);
  }
  const shown = (measure: Measure | null, places: number): Omit<Estimate, 'clusters'> => {
    const { value, interval } = withInterval(measure);
    return { value: rounded(value, places), interval: roundedInterval(interval, places) };
  };
  // The leader is picked by the data, so a correction over only its own comparisons would be too kind.
  const matches = ranked.flatMap((first, index) => ranked.slice(index + 1).map((second) => ({ first, second })));
  const pairs = gapsOf(matches, digits).map((gap, index) => {
    const { first, second } = at(matches, index);
    return { first: first.name, second: second.name, ...gap };
  });
  const [floor] = inOrder(floors);
  const againstFloor = floor
    ? gapsOf(
        ranked.map((first) => ({ first, second: floor })),
        digits,
      )
    : [];
  const standings = ranked.map(({ measures, measure, ...entrant }, index): Standing => {
    const above = pairs.filter(({ second }) => second === entrant.name);
    return {
      rank: 1 + above.filter(({ outcome }) => outcome !== 'tie' && outcome !== 'untested').length,
      ...entrant,
      value: rounded(measure.value, digits),
      interval: shown(measure, digits).interval,
      scores: Object.fromEntries(
        [...measures].map(([name, each]) => [name, shown(each, name === metric ? digits : 2)]),
      ),
      leftOut: entrant.coverage.answered - (common ?? entrant.coverage.answered),
      behind: above[0] ? reversed(above[0]) : null,
      againstFloor: againstFloor[index] ?? null,
    };
  });
  return {
    subject,
    synthetic: options.synthetic ?? false,
    metric,
    digits,
    lowerIsBetter,
    unit,
    clusters: withInterval(at(ranked, 0).measure).clusters,
    common: common ?? null,
    standings,
    pairs,
    floor: floor
      ? {
          name: floor.name,
          value: rounded(floor.measure.value, digits),
          interval: shown(floor.measure, digits).interval,
        }
      : null,
    notices: [...notices],
  };
}

function gapsOf(matches: readonly Record<'first' | 'second', { measure: Measure }>[], digits: number): Gap[] {
  return corrected(matches.map(({ first, second }) => contrast(first.measure, second.measure))).map((finding) => ({
    difference: rounded(finding.value ?? 0, digits),
    interval: roundedInterval(finding.interval, digits),
    p: rounded(finding.p, 6),
    adjustedP: rounded(finding.adjustedP, 6),
    outcome: finding.outcome,
    toSettle: finding.outcome === 'tie' ? clustersToSettle(finding, matches.length) : null,
  }));
}

function reversed({ difference, interval, p, adjustedP, outcome, toSettle }: Gap): Gap {
  return {
    difference: 0 - difference,
    interval: interval && [0 - interval[1], 0 - interval[0]],
    p,
    adjustedP,
    outcome: outcome === 'higher' ? 'lower' : outcome === 'lower' ? 'higher' : outcome,
    toSettle,
  };
}
