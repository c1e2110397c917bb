import type { Scores } from '../../analyses/scores.js';
import { counted, withCommas } from '../../src/base/strings.js';
import type { Floor } from '../../src/scoring/floors.js';
import type { Coverage } from '../../src/scoring/headline.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { PAPER } from '../../src/scoring/paper.js';
import type { AnswerScores } from '../../src/scoring/scores.js';
import { leakWarningsOf } from '../../src/store/shown-leaks.js';
import { compared } from '../bias/verdict.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { type IntervalChart, intervalChart } from '../charts.js';
import { formatFigure, inWords, listed } from '../format.js';
import type { Block, Cell, Chart, Report, Section, Table } from '../report.js';
import { choiceBlocks, choiceSentences } from './choices.js';
import { gainSentence } from './gain.js';
import { detailSections, remarksSection } from './score-details.js';
import { skillSentence, skillTable, verdictSection } from './verdict.js';

/** `details` shows the tables of questions and slices in a terminal too. `remarks` adds the run's usage and notes. */
export function scoresReport(scores: Scores, { details = false, remarks = true } = {}): Report {
  const { subject } = scores;
  const what = subject?.model ? `${subject.model} with ${subject.memory} memory` : subject?.file;
  const where = subject && `${subject.data}${subject.synthetic ? ' (synthetic)' : ''}, ${subject.protocol} protocol`;
  const blocks: Block[] = [
    ...skillTable(scores),
    ...choiceBlocks(scores),
    scoreTable(scores),
    scoreChart(scores),
    ...ownAnswersNote(scores),
    ...calibratedTable(scores),
    ...repeatsTable(scores),
  ];
  const size = `${counted(scores.users, 'user')}, ${counted(scores.targets, 'target')}`;
  return {
    title: subject ? `${what} on ${where}` : 'Scores',
    subject: subject?.model ?? subject?.file,
    verdict: verdictOf(scores),
    notices: noticesOf(scores),
    sections: [
      verdictSection(scores.verdict, scores.questions),
      { title: `Scores (${size})`, blocks },
      ...paperSection(scores),
      ...detailSections(scores, !details),
      ...(remarks ? [remarksSection(scores)] : []),
    ],
  };
}

function linesOf({ components, behavior, overall }: AnswerScores): [string, number | null][] {
  // With no judged component, and none missing, the two means are one.
  return Object.entries({ ...components, behavior, ...(overall === behavior && overall !== null ? {} : { overall }) });
}

export function coverageCell({ asked, answered }: Coverage): Cell {
  // Rounded down, so that 100% means every question.
  return asked ? { value: Math.floor((1000 * answered) / asked) / 10, digits: 1, style: 'percent' } : null;
}

export const STANDINGS = { higher: 'beats it', lower: 'below it', tie: 'no clear gap', untested: 'untested' } as const;

function scoreTable(scores: AnswerScores): Table {
  const hasFloors = Object.keys(scores.floors).length > 0;
  const rows = linesOf(scores).map(([name, value]): Cell[] => {
    const floor = scores.floors[name];
    const coverage = scores.coverage.components[name];
    const against: Cell[] = floor
      ? [{ value: floor.score }, floor.baseline.replace('baseline:', ''), STANDINGS[floor.outcome]]
      : [null, '', ''];
    const score = { value, interval: scores.intervals[name], strong: !coverage };
    return [name, score, coverageCell(coverage ?? scores.coverage), ...(hasFloors ? against : [])];
  });
  return {
    kind: 'table',
    columns: ['Component', 'Score', 'Coverage', ...(hasFloors ? ['Baseline', 'Set by', 'Simulator'] : [])],
    rows,
    note: `The paper’s scores, from 0 to 100, with 95% intervals over users${hasFloors ? ', beside the best simple baseline' : ''}. behavior is the mean of the components that need no judge. They reward saying yes too often, so they do not decide the verdict.`,
  };
}

function scoreChart(scores: Scores): Chart {
  const pointsOf = (each: AnswerScores, series: string): IntervalChart['points'] =>
    linesOf(each).map(([label, value]) => ({ label, value, interval: each.intervals[label], series }));
  const floors = Object.entries(scores.floors).map(([label, { score }]) => ({
    label,
    value: score,
    series: 'Best simple baseline',
  }));
  return intervalChart({
    id: 'scores',
    title: 'The paper’s scores by component',
    caption:
      'Each score with its 95% interval over users, beside the best simple baseline on the same questions. They reward saying yes too often, so they do not decide the verdict.',
    axis: { title: 'Score', domain: [0, 100] },
    points: [
      ...pointsOf(scores, 'Simulator'),
      ...(scores.calibrated ? pointsOf(scores.calibrated, 'Calibrated') : []),
      ...floors,
    ],
  });
}

function calibratedTable({ calibrated, ...raw }: Scores): Table[] {
  if (!calibrated) return [];
  const before = new Map(linesOf(raw));
  const rows = linesOf(calibrated).map(([name, value]): Cell[] => {
    const floor = calibrated.floors[name];
    return [
      name,
      { value: before.get(name) ?? null, interval: raw.intervals[name] },
      { value, interval: calibrated.intervals[name] },
      { value: calibrated.baselines['calibrated:constant']?.[name] ?? null },
      floor ? STANDINGS[floor.outcome] : '',
    ];
  });
  const columns = ['Component', 'Raw', 'Calibrated', 'Constant', 'Against the best'];
  const note =
    'The constant always gives one answer, and is calibrated in the same way. The best is that or a simple baseline.';
  return [{ kind: 'table', title: 'Raw and calibrated', columns, rows, note }];
}

function ownAnswersNote({ hyperactivity }: Scores): Block[] {
  if (!hyperactivity) return [];
  const text = `These are the scores of actions drawn from the model’s chances. By its own yes or no, which is the paper’s measure of hyperactivity, its rate of positive actions is ${compared(hyperactivity)}.`;
  return [{ kind: 'text', text }];
}

function repeatsTable({ repeats }: Scores): Table[] {
  if (!repeats) return [];
  const rows = Object.entries(repeats.scores).map(([name, { values, mean, standardDeviation }]): Cell[] => [
    name,
    ...[mean, standardDeviation, Math.min(...values), Math.max(...values)].map((value) => ({ value })),
  ]);
  const agreement =
    repeats.agreement === null
      ? ''
      : ` They all agree on ${(100 * repeats.agreement).toFixed(1)}% of yes-or-no answers.`;
  return [
    {
      kind: 'table',
      title: `Spread over ${repeats.count} repeats`,
      columns: ['Component', 'Mean', 'Std. deviation', 'Lowest', 'Highest'],
      rows,
      note: `The other tables show ${repeats.pool ? `the repeats pooled as a ${repeats.pool}` : 'the first repeat'}.${agreement}`,
    },
  ];
}

/** As `--model` takes it. */
export function baselineName(name: string): string {
  return name.includes(':') ? name : `baseline:${name}`;
}

function floorSentence(who: string, { baseline, score, difference, interval, outcome }: Floor): string {
  const floor = `the best simple baseline (${baselineName(baseline)}, ${score.toFixed(2)})`;
  const gap = formatFigure({ value: difference, interval, style: 'signed' });
  if (outcome === 'higher') return `${who} beats ${floor} by ${gap}.`;
  if (difference <= 0) return `${who} does not beat ${floor}: the gap is ${gap}.`;
  if (outcome === 'tie') return `${who} does not clearly beat ${floor}: the gap of ${gap} could be chance.`;
  return `${who} is ${gap} above ${floor}, with too few users to tell that from chance.`;
}

function unbeatenSentence({ components, floors }: Scores): string[] {
  const names = Object.keys(components);
  const pairs = names.flatMap((name) => (floors[name] ? [{ name, ...floors[name] }] : []));
  // With no test, "not shown to beat" some would say that it was shown for the rest.
  const isTested = pairs.some(({ outcome }) => outcome !== 'untested');
  const short = pairs.filter(({ outcome, difference }) => (isTested ? outcome !== 'higher' : difference <= 0));
  if (short.length === 0 || names.length === 1) return [];
  const where = listed(short.map(({ name }) => inWords(name)));
  return [
    isTested
      ? `It is not shown to beat the best baseline on ${where}.`
      : `It is at or below the best baseline on ${where}.`,
  ];
}

function verdictOf(scores: Scores): string[] {
  const { verdict, coverage, subject } = scores;
  if (coverage.answered === 0) return [verdict.headline, 'No question was answered, so there is no score.'];
  const figures =
    subject?.protocol === 'official' ? paperSentences(scores) : skillSentence(scores, subject?.model ? 'run' : 'file');
  return [verdict.headline, ...figures, ...choiceSentences(scores), ...calibratedSentence(scores), ...gainOf(scores)];
}

function gainOf({ calibrated }: Scores): string[] {
  return calibrated?.gain ? [gainSentence('The simulator', calibrated.gain.metric, calibrated.gain)] : [];
}

function calibratedSentence({ calibrated }: Scores): string[] {
  const checks = Object.values(calibrated?.verdict.checks ?? {});
  if (checks.every(({ finding }) => finding === 'untested')) return [];
  const unfit = checks.filter(({ finding }) => finding === 'fault').map(({ use }) => use);
  return [`Once calibrated, its answers show ${unfit.length > 0 ? `faults for ${listed(unfit)}` : 'no fault'}.`];
}

/** Under the paper's protocol, its scores are what a reader came for. */
function paperSentences(scores: Scores): string[] {
  const { overall, behavior, intervals, floors } = scores;
  const stated = (name: string, value: number | null): string[] =>
    value === null ? [] : [`The ${name} score is ${formatFigure({ value, interval: intervals[name] })}.`];
  return [
    ...(overall === behavior ? [] : stated('overall', overall)),
    ...stated('behavior', behavior),
    ...(floors.behavior ? [floorSentence('The simulator', floors.behavior)] : []),
    ...unbeatenSentence(scores),
  ];
}

function noticesOf({ subject, users, coverage, judging, components, intervals, warnings }: Scores): string[] {
  const unanswered = coverage.asked - coverage.answered;
  const names = Object.keys(components);
  const thin = names.filter((name) => components[name] !== null && !intervals[name]);
  const unjudged = judging.due - judging.judged;
  const needsJudge = judging.due > 0 && judging.judged === 0 && !subject?.judge;
  const empty = names.filter((name) => components[name] === null && !(needsJudge && judging.components.includes(name)));
  const rerun = subject?.model ? 'run the same omni eval command' : 'run the same command';
  return [
    ...leakWarningsOf({ warnings }),
    subject?.synthetic && SYNTHETIC_NOTICE,
    subject?.part && `These scores are of a part of the data: ${subject.part}.`,
    subject?.complete === false && 'The run is unfinished. Run its omni eval command again to resume it.',
    unanswered > 0 &&
      `${counted(unanswered, 'question')} of ${withCommas(coverage.asked)} went unanswered. The paper’s scores leave them out${subject?.protocol === 'official' ? '' : ', and skill charges for them'}.`,
    users < MIN_CLUSTERS
      ? tooFew(users)
      : thin.length > 0 &&
        `No interval for ${listed(thin.map(inWords))}: ${thin.length > 1 ? 'each' : 'it'} rests on fewer than ${MIN_CLUSTERS} users.`,
    needsJudge
      ? `The scores for ${listed([...judging.components, 'overall'].map(inWords))} need a judge. To get them, ${rerun} with --judge MODEL, such as --judge openai:gpt-4o.`
      : unjudged > 0 &&
        `${counted(unjudged, 'message')} of ${judging.due} got no usable marks, and the scores leave them out.`,
    empty.length > 0 && `Nothing could be scored for ${listed(empty.map(inWords))}, so there is no overall score.`,
  ].filter((notice) => typeof notice === 'string');
}

function paperSection({ paperDifferences }: Scores): Section[] {
  return paperDifferences ? [publishedSection(paperDifferences)] : [];
}

/** The paper's table, and why it cannot be read as a like-for-like comparison. */
export function publishedSection(differences: readonly string[]): Section {
  const { models, source } = PAPER.leaderboard;
  const table: Table = {
    kind: 'table',
    published: true,
    columns: [
      'Model (published)',
      ...Object.keys(models[0]?.components ?? {}).map((name) => name.replace('_binary', '')),
      'overall',
    ],
    rows: models.map(({ model, components, overall }) => [
      model,
      ...[...Object.values(components), overall].map((value) => ({ value })),
    ]),
    note: `${source}. ${PAPER.credit}`,
  };
  const rows = differences.map((difference) => [difference]);
  return {
    title: 'Published figures',
    blocks: [table, { kind: 'table', title: 'Differences from the paper', columns: ['Differences that remain'], rows }],
  };
}
