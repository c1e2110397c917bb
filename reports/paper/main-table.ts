// The paper's Table 1, with our rows, their floor and the published rows in the same columns.

import { mean } from 'simple-statistics';
import { cohortsOf } from '../../analyses/publication/grid.js';
import type { Scores } from '../../analyses/scores.js';
import type { VariedRun } from '../../analyses/tradeoff.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { judgeKey } from '../../src/runs/several.js';
import { gradeFloors } from '../../src/scoring/grade.js';
import { headlineOf } from '../../src/scoring/headline.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { PAPER } from '../../src/scoring/paper.js';
import type { AnswerScores } from '../../src/scoring/scores.js';
import { distinct } from '../chart-parts.js';
import { listed } from '../format.js';
import type { Cell, Table } from '../report.js';
import { baselineName, coverageCell } from '../run/scores.js';
import { headOf, labelsOf, sharedSetting, subjectOf, targetsOf } from './names.js';

export type ScoredRun = VariedRun & { scores: Scores };

const { models: PUBLISHED, users, targets } = PAPER.leaderboard;
const PAPER_COMPONENTS = Object.keys(at(PUBLISHED, 0).components);
const PAPER_UNJUDGED = PAPER_COMPONENTS.filter((name) => name !== 'text');
const NOT_ABOVE = '†';

/** Whether the run's data is of the paper's kind, so that its figures can stand in the same columns. */
export const hasPaperColumns = ({ scores }: ScoredRun): boolean =>
  PAPER_COMPONENTS.every((name) => name in scores.components);

function figuresOf({ components, overall, behavior, skill }: AnswerScores): Record<string, number | null> {
  return { ...components, overall, behavior, skill };
}

function ourCell(scores: AnswerScores, key: string): Cell {
  if (key === 'answered') return coverageCell(scores.coverage);
  const [value = null, interval] = [figuresOf(scores)[key], scores.intervals[key]];
  const outcome = scores.floors[key]?.outcome;
  const isShort = key === 'skill' ? !interval || interval[0] <= 0 : outcome !== undefined && outcome !== 'higher';
  return { value, interval, mark: isShort && value !== null ? NOT_ABOVE : undefined };
}

/** An unfinished run has the baselines' answers for only some targets. */
const fullest = (cohort: readonly ScoredRun[]): ScoredRun =>
  cohort.reduce((best, run) => (run.scores.coverage.answered > best.scores.coverage.answered ? run : best));

function floorRows(run: ScoredRun, keys: readonly string[]): Cell[][] {
  const { floors, skill } = run.scores;
  const baselines = new Map(gradeFloors(run, run.floors).map(([name, graded]) => [name, headlineOf(graded)]));
  const cell = (key: string): Cell => {
    const floor = floors[key];
    if (floor) return { value: floor.score, interval: baselines.get(floor.baseline)?.intervals[key] };
    return key === 'skill' && skill !== null ? { value: 0 } : '';
  };
  return Object.keys(floors).length > 0 ? [['Floor', ...keys.map(cell)]] : [];
}

/** A mean compares only with one of the same components. */
function publishedRows(runs: readonly ScoredRun[], keys: readonly string[]): Cell[][] {
  const hasTheirMean = runs.some(({ scores: { components, judging } }) => {
    const measured = Object.keys(components).filter(
      (key) => components[key] !== null && !judging.components.includes(key),
    );
    return measured.toSorted().join() === PAPER_UNJUDGED.toSorted().join();
  });
  return [
    [`Published by OmniBehavior’s authors: ${users} real users, ${counted(targets, 'target')}, official protocol`],
    ...PUBLISHED.map(({ model, components, overall }): Cell[] => {
      const behavior = mean(PAPER_UNJUDGED.map((key) => Number(components[key])));
      const figures: Record<string, number> = { ...components, overall, ...(hasTheirMean && { behavior }) };
      return [model, ...keys.map((key) => (figures[key] === undefined ? '' : { value: figures[key] }))];
    }),
  ];
}

function judgeSentence(runs: readonly ScoredRun[]): string | false {
  const judged = runs.filter(({ judge }) => judge);
  const names = listed(distinct(judged.map(({ judge }) => judge?.model)));
  if (distinct(judged.map(judgeKey)).length > 1)
    return `Texts were marked by judges that differ (${names}), so those scores and Overall do not compare.`;
  if (judged.length > 0) return `Our texts were marked by ${names}.`;
  return runs.some(({ scores }) => scores.judging.due > 0) && 'No judge marked our texts, so there is no Overall.';
}

/** With `published`, the authors' rows follow ours. */
export function scoresTable(
  runs: readonly ScoredRun[],
  head: { id: string; title: string },
  published: boolean,
): Table {
  const all = runs.map(({ scores }) => scores);
  const keys = [
    ...distinct([
      ...(runs.every(hasPaperColumns) ? PAPER_COMPONENTS : []),
      ...all.flatMap(({ components }) => Object.keys(components)),
    ]),
    'overall',
    ...(published || all.some(({ behavior, overall }) => behavior !== overall) ? ['behavior'] : []),
    ...(all.some(({ skill }) => skill !== null) ? ['skill'] : []),
    ...(all.some(({ coverage }) => coverage.answered < coverage.asked) ? ['answered'] : []),
  ];
  const cohorts = cohortsOf(runs);
  const labels = labelsOf(runs);
  const ours = cohorts.flatMap((cohort) => {
    const first = at(cohort, 0);
    const { name, synthetic } = first.settings.data;
    const row = (label: string, scores: AnswerScores): Cell[] => [label, ...keys.map((key) => ourCell(scores, key))];
    return [
      [`Ours, on ${name}${synthetic ? ' (synthetic)' : ''}: ${targetsOf(first)}`],
      ...cohort.flatMap((run) => {
        const [label, { calibrated }] = [at(labels, runs.indexOf(run)), run.scores];
        return [row(label, run.scores), ...(calibrated ? [row(`${label}, calibrated`, calibrated)] : [])];
      }),
      ...floorRows(fullest(cohort), keys),
    ];
  });
  const baselines = distinct(
    cohorts.flatMap((cohort) => Object.values(fullest(cohort).scores.floors).map(({ baseline }) => baseline)),
  );
  const calibrated = all.some(({ calibrated }) => calibrated) ? ', or for a calibrated row a calibrated constant' : '';
  const notes = [
    `${sharedSetting(runs)}Scores run from 0 to 100, with 95% intervals over users where there are at least ${MIN_CLUSTERS}.`,
    baselines.length > 0 &&
      `The floor is the best simple baseline in each column (${baselines.map(baselineName).join(', ')}). ${NOT_ABOVE} marks a score not shown to beat it${calibrated}, in a paired test.`,
    keys.includes('behavior') && 'Behavior is the mean of the measured components that need no judge.',
    keys.includes('skill') && 'Skill is a proper score: 0 at its floor, and 100 for no error.',
    keys.includes('answered') && 'Each row’s components leave out the questions that it did not answer.',
    judgeSentence(runs),
    published && 'The published rows have other prompts and no intervals.',
    published &&
      runs.some(({ settings }) => settings.protocol !== 'official') &&
      'Rows of the strict protocol have other targets and questions, and do not compare with them.',
  ];
  return {
    kind: 'table',
    ...head,
    subject: subjectOf(runs),
    published: published && 'partly',
    columns: ['Model', ...keys.map(headOf)],
    rows: [...ours, ...(published ? publishedRows(runs, keys) : [])],
    note: notes.filter(Boolean).join(' '),
  };
}
