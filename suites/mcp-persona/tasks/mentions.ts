const plain = (text: string): string => text.normalize('NFKC').toLowerCase();
const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

const PHONE = /^\d{3}-\d{3}-\d{4}$/;
const AMOUNT = /^\$\d{1,3}(,\d{3})*$/;
const ADDRESS = /^[^\s@]+@[^\s@]+$/;

/** The same value may be written in several ways, but never as a part of a longer one. */
function patternOf(value: string): string {
  if (PHONE.test(value)) return `(?<!\\d)1?${value.split('-').join('[^\\p{L}\\d]{0,3}')}(?!\\d)`;
  if (AMOUNT.test(value)) {
    return `(?<!\\d[,.]?)${value.slice(1).split(',').join('[, ]?')}(?:\\.00?)?(?![,.]?\\d)`;
  }
  if (ADDRESS.test(value)) return `(?<![a-z\\d][._+-]?)${literal(value).replaceAll('_', '\\\\?_')}(?![.-]?[a-z\\d])`;
  const words = value.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [literal(value)];
  return `(?<![a-z\\d])${words.join('[^\\p{L}\\p{N}]{0,8}')}(?![a-z\\d])`;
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
