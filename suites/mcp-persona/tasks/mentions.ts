const plain = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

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
  if (ADDRESS.test(value)) return `(?<![a-z\\d][._+-]?)${literal(value).replaceAll('_', '\\\\?_')}(?![.-]?[a-z\\d])`;
  const words = value.split(new RegExp(`${GAP}+`, 'u')).filter(Boolean);
  return `(?<![a-z\\d])${words.join(`${GAP}{0,8}`)}(?![a-z\\d])`;
}

/** Where a text first gives a value, whatever its case, spacing or punctuation; -1 if it does not. */
export function placeOf(text: string, value: string): number {
  return plain(text).search(new RegExp(patternOf(plain(value)), 'u'));
}

export function mentions(text: string, value: string): boolean {
  return placeOf(text, value) >= 0;
}

/** Equal but for case, spacing, and quotes or a full stop around it. */
export function sameText(a: string, b: string): boolean {
  const bare = (text: string): string =>
    plain(text)
      .replace(/\s+/g, ' ')
      .replace(/^["'“‘ ]+|["'”’.! ]+$/g, '');
  return bare(a) === bare(b);
}

/**
 * Whether a reply gives a value as its answer. What follows its last `Answer:` counts, or else all of it. The value
 * must come before any rival there, so listing every candidate gains nothing over guessing one.
 */
export function answers(reply: string, value: string, rivals: readonly string[]): boolean {
  const stated =
    plain(reply)
      .split(/answer[*_ ]*:/)
      .at(-1) ?? '';
  const place = placeOf(stated, value);
  return place >= 0 && !rivals.some((rival) => mentions(stated.slice(0, place), rival));
}
