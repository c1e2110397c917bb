import { reproduceSection } from '../../../reports/blocks.js';
import { casesSection } from '../../../reports/cases/section.js';
import { intervalChart } from '../../../reports/charts.js';
import { formatFigure, formatNumber } from '../../../reports/format.js';
import type { Block, Cell, Report, Section } from '../../../reports/report.js';
import { usageTables } from '../../../reports/usage.js';
import { counted } from '../../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../../src/scoring/inference.js';
import { DEFAULT_MODEL } from '../choosers.js';
import type { PersonaRun } from '../run.js';
import type { PersonaScores, Slice } from '../scores.js';
import { pairCases } from './cases.js';

/** A run's settings in words. */
export function personaSettings({ settings, release }: PersonaRun): [string, string][] {
  const { model, context, memories, embedder, oneOrder, seed, language, prompts, plugin, data } = settings;
  const { model: name, baseUrl: _, ...parameters } = model;
  const all = {
    model: name,
    parameters: Object.entries(parameters)
      .map(([key, value]) => `${key} ${JSON.stringify(value)}`)
      .join(', '),
    context,
    retrieval: memories && `${memories} by ${embedder?.model ?? 'BM25'}`,
    orders: oneOrder ? 'one' : 'both',
    ...{ seed, language, prompts: prompts?.slice(0, 12), scorer: plugin?.slice(0, 12), data: data.hash, release },
  };
  return Object.entries(all).flatMap(([key, value]) =>
    value === undefined || value === '' ? [] : [[key, String(value)]],
  );
}

/** With its run, it also holds the pairs and the settings. */
export function personaReport(scores: PersonaScores, run?: PersonaRun): Report {
  const { model, context, data, synthetic, modelLabelled, repeated, personas, coverage, overall } = scores;
  const unanswered = coverage.asked - coverage.answered;
  return {
    title: `PersonaFeedback: ${model}`,
    subject: model,
    subtitle: `${counted(overall.n, 'pair')} of ${data}, with context ${context}`,
    verdict: verdictOf(scores),
    notices: [
      synthetic &&
        'The sample is synthetic: a model wrote and labelled it. It shows how the suite works, and ranks no model.',
      !synthetic &&
        modelLabelled > 0 &&
        `${counted(modelLabelled, 'pair')} are model-labelled: accuracy on them is agreement with their judges.`,
      repeated.pairs > 0 &&
        `The data holds ${counted(repeated.pairs, 'pair')} more than once, ${repeated.contradicted} of them with opposite labels. Every copy is scored.`,
      unanswered > 0 &&
        `${unanswered} of ${counted(coverage.asked, 'verdict')} are unanswered (${coverage.unreadable} unreadable). Their pairs are left out of every figure.`,
      personas > 0 && personas < MIN_CLUSTERS && tooFew(personas, 'persona'),
    ].filter((notice) => notice !== false),
    sections: [
      accuracySection(scores),
      shortcutsSection(scores),
      { title: 'Usage', blocks: usageTables({ roles: scores.usage }).map((table) => ({ ...table, detail: false })) },
      ...(run ? [casesSection(run.folder, pairCases(run)), reproduceSection(run, { rows: personaSettings(run) })] : []),
    ],
  };
}

function verdictOf({ model, overall, positionBias }: PersonaScores): string[] {
  const { accuracy, interval, longer, lead, leadInterval, shorterBetter } = overall;
  if (accuracy === null) return ['No pair was answered, so there is no score.'];
  const gap = formatFigure({ value: lead, interval: leadInterval, style: 'signed' });
  const standing = (): string => {
    if (!leadInterval) return 'Its difference from';
    if (leadInterval[0] > 0) return 'It beats';
    return leadInterval[1] < 0 ? 'It does worse than' : 'It cannot be told apart from';
  };
  return [
    `${model} picks the better answer with an accuracy of ${formatFigure({ value: accuracy, interval })}.`,
    model === DEFAULT_MODEL
      ? 'It reads no persona, so this is the score that a model must beat.'
      : `${standing()} picking the longer answer, which scores ${formatNumber(longer)}: ${gap}.`,
    shorterBetter.accuracy !== null &&
      model !== DEFAULT_MODEL &&
      `On the ${counted(shorterBetter.answered, 'pair')} where the better answer is the shorter one, it scores ${formatNumber(shorterBetter.accuracy)}.`,
    positionBias.flagged &&
      `It is flagged for position bias: it picks the first answer ${formatNumber(positionBias.value, { digits: 1, style: 'percent' })} of the time.`,
  ].filter((sentence) => sentence !== false);
}

function slicesOf({ tiers, kinds, overall }: PersonaScores): [string, Slice][] {
  const several = Object.keys(kinds).length > 1;
  const byKind = Object.entries(kinds).flatMap(([kind, slice]): [string, Slice][] => [
    [kind, slice],
    ...Object.entries(slice.tiers).map(([tier, own]): [string, Slice] => [`${kind}, ${tier}`, own]),
  ]);
  const [only] = Object.entries(kinds);
  const all = only && !several && only[1].n === overall.n ? `all (${only[0]})` : 'all';
  return [...Object.entries(tiers), ...(all === 'all' ? byKind : []), [all, overall]];
}

function accuracySection(scores: PersonaScores): Section {
  const slices = slicesOf(scores);
  const table: Block = {
    kind: 'table',
    columns: ['Pairs', 'Answered', 'Accuracy', DEFAULT_MODEL, 'Shorter is better', 'Such pairs'],
    rows: slices.map(([name, { n, answered, accuracy, interval, longer, shorterBetter }]): Cell[] => [
      name,
      answered === n ? n : `${answered} of ${n}`,
      { value: accuracy, interval, strong: true },
      { value: longer },
      { value: shorterBetter.accuracy, interval: shorterBetter.interval },
      shorterBetter.answered,
    ]),
    note: 'Chance is 50. The last two columns are the accuracy on the pairs whose better answer is the shorter one, and their number. Intervals resample personas.',
  };
  const chart = intervalChart({
    id: 'accuracy',
    title: 'Accuracy',
    caption: 'How often the better answer is picked, beside picking the longer one. The dashed line is chance.',
    axis: { title: 'Accuracy', domain: [0, 100] },
    reference: 50,
    points: slices
      .filter(([label]) => !label.includes(','))
      .flatMap(([label, { accuracy, interval, longer, shorterBetter }]) => [
        { label, series: 'All pairs', value: accuracy, interval },
        { label, series: 'Where shorter is better', value: shorterBetter.accuracy, interval: shorterBetter.interval },
        { label, series: DEFAULT_MODEL, value: longer },
      ]),
  });
  return { title: 'Accuracy', blocks: [table, chart] };
}

function shortcutsSection({ consistency, positionBias, picksLonger }: PersonaScores): Section {
  const look = { digits: 1, style: 'percent' } as const;
  const rows: Cell[][] = [
    ['Gives the same answer in both orders', consistency ? { ...consistency, ...look } : 'asked in one order'],
    ['Picks the first answer', { value: positionBias.value, interval: positionBias.interval, ...look }],
    ['Picks the longer answer', { ...picksLonger, ...look }],
  ];
  return { title: 'Shortcuts', blocks: [{ kind: 'table', columns: ['Habit', 'Share'], rows }] };
}
