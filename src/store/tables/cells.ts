import { literal, literals } from '../sql.js';

export type Decimal = 'point' | 'comma';

const listOf = (words: string): string => literals(words.split(' '));
const YES = listOf('1 1.0 1,0 1.00 true t yes y on x ✓ ✔ ja oui si sí wahr vrai verdadero 是 真');
const NO = listOf('0 0.0 0,0 0.00 false f no n off ✗ ✘ nein non falsch faux falso 否 假');
const UNKNOWN = listOf('na n/a #n/a <na> nan nat null none nil unknown \\n - -- – — ? .');
const NO_ID = listOf('null NULL \\N NaN None <NA> #N/A undefined');

const DIGITS = String.raw`[.,]?\d(?:[\d., ']*\d)?(?:[eE][-+]?\d+)?`;
// "1.2k" and "3万" are not units: they change the number.
const MULTIPLIER = '[kKmMbBwW万亿千百]|bn|mn|million|billion|thousand';
const DRESSED = String.raw`^\(?[-+]? ?((?:[A-Z]{0,2}[$€£¥￥₹₩₽]|USD|EUR|GBP|CNY|RMB)?) ?-?(${DIGITS}) ?([^\x00-#&-@[-\x60{-~]*)[-)]?$`;

/** DuckDB turns IN into a join, which every row pays for, even in a branch of CASE that it does not take. */
const isAmong = (list: string, text: string): string => `list_position(${list}, ${text}) IS NOT NULL`;

/** The cell says that the value is not known. */
export function unknownSql(cell: string): string {
  return `(${cell} IS NULL OR ${isAmong(UNKNOWN, `lower(${cell})`)})`;
}

/** TRUE, FALSE, or NULL for anything else. */
export function flagSql(cell: string): string {
  const word = `rtrim(lower(${cell}), '.')`;
  return `CASE WHEN ${cell} = '0' THEN false WHEN ${cell} = '1' THEN true
    WHEN ${isAmong(YES, word)} THEN true WHEN ${isAmong(NO, word)} THEN false END`;
}

/** An id is text, so zeros and long numbers survive. pandas writes 7 as 7.0 in a column with a gap. */
export function idSql(cell: string): string {
  return `CASE WHEN ${isAmong(NO_ID, cell)} THEN NULL
    WHEN ends_with(${cell}, '.0') THEN regexp_replace(${cell}, '^(-?\\d+)\\.0$', '\\1') ELSE ${cell} END`;
}

/** A spreadsheet has turned a long id into 1.23457E+17, and its last digits are gone. */
export function roundedIdSql(cell: string): string {
  return `(contains(${cell}, '+') AND regexp_full_match(${cell}, '\\d(?:[.,]\\d+)?[eE]\\+\\d+'))`;
}

const [VARIANTS, THEIR_PLAIN_FORMS] = ['０１２３４５６７８９．，－−–％’\u00a0\u202f\u2009', "0123456789.,---%'   "];

function plainText(cell: string): string {
  return `translate(${cell}, ${literal(VARIANTS)}, ${literal(THEIR_PLAIN_FORMS)})`;
}

/** A quick test that is never wrongly false. Taking a number apart costs thirty times as much. */
export function mayBeNumberSql(cell: string): string {
  return `(regexp_matches(${cell}, ${literal(DRESSED)}) OR regexp_matches(${cell}, '[${VARIANTS}]'))`;
}

/** A number's digits with their separators, or '' if the cell holds no number. */
export function digitsSql(cell: string): string {
  return `regexp_extract(${plainText(cell)}, ${literal(DRESSED)}, 2)`;
}

/** The currency or unit beside a number, or ''. */
export function unitSql(cell: string): string {
  return `regexp_replace(${plainText(cell)}, ${literal(DRESSED)}, '\\1\\3')`;
}

/** A pattern for digits as they are written with one decimal mark. */
export function digitsPattern(decimal: Decimal): string {
  const [mark, group] = decimal === 'point' ? ['\\.', "[, ']"] : [',', "[. ']"];
  const grouped = `[1-9]\\d{0,2}(?:${group}\\d{2,3})*${group}\\d{3}`;
  return `(?:(?:\\d+|${grouped})(?:${mark}\\d+)?|${mark}\\d+)(?:[eE][-+]?\\d+)?`;
}

/** A finite DOUBLE, or NULL. A cell with a unit is read only if it is `unit`. */
export function numberSql(cell: string, decimal: Decimal, unit = ''): string {
  const digits = digitsSql(cell);
  const bare = `regexp_replace(${digits}, ${literal(decimal === 'point' ? "[, ']" : "[. ']")}, '', 'g')`;
  const sign = `CASE WHEN regexp_matches(${plainText(cell)}, '^\\(.*\\)$|^\\D*-|-$') THEN -1 ELSE 1 END`;
  const units = ['', ...(new RegExp(`^(?:${MULTIPLIER})$`).test(unit) ? [] : [unit])].map(literal).join(', ');
  const simple = decimal === 'point' ? String.raw`-?\d{1,30}(?:\.\d*)?` : String.raw`-?\d{1,30}`;
  const value = `TRY_CAST(replace(${bare}, ',', '.') AS DOUBLE)`;
  return `CASE WHEN regexp_full_match(${cell}, ${literal(simple)}) THEN TRY_CAST(${cell} AS DOUBLE)
    WHEN regexp_full_match(${digits}, ${literal(digitsPattern(decimal))}) AND ${unitSql(cell)} IN (${units})
      AND isfinite(${value}) THEN ${sign} * ${value} END`;
}
