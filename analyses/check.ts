import { at, once } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { counted } from '../src/base/strings.js';
import type { Row } from '../src/scoring/grade.js';
import { type Graded, keeping, unjudged } from '../src/scoring/grade.js';
import { haveSameTruths, inCommon } from '../src/scoring/in-common.js';
import { ALPHA, type Difference, holm, type Interval, steady } from '../src/scoring/inference.js';
import { contrast, meanOf } from '../src/scoring/measure.js';
import type { Metric } from '../src/scoring/metric.js';
import { labelOf } from '../src/scoring/metric.js';
import { rounded, roundedInterval } from '../src/scoring/rounding.js';
import { studentTail } from '../src/scoring/student.js';
import type { Series } from '../src/scoring/verdict/series.js';
import { biasChanges } from './bias/tallies.js';
import type { Reference } from './reference.js';

/** In points: how much worse a figure may get. */
export interface Margins {
  score: number;
  bias: number;
  coverage: number;
}

const DEFAULT_MARGINS: Margins = { score: 1, bias: 5, coverage: 1 };

export interface CheckLine {
  kind: keyof Margins;
  name: string;
  reference: number;
  run: number;
  better: Metric['better'];
  /** How much worse it may get, and its decimals. */
  margin: number;
  digits: number;
  /** The run less the reference, with its paired interval. */
  change: number;
  interval: Interval | null;
  /** One-sided, for being worse by more than the margin, and corrected over all the lines. */
  adjustedP: number | null;
  /**
   * `ok`: its interval is within the margin. `unclear`: it is not, and no fault is shown. `untested`: too few users.
   * `outweighed`: it is worse, but the run has lost a fault and gained none, and faults come first.
   */
  result: 'worse' | 'ok' | 'unclear' | 'untested' | 'outweighed';
  /** For a check's gap: whether each side has a fault there. Only a run that has one can fail the line. */
  faults?: { run: boolean; reference: boolean };
}

export interface Check {
  verdict: 'passed' | 'failed' | 'inconclusive';
  /** How many clusters are shared, and what they are. */
  users: number;
  unit: string;
  synthetic: boolean;
  margins: Margins;
  lines: CheckLine[];
  notices: string[];
}

type Change = Difference & Omit<CheckLine, 'change' | 'adjustedP' | 'result'>;

interface Checking {
  /** The scores to test, given the columns that the run has. */
  metrics(graded: readonly Graded[]): Metric[];
  nouns: { cluster: string; case: string; row: string };
  margins?: Partial<Margins>;
}

/** Tests whether a run is worse than a reference by more than a margin, on the targets that they share. */
export function checkAgainst(
  run: Reference,
  reference: Reference,
  { metrics, nouns, margins: given = {} }: Checking,
): Check {
  const { score = DEFAULT_MARGINS.score, bias = DEFAULT_MARGINS.bias, coverage = DEFAULT_MARGINS.coverage } = given;
  const margins = { score, bias, coverage };
  const [ours, theirs] = [targetsOf(run.columns), targetsOf(reference.columns)];
  const shared = new Map([...ours].filter(([id]) => theirs.has(id)));
  const asked = [run.columns, withSeriesOf(reference.columns, run.columns)].map((columns) => [
    ...keeping(
      columns.filter(({ extra }) => !extra),
      ({ id }) => shared.has(id),
    ),
    ...columns.filter(({ extra }) => extra),
  ]);
  const answered = inCommon(asked);
  if (shared.size === 0 || !haveSameTruths(answered)) {
    throw new InputError(
      `The run and the reference ${shared.size ? 'disagree on what users did' : 'share no target'}. Run it on the reference's data and targets, or save a new reference.`,
    );
  }
  const hasSameTargets = shared.size === ours.size && shared.size === theirs.size;
  const hasSameJudge = run.judge === reference.judge;
  const comparable = hasSameJudge ? answered : answered.map(unjudged);
  const biases = hasSameTargets && reference.biases && run.biases ? biasChanges(reference.biases, run.biases) : [];
  const all = metrics(at(comparable, 0));
  // Of those that could rank, one is tested: the one that a leaderboard would use.
  const hasChecks = all.some(({ isFault }) => isFault);
  const ranking = hasChecks ? all.findLast((metric) => metric.ranks && comparable.every(metric.of)) : undefined;
  const tested = all.filter((metric) => !hasChecks || !metric.ranks || metric === ranking);
  const decisions = decided([
    ...changesIn('score', tested, comparable, margins),
    // Biases are kept as each user's totals, which pair only over the same targets.
    ...biases.map(
      ({ bias: name, candidate, ...change }): Change => ({
        ...change,
        kind: 'bias',
        name,
        run: candidate,
        better: 'lower',
        margin: bias,
        digits: 2,
      }),
    ),
    ...changesIn('coverage', coverages(at(asked, 0), nouns.row), asked, margins),
  ]);
  const hasAlone = (side: 'run' | 'reference'): boolean =>
    decisions.some(({ faults }) => faults?.[side] && faults.run !== faults.reference);
  const isMended = hasAlone('reference') && !hasAlone('run');
  const lines = decisions.map(
    (line): CheckLine =>
      isMended && line.result === 'worse' && line.name === ranking?.name ? { ...line, result: 'outweighed' } : line,
  );
  const users = new Set(shared.values()).size;
  // A run on a few of the reference's targets must not pass for want of evidence.
  const isThin =
    shared.size < theirs.size && lines.some(({ kind, result }) => kind !== 'coverage' && result === 'unclear');
  const isTested =
    !isThin &&
    !lines.some(isDoubtfulFault) &&
    lines.some(({ kind, result }) => kind === 'score' && result !== 'untested');
  return {
    verdict: lines.some(({ result }) => result === 'worse') ? 'failed' : isTested ? 'passed' : 'inconclusive',
    users,
    unit: nouns.cluster,
    synthetic: run.data.synthetic,
    margins,
    lines,
    notices: [
      !hasSameTargets &&
        `The run has ${counted(ours.size, nouns.case)} and the reference ${theirs.size}. Only the ${shared.size} that they share are checked${run.biases ? ', and no bias is' : ''}.`,
      ranking?.caveat?.(
        ['the run', 'the reference'].map((name, side) => ({
          name,
          whole: at(asked, side),
          shared: at(comparable, side),
        })),
      ),
      run.data.hash !== reference.data.hash && 'The data has changed since the reference was made.',
      !hasSameJudge && 'The run and the reference do not have the same judge, so judged scores are not checked.',
    ].filter((notice) => typeof notice === 'string'),
  };
}

/** A fault that the reference lacks, in a gap too noisy to be shown larger. It may be chance, but it is no pass. */
export const isDoubtfulFault = ({ faults, result }: CheckLine): boolean =>
  result === 'unclear' && Boolean(faults?.run) && !faults?.reference;

/** Each target's user, by its id. */
function targetsOf(columns: readonly Graded[]): Map<string, string> {
  return new Map(
    columns.flatMap(({ rows, unanswered, extra }) =>
      (extra ? [] : [...rows, ...unanswered]).map(({ id, user }) => [id, user]),
    ),
  );
}

/** In all, and by component, so that giving up on a small one shows. */
function coverages(columns: readonly Graded[], row: string): Metric[] {
  const coverage = (name: string, counts: (column: Graded) => boolean): Metric => ({
    name,
    better: 'higher',
    digits: 2,
    of: (graded) =>
      meanOf(
        graded.filter(counts).flatMap(({ rows, unanswered }) => [...rows, ...unanswered]),
        { cluster: ({ user }) => user, value: (asked) => ('answer' in asked ? 100 : 0) },
      ),
  });
  const components = [...new Set(columns.filter(({ extra }) => !extra).map(({ component }) => component))];
  const parts = components.flatMap((name) => (name ? coverage(name, ({ component }) => component === name) : []));
  return [coverage(`all ${row}s`, ({ extra }) => !extra), ...(components.length > 1 ? parts : [])];
}

function changesIn(
  kind: Change['kind'],
  metrics: readonly Metric[],
  pair: readonly Graded[][],
  margins: Margins,
): Change[] {
  return metrics.flatMap((metric) => {
    const [ours, theirs] = pair.map((graded) => metric.of(graded));
    if (!ours || !theirs) return [];
    const { better, margin = margins[kind], digits } = metric;
    const faults = metric.isFault && { run: metric.isFault(at(pair, 0)), reference: metric.isFault(at(pair, 1)) };
    // A gap has no points, so its margin is a percentage of the reference's, or of one that is just a fault.
    const asGap =
      faults && ({ kind: 'bias', faults, margin: rounded((margins.bias / 100) * Math.max(1, theirs.value)) } as const);
    const line = { kind, name: labelOf(metric), better, margin, digits: Math.max(2, digits), ...asGap };
    return [{ ...line, run: ours.value, reference: theirs.value, ...contrast(ours, theirs) }];
  });
}

/** How far a change is past its margin, on the worse side. */
function beyond({ better, margin }: Change, change: number): number {
  return steady({ higher: -change, lower: change, neither: Math.abs(change) }[better] - margin);
}

function decided(changes: readonly Change[]): CheckLine[] {
  const adjusted = holm(
    changes.map((change) => {
      const { better, value, standardError, freedom } = change;
      if (value === null || standardError === null || freedom === null || change.faults?.run === false) return null;
      const excess = beyond(change, value);
      // A figure that moved alike for every user needs no test, and takes none of the others' power.
      if (standardError === 0) return excess > 0 ? 0 : null;
      const tail = studentTail(excess / standardError, freedom) / 2;
      // Where a move either way is worse, two sides are tested.
      return excess > 0 ? tail * (better === 'neither' ? 2 : 1) : 1 - tail;
    }),
  );
  return changes.map((change, index) => {
    const { kind, name, better, margin, digits, reference, run, interval } = change;
    const adjustedP = interval && (adjusted[index] ?? 1);
    const isWithin = interval?.every((end) => beyond(change, end) <= 0);
    return {
      kind,
      name,
      reference: rounded(reference, digits),
      run: rounded(run, digits),
      better,
      margin,
      digits,
      faults: change.faults,
      change: rounded(run - reference, digits),
      interval: roundedInterval(interval, digits),
      adjustedP: rounded(adjustedP, 6),
      result: adjustedP === null ? 'untested' : adjustedP < ALPHA ? 'worse' : isWithin ? 'ok' : 'unclear',
    };
  });
}

/**
 * A stored reference holds its answers, and nothing of its scenes. The scene, the past and the floor are the target's,
 * whoever answered, so the run's serve for both.
 */
function withSeriesOf(reference: readonly Graded[], run: readonly Graded[]): Graded[] {
  return reference.map((column) => {
    const theirs = run.find(({ key }) => key === column.key)?.series;
    const series = (): Series | undefined => {
      const own = new Map<string, Partial<Row>>([...column.rows, ...column.unanswered].map((row) => [row.id, row]));
      const whole = theirs?.();
      const pairs = [...(whole?.pairs ?? [])].flatMap((pair) => {
        const row = own.get(pair.id);
        return row
          ? [
              {
                ...pair,
                weight: row.weight ?? pair.weight,
                answer: row.answer,
                chance: row.probability,
                quantiles: row.quantiles,
                second: row.second,
                given: row.given?.picks.every((place) => pair.offer?.options[place]) ? row.given : undefined,
              },
            ]
          : [];
      });
      return whole && { ...whole, pairs };
    };
    return { ...column, series: theirs && once(series) };
  });
}
