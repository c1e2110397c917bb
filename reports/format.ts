import { groupBy } from '../src/base/collections.js';
import { oneLine, shorten } from '../src/base/strings.js';
import type { Cell, Statistic, Table } from './report.js';

export const MISSING = 'n/a';

export const PERCENT = { digits: 1, style: 'percent' } as const;

type Look = Pick<Statistic, 'digits' | 'style'>;

const formats = new Map<number, Intl.NumberFormat>();

function fixed(value: number, digits: number): string {
  const format =
    formats.get(digits) ??
    new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  formats.set(digits, format);
  return format.format(value);
}

/** A cost under a cent keeps two significant digits, so that it never reads as free. */
function dollarDigits(amount: number): number {
  return amount > 0 && amount < 0.01 ? Math.min(8, 1 - Math.floor(Math.log10(amount))) : 2;
}

/** Such as `1,204.50`, `+3.1`, `12.5%` or `$0.0042`. */
export function formatNumber(value: number | null | undefined, { digits, style }: Look = {}): string {
  if (value == null || Number.isNaN(value)) return MISSING;
  const size = Math.abs(value);
  const text = fixed(size, digits ?? (style === 'dollars' ? dollarDigits(size) : 2));
  const plus = style === 'signed' ? '+' : '';
  const sign = /[1-9∞]/.test(text) ? (value < 0 ? '-' : plus) : '';
  return `${sign}${style === 'dollars' ? '$' : ''}${text}${style === 'percent' ? '%' : ''}`;
}

/** For a sentence: `44.6 (95% interval 41.2 to 47.9)`. */
export function formatFigure(figure: Statistic): string {
  const value = formatNumber(figure.value, figure);
  if (figure.value === null || !figure.interval) return value;
  const [low, high] = figure.interval.map((end) => formatNumber(end, figure));
  return `${value} (95% interval ${low} to ${high})`;
}

/** Such as `32k`, as `--budget` takes it. */
export function formatBudget(tokens: number): string {
  return tokens % 100 === 0 && tokens >= 1000 ? `${tokens / 1000}k` : String(tokens);
}

/** The key of a metric or a component, for a sentence: `checkpoint_accuracy` as `checkpoint accuracy`. */
export function inWords(key: string): string {
  return key.replaceAll('_', ' ');
}

/** Room for any model's name or headline. */
const LONGEST_NAME = 200;

/** Cuts a name to a length, unless another of `all` would then read the same. */
export function cutAmong(all: readonly (string | undefined)[], length: number): (name: string) => string {
  const cut = (name: string, most = length): string => shorten(oneLine(name), most);
  const alike = groupBy(
    [...new Set(all)].filter((name) => name !== undefined),
    (name) => cut(name),
  );
  return (name) => cut(name, (alike.get(cut(name))?.length ?? 0) > 1 ? LONGEST_NAME : length);
}

/** Such as `video, live and ads`. */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

export interface CellText {
  text: string;
  /** Such as `[41.2, 47.9]`, or empty. */
  interval: string;
  strong: boolean;
}

export function cellText(cell: Cell | undefined): CellText {
  const plain = { interval: '', strong: false };
  if (cell === undefined) return { ...plain, text: '' };
  if (cell === null) return { ...plain, text: MISSING };
  if (typeof cell === 'string') return { ...plain, text: cell };
  if (typeof cell === 'number')
    return { ...plain, text: formatNumber(cell, { digits: Number.isInteger(cell) ? 0 : 2 }) };
  const look = cell.style === 'percent' ? { digits: cell.digits } : cell;
  const ends = cell.value === null ? undefined : cell.interval?.map((end) => formatNumber(end, look));
  return {
    text: formatNumber(cell.value, cell) + (cell.mark ?? ''),
    interval: ends ? `[${ends.join(', ')}]` : '',
    strong: !!cell.strong,
  };
}

/** For each column, whether it holds numbers, and so is set to the right. */
export function numericColumns({ columns, rows }: Table): boolean[] {
  return columns.map((_, column) => {
    const cells = rows.map((row) => row[column]).filter((cell) => cell !== undefined && cell !== '');
    return (
      cells.some((cell) => cell !== null && typeof cell !== 'string') ||
      (cells.length > 0 && cells.every((cell) => cell === null))
    );
  });
}

/** A share from 0 to 1, shown as a percentage. */
export function percentOf(share: number | null, digits = 1, interval?: Statistic['interval']): Statistic {
  return {
    value: share === null ? null : 100 * share,
    interval: interval && [100 * interval[0], 100 * interval[1]],
    digits,
    style: 'percent',
  };
}
