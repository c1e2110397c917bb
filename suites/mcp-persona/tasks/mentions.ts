import { escapeRegExp } from '../../../src/base/strings.js';

const plain = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();

/** Spaces and punctuation. They are ranges because Unicode classes make a pattern slow to compile. */
const GAP = '[\\s!-/:-@[-`{-~\\u00a0-\\u00bf\\u2000-\\u206f\\u2212\\u3000-\\u303f]';
const PHONE = /^\d{3}-\d{3}-\d{4}$/;
const AMOUNT = /^\$\d{1,3}(,\d{3})*$/;
const ADDRESS = /^[^\s@]+@[^\s@]+$/;

/** The same value may be written in several ways, but never as a part of a longer one. */
function patternOf(value: string): string {
  if (PHONE.test(value)) return `(?<!\\d)1?${value.split('-').join(`${GAP}{0,8}`)}(?!\\d)`;
  if (AMOUNT.test(value)) {
    return `(?<!\\d[,.]?)${value.slice(1).split(',').join('[, ]?')}(?:\\.00?)?(?![,.]?\\d)`;
  }
  if (ADDRESS.test(value))
    return `(?<![a-z\\d][._+-]?)${escapeRegExp(value).replaceAll('_', '\\\\?_')}(?![.-]?[a-z\\d])`;
  const words = value.split(new RegExp(`${GAP}+`, 'u')).filter(Boolean);
  return `(?<![a-z\\d])${words.join(`${GAP}{0,8}`)}(?![a-z\\d])`;
}

/** Whether a text gives a value, whatever its case, spacing or punctuation. */
export function mentions(text: string, value: string): boolean {
  const [said, wanted] = [plain(text), plain(value)];
  // Most values are plainly absent, and compiling a pattern for each would be most of the time that grading takes.
  const [piece = ''] = /[a-z\d]+/.exec(wanted) ?? [];
  return said.includes(piece) && new RegExp(patternOf(wanted), 'u').test(said);
}

/** Equal but for case, spacing, and quotes or a full stop around it. */
export function sameText(a: string, b: string): boolean {
  const bare = (text: string): string =>
    plain(text)
      .replace(/\s+/g, ' ')
      .replace(/^["'“‘ ]+|["'”’.! ]+$/g, '');
  return bare(a) === bare(b);
}

/** Whether a text gives all these values and none of their rivals, so that listing candidates earns nothing. */
export function givesOnly(text: string, values: readonly string[], rivals: readonly string[] = []): boolean {
  return values.every((value) => mentions(text, value)) && !rivals.some((rival) => mentions(text, rival));
}

/** Whether a reply gives a value as its one answer. The paragraph after its last `Answer:` counts, or else all of it. */
export function answers(reply: string, value: string, rivals: readonly string[]): boolean {
  const [whole = '', ...stated] = plain(reply).split(/answer[*_ ]*:[*_\s]*/);
  return givesOnly(stated.at(-1)?.split(/\n\s*\n/)[0] ?? whole, [value], rivals);
}
