import type { Comparison } from '../../analyses/leaderboard.js';
import { PRICE_OF, type PriceUnit, type Setting, type Tradeoff } from '../../analyses/tradeoff.js';
import { traitsOf } from '../../memory-strategies/index.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { distinct, type Grouped } from '../chart-parts.js';
import { type LineChart, lineChart, scatterChart } from '../charts.js';
import { formatBudget, formatFigure, formatNumber, listed } from '../format.js';
import type { Cell, Chart, Section, Table } from '../report.js';
import { floorWords } from './compare.js';
import { settingName } from './setting-names.js';

/** With more lines than this, each model gets its own panel. */
const MOST_LINES = 4;
const WELL_FILLED = 0.75;

const PRICES: Record<PriceUnit, { title: string; format: string; say(price: number): string }> = {
  cost: { title: 'Cost in US dollars', format: '$,.3~r', say: (cost) => formatNumber(cost, { style: 'dollars' }) },
  tokens: { title: 'Tokens used', format: '~s', say: (tokens) => counted(tokens, 'token') },
  promptTokens: { title: 'Tokens in a prompt', format: '~s', say: (tokens) => `${counted(tokens, 'token')} a prompt` },
};

/** Which line each setting is on. Runs that differ in something that no sweep varied stand alone. */
function linesOf(settings: readonly Setting[]): Grouped[] {
  const name = (setting: Setting, ...aspects: ('model' | 'memory')[]): string =>
    settingName(setting, settings, aspects.includes('model') ? [...aspects, 'varied'] : aspects);
  const count = (...aspects: ('model' | 'memory')[]): number =>
    distinct(settings.map((each) => name(each, ...aspects))).length;
  const panelled = count('model', 'memory') > MOST_LINES && count('model') > 1 && count('memory') > 1;
  const anyCalibrated = settings.some(({ calibrated }) => calibrated);
  const lines = settings.map((setting) => {
    const stage = anyCalibrated && (setting.calibrated ? 'calibrated' : 'raw');
    const series = [panelled ? name(setting, 'memory') : name(setting, 'model', 'memory'), stage].filter(Boolean);
    return { series: series.join(', ') || undefined, panel: panelled ? name(setting, 'model') : undefined };
  });
  const places = lines.map((line, index) => JSON.stringify([line, at(settings, index).budget]));
  return distinct(places).length === settings.length ? lines : settings.map((setting) => ({ series: setting.name }));
}

/** By model, memory and budget, so that a line keeps its colour whatever it scores. */
export function inGridOrder(settings: readonly Setting[]): Setting[] {
  const line = (setting: Setting): string => settingName(setting, settings, ['model', 'memory', 'varied']);
  return settings.toSorted(
    (a, b) =>
      line(a).localeCompare(line(b), 'en', { numeric: true }) ||
      Number(a.calibrated) - Number(b.calibrated) ||
      a.budget - b.budget,
  );
}

function charts({ settings: ranked, cheapestBy }: Tradeoff, { metric, floor }: Comparison): Chart[] {
  const settings = inGridOrder(ranked);
  const lines = linesOf(settings);
  const against = (x: (setting: Setting) => number | null): Pick<LineChart, 'y' | 'reference' | 'points'> => ({
    y: { title: `Score (${metric})` },
    reference: floor?.value,
    points: settings.map((each, index) => ({
      ...lines[index],
      x: x(each),
      y: each.score,
      interval: each.interval,
      label: each.name,
    })),
  });
  const dashed = floor ? ` The dashed line is ${floorWords(floor.name)}.` : '';
  const budgets = distinct(settings.map(({ budget }) => budget)).sort((a, b) => a - b);
  const prices = distinct(settings.map((setting) => PRICE_OF[cheapestBy](setting) ?? undefined));
  const { title, format } = PRICES[cheapestBy];
  const byBudget = lineChart({
    id: 'score-against-budget',
    title: 'Score against budget',
    caption: `Bands are 95% intervals over users. Settings are compared in pairs, so two can differ where their bands overlap.${dashed}`,
    x: { title: 'Budget in tokens', log: true, ticks: budgets, format: '~s' },
    ...against(({ budget }) => budget),
  });
  const byPrice = scatterChart({
    id: 'score-against-cost',
    title: 'Score against cost',
    caption: `Each setting with its 95% interval, at what it would use alone${cheapestBy === 'promptTokens' ? ' for one prompt' : ', its memory included'}.${dashed}`,
    x: { title, format, log: Math.min(...prices) > 0 && Math.max(...prices) > 30 * Math.min(...prices) },
    ...against(PRICE_OF[cheapestBy]),
  });
  return [...(budgets.length > 1 ? [byBudget] : []), ...(prices.length > 1 ? [byPrice] : [])];
}

export function useTable({ settings }: Tradeoff): Table {
  const dollars = (value: number | null): Cell => ({ value, style: 'dollars' });
  const calls = (use: 'simulatorUse' | 'memoryUse'): boolean => settings.some((setting) => setting[use].tokens);
  const columns: [string, (setting: Setting) => Cell, boolean][] = [
    ['Setting', ({ name }) => name, true],
    ['Budget', ({ budget }) => budget, true],
    ['Mean prompt', ({ promptTokens }) => promptTokens, true],
    ['Mean events', ({ events }) => events, true],
    ['Simulator tokens', ({ simulatorUse }) => simulatorUse.tokens, calls('simulatorUse')],
    ['Simulator cost', ({ simulatorUse }) => dollars(simulatorUse.cost), calls('simulatorUse')],
    ['Memory tokens', ({ memoryUse }) => memoryUse.tokens, calls('memoryUse')],
    ['Memory cost', ({ memoryUse }) => dollars(memoryUse.cost), calls('memoryUse')],
  ];
  const shown = columns.filter(([, , wanted]) => wanted);
  const notes = [
    settings.some(({ model }) => model.startsWith('baseline:')) &&
      'A baseline reads no prompt: its size is what a model would get.',
    shown.length > 4 && "Totals are what each setting would use alone, with an empty cache and without the judge's.",
    shown.length > 4 &&
      settings.some(({ calibrated }) => calibrated) &&
      "A calibrated run's totals include its practice on history, in its raw row too.",
  ];
  return {
    kind: 'table',
    title: 'Tokens really used',
    columns: shown.map(([name]) => name),
    rows: inGridOrder(settings).map((setting) => shown.map(([, cell]) => cell(setting))),
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

export function tradeoffSection(tradeoff: Tradeoff, comparison: Comparison): Section {
  return { title: 'Budget and cost', blocks: [...charts(tradeoff, comparison), useTable(tradeoff)] };
}

export function cheapestVerdict({ settings, cheapest: name, cheapestBy }: Tradeoff, { digits }: Comparison): string {
  const cheapest = settings.find((setting) => setting.name === name);
  if (!cheapest) return 'There are too few users to tell which settings match the best, so none is named the cheapest.';
  const price = (setting: Setting): string => {
    const amount = PRICE_OF[cheapestBy](setting);
    return amount === null ? 'the whole past' : PRICES[cheapestBy].say(amount);
  };
  if (!cheapest.behind)
    return `The best is also the cheapest of those that cannot be told from it, at ${price(cheapest)}.`;
  if (cheapest.behind.interval?.every((end) => end === 0)) {
    return `The cheapest setting that matches the best is ${name}, at ${price(cheapest)}: it scores exactly the same.`;
  }
  const gap = formatFigure({
    value: cheapest.behind.difference,
    interval: cheapest.behind.interval,
    digits,
    style: 'signed',
  });
  const [low, high] = cheapest.behind.interval ?? [0, 0];
  const caution =
    low * high > 0
      ? 'it is a tie only after the correction for many comparisons, so add users before you choose it'
      : 'a tie is not proof that they are equal';
  return `The cheapest setting that cannot be told from the best is ${name}, at ${price(cheapest)} against ${price(at(settings, 0))}. Its gap is ${gap}: ${caution}.`;
}

/** Why a curve may be flat, whatever the worth of a longer context. */
export function flatnessNotices({ settings }: Tradeoff): string[] {
  const largest = Math.max(...settings.map(({ budget }) => budget));
  if (settings.every(({ budget }) => budget === largest)) return [];
  const unbounded = distinct(settings.map(({ model, promptTokens }) => (promptTokens === null ? model : undefined)));
  const filling = settings.filter(({ budget, memory }) => budget === largest && traitsOf(memory).isWindow);
  const fill = Math.max(0, ...filling.map(({ promptTokens }) => promptTokens ?? 0)) / largest;
  return [
    unbounded.length > 0 && `No budget or memory limits ${listed(unbounded)}: the whole past is read.`,
    fill > 0 &&
      fill < WELL_FILLED &&
      `Prompts fill only ${Math.round(100 * fill)}% of ${formatBudget(largest)} on average, which flattens the curve. omni sweep --long-history keeps only users whose history fills it.`,
  ].filter((notice) => notice !== false);
}
