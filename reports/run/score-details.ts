import type { Scores } from '../../analyses/scores.js';
import { counted } from '../../src/base/strings.js';
import type { QuestionScores } from '../../src/scoring/question-scores.js';
import type { Slice } from '../../src/scoring/slices.js';
import { formatNumber } from '../format.js';
import type { Block, Cell, Section, Table } from '../report.js';

type Column = readonly [
  title: string,
  field: Exclude<keyof QuestionScores, 'floors' | 'intervals' | 'places'>,
  digits: number,
];

const ANSWERS: Column[] = [
  ['Real rate', 'real', 3],
  ['Simulated', 'simulated', 3],
  ['F1', 'f1', 2],
  ['Precision', 'precision', 2],
  ['Recall', 'recall', 2],
  ['Accuracy', 'accuracy', 2],
];
const PROBABILITIES: Column[] = [
  ['AUC', 'auc', 3],
  ['AUC in user', 'userAuc', 3],
  ['Avg. precision', 'averagePrecision', 3],
  ['Log loss', 'logLoss', 3],
  ['Brier', 'brier', 3],
  ['ECE', 'ece', 3],
];
const NUMBERS: Column[] = [
  ['Real mean', 'real', 2],
  ['Simulated', 'simulated', 2],
  ['MAE', 'mae', 2],
  ['RMSE', 'rmse', 2],
  ['Score', 'score', 2],
];

/** The tables behind the headline: each question, each slice and each baseline. */
export function detailSections(scores: Scores, detail: boolean): Section[] {
  const { microF1, macroF1, slices, judging } = scores;
  const hard = Object.values(scores.questions).some(({ n, probabilities = n }) => probabilities < n);
  const questions: Table[] = [
    {
      ...questionTable(scores, 'Yes-or-no answers', ANSWERS, ({ f1 }) => f1 !== undefined),
      note: `Micro F1 is ${microF1?.toFixed(2)}, and macro F1 ${macroF1?.toFixed(2)}.`,
    },
    {
      ...questionTable(scores, 'Probabilities', PROBABILITIES, ({ f1 }) => f1 !== undefined),
      note: hard
        ? 'An answer that came with no probability counts as 0 or 1, which log loss punishes hard.'
        : undefined,
    },
    questionTable(scores, 'Numbers', NUMBERS, ({ mae }) => mae !== undefined),
    questionTable(scores, 'Texts', [['Score', 'score', 2]], ({ real, floors }) => real === undefined && !floors),
    {
      kind: 'table',
      title: 'The judge’s marks',
      columns: ['Scale', 'Mean of 1 to 10'],
      rows: judging.judged ? Object.entries(judging.marks).map(([scale, value]) => [scale, { value }]) : [],
    },
  ];
  const sliced = [sliceTable('Scenario', slices.scenario), sliceTable('Events in the past', slices.history)];
  return Object.entries({ Questions: questions, Slices: sliced, 'Simple baselines': [baselineTable(scores)] })
    .map(([title, tables]) => ({
      title,
      blocks: tables.filter(({ rows }) => rows.length > 0).map((table) => ({ ...table, detail })),
    }))
    .filter(({ blocks }) => blocks.length > 0);
}

function questionTable(
  { questions, calibrated }: Scores,
  title: string,
  columns: readonly Column[],
  belongs: (question: QuestionScores) => boolean,
): Table {
  const row = (name: string, question: QuestionScores): Cell[] => [
    name,
    question.n,
    ...columns.map(([, field, digits]) => ({ value: question[field] ?? null, digits })),
  ];
  const rows = Object.entries(questions)
    .filter(([, question]) => belongs(question))
    .flatMap(([key, question]) => {
      const after = question.real === undefined ? undefined : calibrated?.questions[key];
      return [row(key, question), ...(after ? [row(`${key} (calibrated)`, after)] : [])];
    });
  return { kind: 'table', title, columns: ['Question', 'Answers', ...columns.map(([name]) => name)], rows };
}

function sliceTable(by: string, slices: readonly Slice[]): Table {
  return {
    kind: 'table',
    columns: [by, 'Users', 'Targets', 'Behavior score', 'Mean AUC'],
    rows: slices.map(({ name, users, targets, behavior, interval, auc }) => [
      name,
      users,
      targets,
      { value: behavior, interval },
      { value: auc, digits: 3 },
    ]),
  };
}

function baselineTable({ baselines, floors }: Scores): Table {
  const names = Object.keys(baselines);
  return {
    kind: 'table',
    columns: ['Component', ...names, 'Simulator less the best'],
    rows: Object.entries(floors).map(([component, { baseline, difference, interval }]) => [
      component,
      ...names.map((name) => ({ value: baselines[name]?.[component] ?? null, strong: name === baseline })),
      { value: difference, interval, style: 'signed' },
    ]),
  };
}

/** What the run was shown, what it spent, and what it says of itself. */
export function remarksSection({ context, usage, cachedAnswers, notes = [], warnings = [] }: Scores): Section {
  const whole = (value: number | null): string => (value === null ? 'unknown' : formatNumber(value, { digits: 0 }));
  const cost = usage?.cost == null ? 'cost unknown' : formatNumber(usage.cost, { style: 'dollars' });
  const texts = [
    context?.meanEvents != null &&
      `A target’s recall held ${whole(context.meanEvents)} events on average` +
        (context.meanTokens === null
          ? '.'
          : `, in a prompt of ${whole(context.meanTokens)} tokens (at most ${whole(context.maxTokens)}).`),
    context?.meanGivenUp &&
      `To keep prompts cacheable, ${formatNumber(context.meanGivenUp, { digits: 1 })} more that would fit were left out.`,
    usage?.requests &&
      `${counted(usage.requests, 'request')}: ${whole(usage.inputTokens)} input and ${whole(usage.outputTokens)} output tokens, ${cost}.`,
    cachedAnswers && `${counted(cachedAnswers, 'answer')} came from the cache.`,
  ].filter((text) => typeof text === 'string');
  // A note or a warning can quote a server or a target's id.
  const remarks = [...notes, ...warnings.map((warning) => `Warning: ${warning}`)];
  const blocks = [...texts, ...remarks].map((text): Block => ({ kind: 'text', text, private: remarks.includes(text) }));
  return { title: 'The run', blocks };
}
