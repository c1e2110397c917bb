import { mean } from 'simple-statistics';
import { at } from '../../../src/base/collections.js';
import { joined } from '../../../src/base/lists.js';
import { type Graded, seriesOf } from '../../../src/scoring/grade.js';
import { headlineOf, wholeMeasures } from '../../../src/scoring/headline.js';
import { calibrationError, METRICS, metricMean } from '../../../src/scoring/metrics.js';
import { type QuestionScores, questionScores } from '../../../src/scoring/question-scores.js';
import { auc, averagePrecision } from '../../../src/scoring/ranking.js';
import { rounded } from '../../../src/scoring/rounding.js';
import { verdictScores } from '../../../src/scoring/verdict/scores.js';
import { stretchesOf } from '../../../src/scoring/verdict/series.js';
import { isRate } from '../../../src/trace/taxonomy.js';
import { twinFigures } from '../agreement.js';
import type { AuditScores } from '../report.js';
import type { Cells } from './columns.js';
import { gradedIn } from './graded.js';
import { byChance, byOutcome, meansByUser, pooled } from './tallies.js';
import type { LargeRun } from './types.js';

function chanceScores({ user, truth }: Cells, probability: Float64Array): Partial<QuestionScores> {
  const rows = byChance(truth, probability);
  const metric = (name: 'auc' | 'logLoss' | 'brier'): number | null =>
    rounded(METRICS[name].of(rows)?.value, METRICS[name].digits);
  const within = stretchesOf(user).flatMap(
    ([start, end]) => auc(byChance(truth.subarray(start, end), probability.subarray(start, end)))?.value ?? [],
  );
  return {
    ...{ auc: metric('auc'), logLoss: metric('logLoss'), brier: metric('brier') },
    userAuc: within.length > 0 ? rounded(mean(within), METRICS.userAuc.digits) : null,
    averagePrecision: rounded(averagePrecision(rows), 4),
    ece: rounded(calibrationError(rows), 4),
  };
}

/** The figures of a small table's audit, but for its slices. */
export function largeScores({ settings, table, usage, notes, warnings, complete }: LargeRun): AuditScores {
  const { users, cells } = table;
  const graded = gradedIn(table, { withIds: false });
  const { verdict, skill, skills } = verdictScores(seriesOf(graded), { nameLevels: true });
  const tallied = graded.map(
    (column, place): Graded => (isRate(column) ? { ...column, rows: byOutcome(at(cells, place), users) } : column),
  );
  const whole = tallied.map((column) => (isRate(column) ? { ...column, rows: pooled(column.rows) } : column));
  const questions = tallied.flatMap((column, place) => {
    const [own, n] = [at(cells, place), at(graded, place).rows.length];
    // Only the AUC within users needs them apart, and chances have their own.
    const scores = questionScores(own.probability ? at(whole, place) : column);
    const ofChances = scores && own.probability && { ...chanceScores(own, own.probability), probabilities: n };
    return scores ? [[column.key, { ...scores, n, ...ofChances }] as const] : [];
  });
  const people = graded.map((column, place) => ({ ...column, rows: meansByUser(at(cells, place), users) }));
  const { data, simulator } = settings;
  return {
    version: 1,
    subject: { data: data.name, synthetic: false, protocol: 'strict', file: simulator.model, complete },
    ...{ verdict, skill, skills, users: users.length, targets: table.occasions },
    ...headlineOf(graded, wholeMeasures(tallied)),
    questions: Object.fromEntries(questions),
    microF1: rounded(METRICS.f1.of(joined(whole.filter(isRate).map(({ rows }) => rows)))?.value),
    macroF1: rounded(metricMean(whole, METRICS.f1)?.value),
    judging: { components: [], due: 0, judged: 0, marks: {} },
    ...{ floors: {}, baselines: {}, slices: { scenario: [], history: [] }, usage, notes, warnings },
    ...twinFigures(people, verdict),
  };
}
