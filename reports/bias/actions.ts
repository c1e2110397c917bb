import { type Amounts, PERCENTILES } from '../../analyses/bias/amounts.js';
import type { Gap } from '../../analyses/bias/gap.js';
import type { Bin } from '../../analyses/bias/histogram.js';
import type { Rates } from '../../analyses/bias/rates.js';
import type { ActionBias, RunBias } from '../../analyses/bias/study.js';
import { PAPER } from '../../src/scoring/paper.js';
import { distributionChart, intervalChart, lineChart } from '../charts.js';
import { percentOf } from '../format.js';
import type { Block, Cell, Section } from '../report.js';
import { rateOf } from './verdict.js';

export const SIDES = [
  ['real', 'People'],
  ['simulated', 'Simulated'],
] as const;

export const FINDINGS: Readonly<Record<Gap['finding'], string>> = {
  higher: 'too high',
  lower: 'too low',
  none: 'close',
  unclear: 'unclear',
  untested: 'untested',
};

/** Stored bins, as a chart takes them. */
export function binned(bins: readonly Bin[]): { values: number[]; weights: number[] } {
  return { values: bins.map(({ from, to }) => (from + to) / 2), weights: bins.map(({ share }) => share) };
}

/** Each way that the run's output becomes yes or no. */
export function viewsOf(bias: RunBias): { name: string; view: ActionBias }[] {
  const { own, draws, calibrated } = bias;
  const views = {
    [calibrated ? 'Raw' : 'Simulated']: bias,
    'Own yes or no': own,
    Drawn: draws,
    Calibrated: calibrated,
    'Calibrated, drawn': calibrated?.draws,
  };
  return Object.entries(views).flatMap(([name, view]) => (view ? [{ name, view }] : []));
}

type Rows = (view: ActionBias) => [label: string, rates: Rates | undefined][];

const labelled = (actions: ActionBias['positiveActions']): [string, Rates][] =>
  Object.entries(actions).map(([action, rates], _, all) => {
    const shared = all.filter(([, other]) => other.label === rates.label).length > 1;
    return [shared ? action : rates.label, rates];
  });

const withTotal = (rows: ReturnType<Rows>, total: Rates | undefined): ReturnType<Rows> =>
  rows.length > 1 ? [...rows, ['all together', total]] : rows;

const byScenario: Rows = (view) => withTotal(Object.entries(view.hyperactivity), view.overall.positive);
const byAction: Rows = (view) => labelled(view.positiveActions);
const byNegativeAction: Rows = (view) => withTotal(labelled(view.negativeActions), view.overall.negative);

function ratesBlocks(bias: RunBias, id: string, title: string, head: string, rowsOf: Rows): Block[] {
  const views = viewsOf(bias).map(({ name, view }) => ({ name, rates: new Map(rowsOf(view)) }));
  const rows = rowsOf(bias).flatMap(([label, rates]) => (rates ? [{ label, rates }] : []));
  if (rows.length === 0) return [];
  const others = views.slice(1);
  const chart = intervalChart({
    id,
    title,
    caption: 'The share of answers that are a yes, for people and for the simulator, on the same targets.',
    axis: { title: 'Share of answers that are a yes', format: '.1~%' },
    bars: true,
    points: rows.flatMap(({ label, rates }) => [
      { label, series: 'People', value: rates.real },
      ...views.map((view) => ({ label, series: view.name, value: view.rates.get(label)?.simulated ?? null })),
    ]),
  });
  const table: Block = {
    kind: 'table',
    title: `${title}: ratios`,
    columns: [head, 'People', views[0]?.name ?? '', 'Ratio', 'Finding', ...others.map(({ name }) => `${name} ratio`)],
    rows: rows.map(({ label, rates }): Cell[] => [
      label,
      rateOf(rates.real),
      rateOf(rates.simulated),
      { value: rates.ratio, interval: rates.interval },
      FINDINGS[rates.finding],
      ...others.map((view) => ({
        value: view.rates.get(label)?.ratio ?? null,
        interval: view.rates.get(label)?.interval,
      })),
    ]),
  };
  return [chart, table];
}

function amountBlocks({ amounts, calibrated }: RunBias): Block[] {
  const questions = Object.entries(amounts);
  if (questions.length === 0) return [];
  const row = (label: string, { real, simulated, distance, interval, finding }: Amounts): Cell[] => {
    const digits = Math.abs(real) < 10 ? 2 : 1;
    return [
      label,
      { value: real, digits },
      { value: simulated, digits },
      FINDINGS[finding],
      { value: distance, interval, digits },
    ];
  };
  return [
    ...questions
      .map(([key, { unit, percentiles }]) =>
        lineChart({
          id: `amounts-${key}`,
          title: `Distribution of ${key}`,
          caption: 'The value at each percentile. The area between the lines makes up the distance.',
          x: { title: 'Percentile', domain: [0, 100] },
          y: { title: unit === 'seconds' ? 'Seconds' : 'Value' },
          points: SIDES.flatMap(([side, series]) =>
            PERCENTILES.map((x, place) => ({ x, y: percentiles[side][place] ?? null, series })),
          ),
        }),
      )
      .map((chart, place): Block => (place === 0 ? chart : { kind: 'folded', summary: chart.title, blocks: [chart] })),
    {
      kind: 'table',
      title: 'Watch times and other amounts',
      columns: ['Question', "People's mean", 'Simulated mean', 'Finding', 'Distance'],
      rows: questions.flatMap(([key, raw]) => {
        const after = calibrated?.amounts[key];
        return [row(key, raw), ...(after && after.distance !== raw.distance ? [row(`${key}, calibrated`, after)] : [])];
      }),
      note: "The distance is Wasserstein's, in the question's own unit. It is 0 where the two distributions are the same.",
    },
  ];
}

/** What the other series are. Taking the likelier answer is blamed only if the run does so, and draws come nearer. */
function viewsText({ overall, own, draws, takesLikelier }: RunBias): string | undefined {
  if (own)
    return 'The simulated user’s actions are drawn from the stated chances. "Own yes or no" is what the model answered, which is the paper’s measure of hyperactivity.';
  if (!draws) return undefined;
  const drawn = '"Drawn" takes each answer at random by the probability that the simulator stated.';
  const { positive } = overall;
  if (!takesLikelier || (positive?.finding !== 'higher' && positive?.finding !== 'lower')) return drawn;
  const gapOf = (rate = positive.simulated): number => Math.abs(rate - positive.real);
  const isCause = gapOf(draws.overall.positive?.simulated) < gapOf() / 2;
  return `${drawn} Its own answer is nearly always the likelier one, ${isCause ? 'and that makes most of its gap from people' : 'but at least half of its gap from people stays with draws'}.`;
}

export function activitySection(bias: RunBias): Section {
  const text = viewsText(bias);
  const blocks: Block[] = [
    ...ratesBlocks(bias, 'positive-by-scenario', 'Positive actions, by scenario', 'Scenario', byScenario),
    ...(text ? [{ kind: 'text', text } as const] : []),
    {
      kind: 'folded',
      summary: 'Each positive action',
      blocks: ratesBlocks(bias, 'positive-by-action', 'Positive actions, by action', 'Action', byAction),
    },
    ...ratesBlocks(bias, 'negative-by-action', 'Negative actions', 'Action', byNegativeAction),
    ...amountBlocks(bias),
  ];
  return {
    title: 'Hyperactivity',
    blocks: blocks.filter((block) => block.kind !== 'folded' || block.blocks.length > 0),
  };
}

export function homogenizationSection(bias: RunBias): Section {
  const { distances, real, features, note, users } = bias.homogenization;
  const title = 'Homogenization';
  if (features.length === 0) return { title, blocks: [] };
  const notes: Block[] = note ? [{ kind: 'text', text: note }] : [];
  if (!distances) return { title, blocks: notes };
  const row = (name: string, ratio: number | null, own: typeof distances.real | undefined): Cell[] => [
    name,
    { value: own?.intra ?? null, digits: 3 },
    { value: own?.inter ?? null, digits: 3 },
    { value: ratio, interval: own?.interval },
    { value: own?.shuffled ?? null },
  ];
  const bins = distances.real.histograms.intra;
  const chart = distributionChart({
    id: 'homogenization',
    title: 'Distances within and between users',
    caption:
      'Where users have habits of their own, each is nearer to themselves than to others, and the two shapes part.',
    axis: { title: 'Distance between halves', domain: [0, bins.at(-1)?.to ?? 1] },
    bins: bins.length,
    of: 'pairs',
    groups: SIDES.flatMap(([side, series]) => [
      { series: 'Within a user', panel: series, ...binned(distances[side].histograms.intra) },
      { series: 'Between users', panel: series, ...binned(distances[side].histograms.inter) },
    ]),
  });
  const table: Block = {
    kind: 'table',
    columns: ['Users', 'Within', 'Between', 'Ratio', 'Shuffled', 'Spread kept'],
    rows: [
      [...row('People', real, distances.real), ''],
      ...viewsOf(bias).map(({ name, view: { homogenization: own } }) => [
        ...row(name, own.simulated, own.distances?.simulated),
        percentOf(own.spreadKept, 0, own.spreadKeptInterval),
      ]),
    ],
    note: `Each of ${users} users is a vector of their rates on ${features.length} yes-or-no questions. Few targets push the ratio toward that of shuffled users. The spread kept takes that noise out. The paper's ratios, on its own data and features, are ${PAPER.homogenization.real} for people and ${PAPER.homogenization.simulated.join(' to ')} for models.`,
  };
  return { title, blocks: [chart, table, ...notes] };
}
