// Control characters could drive a terminal, and direction marks could reorder what it shows.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

/** Users' text as one line that is safe to print. */
export function oneLine(text: string): string {
  return text.replace(UNPRINTABLE, ' ');
}

/** Text for a terminal, with its lines kept and other control characters spelt out. JSON keeps its meaning. */
export function printable(text: string): string {
  const spelt = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, (run) => run.replace(/[^\n\t]/g, spelt));
}

// Made on first use, since it loads data that most commands never need.
let segmenter: Intl.Segmenter | undefined;

function graphemesOf(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'grapheme' });
  return segmenter.segment(text);
}

/** Latin and Chinese characters, which join with no neighbour. The segmenter takes a hundred times as long to say so. */
const PLAIN_PAIR = /^[ -~\u3001\u3002\u4e00-\u9fff\uff01-\uff5e]{2}/;

/** The start of a text, at most `length` UTF-16 units long, never cut inside a character or an emoji. */
export function cutText(text: string, length: number): string {
  if (text.length <= length) return text;
  if (PLAIN_PAIR.test(text.slice(length - 1, length + 1))) return text.slice(0, length);
  return text.slice(0, graphemesOf(text.slice(0, length + 2)).containing(length)?.index ?? length);
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${cutText(text, length - 1)}…`;
}

/** A pattern that matches this text alone. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Such as `1,200`, whatever the machine's locale. */
export function withCommas(count: number): string {
  return count.toLocaleString('en-US');
}

/** Such as `1 user` or `1,200 users`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : plural}`;
}

/** A cost in a line of progress or an estimate, such as `$0.0420` or `$12.50`. */
export function costText(dollars: number): string {
  const digits = dollars < 1 ? 4 : 2;
  return `$${dollars.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

/** A word as a shell would take it again. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** An option's name as its flag spells it: `maxCost` is `max-cost`. */
export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, '-$&').toLowerCase();
}
