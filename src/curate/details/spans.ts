import { escapeRegExp } from '../../base/strings.js';

export const DETAIL_KINDS = ['name', 'phone', 'email', 'id', 'card', 'link', 'address', 'account'] as const;
export type DetailKind = (typeof DETAIL_KINDS)[number];

/** A personal detail's place in a text. It does not hold the detail. */
export interface Span {
  kind: DetailKind;
  start: number;
  end: number;
}

export function placeholderOf(kind: DetailKind): string {
  return `<${kind.toUpperCase()}>`;
}

/** In order. Spans that overlap become one, of the kind that starts first, so that no part of either is left. */
export function merged(spans: readonly Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push({ ...span });
  }
  return apart;
}

/** `spans` are in order and apart. */
export function replaceSpans(text: string, spans: readonly Span[]): string {
  let written = '';
  let at = 0;
  for (const { kind, start, end } of spans) {
    written += text.slice(at, start) + placeholderOf(kind);
    at = end;
  }
  return written + text.slice(at);
}

/** For `wholeWord`: the pattern for a far longer one would not compile. */
export const LONGEST_PHRASE = 200;

/** A pattern for a word or phrase. Scripts that put spaces between words match whole words only. */
export function wholeWord(word: string): string {
  const isSpaced = (letter = ''): boolean => /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u.test(letter);
  const letter = String.raw`[a-zA-Z\d\u00c0-\u024f\u0370-\u04ff]`;
  const body = escapeRegExp(word).replace(/\s+/g, '\\s+');
  return `${isSpaced(word[0]) ? `(?<!${letter})` : ''}${body}${isSpaced(word.at(-1)) ? `(?!${letter})` : ''}`;
}

/** Every place where one of some names stands. */
export function nameSpans(text: string, names: readonly string[]): Span[] {
  const spans = names.flatMap((name) =>
    [...text.matchAll(new RegExp(`(?<!<)${wholeWord(name)}`, 'g'))].map(
      ({ index, 0: found }): Span => ({ kind: 'name', start: index, end: index + found.length }),
    ),
  );
  return merged(spans);
}
