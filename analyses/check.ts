import { at, groupBy } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { counted } from '../src/base/strings.js';
import { type Graded, haveSameTruths, inCommon, keeping, unjudged } from '../src/scoring/grade.js';
import { ALPHA, type Difference, holm, type Interval, steady } from '../src/scoring/inference.js';
import { contrast, type Measure, meanOf, sumOf } from '../src/scoring/measure.js';
import { headlineMeasures, METRICS, metricMean } from '../src/scoring/metrics.js';
import { rounded, roundedInterval } from '../src/scoring/rounding.js';
import { studentTail } from '../src/scoring/student.js';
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
  /** The run less the reference, with its paired interval. A rise is worse for a bias, and better for the rest. */
  change: number;
  interval: Interval | null;
  /** One-sided, for being worse by more than the margin, and corrected over all the lines. */
  adjustedP: number | null;
  /** `ok`: its interval is within the margin. `unclear`: it is not, and no fault is shown. `untested`: too few users. */
  result: 'worse' | 'ok' | 'unclear' | 'untested';
}

export interface Check {
  verdict: 'passed' | 'failed' | 'inconclusive';
  users: number;
  synthetic: boolean;
  margins: Margins;
  lines: CheckLine[];
  notices: string[];
}

type Change = Difference & Pick<CheckLine, 'kind' | 'name' | 'reference' | 'run'>;

/** Tests whether a run is worse than a reference by more than a margin, on the targets that they share. */
export function checkAgainst(run: Reference, reference: Reference, given: Partial<Margins> = {}): Check {
  const { score = DEFAULT_MARGINS.score, bias = DEFAULT_MARGINS.bias, coverage = DEFAULT_MARGINS.coverage } = given;
  const margins = { score, bias, coverage };
  if (run.protocol !== reference.protocol) {
    throw new InputError(
      `The run uses the ${run.protocol} protocol and the reference the ${reference.protocol} one. Run it with --protocol ${reference.protocol}, or save a new reference.`,
    );
  }
  const [ours, theirs] = [targetsOf(run.sheet), targetsOf(reference.sheet)];
  const shared = new Map([...ours].filter(([id]) => theirs.has(id)));
  const asked = [run, reference].map(({ sheet }) => keeping(sheet, ({ id }) => shared.has(id)));
  const answered = inCommon(asked);
  if (shared.size === 0 || !haveSameTruths(answered)) {
    throw new InputError(
      `The run and the reference ${shared.size ? 'disagree on what users did' : 'share no target'}. Run it on the reference's data and targets, or save a new reference.`,
    );
  }
  const hasSameTargets = shared.size === ours.size && shared.size === theirs.size;
  const hasSameJudge = run.judge === reference.judge;
  const comparable = hasSameJudge ? answered : answered.map(unjudged);
  const lines = decided(
    [
      ...changesIn('score', comparable.map(scoresOf)),
      // Biases are kept as each user's totals, which pair only over the same targets.
      ...(hasSameTargets ? biasChanges(reference.biases, run.biases) : []).map(
        ({ bias: name, candidate, ...change }): Change => ({ ...change, kind: 'bias', name, run: candidate }),
      ),
      ...changesIn('coverage', asked.map(coveragesOf)),
    ],
    margins,
  );
  const isTested = lines.some(({ kind, result }) => kind === 'score' && result !== 'untested');
  return {
    verdict: lines.some(({ result }) => result === 'worse') ? 'failed' : isTested ? 'passed' : 'inconclusive',
    users: new Set(shared.values()).size,
    synthetic: run.data.synthetic,
    margins,
    lines,
    notices: [
      !hasSameTargets &&
        `The run has ${counted(ours.size, 'target')} and the reference ${theirs.size}. Only the ${shared.size} that they share are checked, and no bias is.`,
      run.data.hash !== reference.data.hash && 'The data has changed since the reference was made.',
      !hasSameJudge && 'The run and the reference do not have the same judge, so judged scores are not checked.',
    ].filter((notice) => typeof notice === 'string'),
  };
}

/** Each target's user, by its id. */
function targetsOf(sheet: readonly Graded[]): Map<string, string> {
  return new Map(sheet.flatMap(({ rows, unanswered }) => [...rows, ...unanswered].map(({ id, user }) => [id, user])));
}

type Measures = Map<string, Measure | null>;

function scoresOf(sheet: readonly Graded[]): Measures {
  const measures = headlineMeasures(sheet);
  // A line that repeats another would only weaken the correction.
  if (!sheet.some(({ needsJudge }) => needsJudge)) measures.delete('overall');
  if (new Set(sheet.flatMap(({ component }) => component ?? [])).size === 1) measures.delete('behavior');
  const auc = metricMean(sheet, METRICS.auc);
  return measures.set('mean AUC × 100', auc && sumOf([[100, auc]]));
}

/** In all, and by component, so that giving up on a small one shows. */
function coveragesOf(sheet: readonly Graded[]): Measures {
  const share = (questions: readonly Graded[]): Measure | null =>
    meanOf(
      questions.flatMap(({ rows, unanswered }) => [...rows, ...unanswered]),
      { cluster: ({ user }) => user, value: (asked) => ('answer' in asked ? 100 : 0) },
    );
  const components = groupBy(sheet, ({ component }) => component);
  const parts = [...components].flatMap(([name, questions]) => (name ? [[name, share(questions)] as const] : []));
  return new Map([['all questions', share(sheet)], ...(components.size > 1 ? parts : [])]);
}

function changesIn(kind: Change['kind'], pair: readonly Measures[]): Change[] {
  return [...at(pair, 0)].flatMap(([name, ours]) => {
    const theirs = at(pair, 1).get(name);
    return ours && theirs ? [{ kind, name, run: ours.value, reference: theirs.value, ...contrast(ours, theirs) }] : [];
  });
}

function decided(changes: readonly Change[], margins: Margins): CheckLine[] {
  const beyond = (kind: Change['kind'], change: number): number =>
    steady((kind === 'bias' ? change : -change) - margins[kind]);
  const adjusted = holm(
    changes.map(({ kind, value, standardError, freedom }) => {
      if (value === null || standardError === null || freedom === null) return null;
      const excess = beyond(kind, value);
      // A figure that moved alike for every user needs no test, and takes none of the others' power.
      if (standardError === 0) return excess > 0 ? 0 : null;
      const tail = studentTail(excess / standardError, freedom) / 2;
      return excess > 0 ? tail : 1 - tail;
    }),
  );
  return changes.map(({ kind, name, reference, run, interval }, index) => {
    const adjustedP = interval && (adjusted[index] ?? 1);
    const isWithin = interval?.every((end) => beyond(kind, end) <= 0);
    return {
      kind,
      name,
      reference: rounded(reference),
      run: rounded(run),
      change: rounded(run - reference),
      interval: roundedInterval(interval),
      adjustedP: rounded(adjustedP, 6),
      result: adjustedP === null ? 'untested' : adjustedP < ALPHA ? 'worse' : isWithin ? 'ok' : 'unclear',
    };
  });
}
