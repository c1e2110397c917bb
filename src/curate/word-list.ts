import { InputError } from '../base/errors.js';
import { readText } from '../base/read.js';
import { escapeRegExp } from '../base/strings.js';
import { wholeWord } from './details/spans.js';

const WORDS_PER_PATTERN = 500;
const plain = (text: string): string => text.normalize('NFKC').toLowerCase();

/** A test for the words and phrases of a file, one a line, in any letter case. A line that starts with `# ` is a remark. */
export function readWordList(path: string): (text: string) => boolean {
  const words = readText(path)
    .split('\n')
    .map((line) =>
      plain(line)
        .trim()
        .replace(/^"(.*)"$/, '$1'),
    )
    .filter((line) => line && !/^(#\s|#$|```)/.test(line));
  if (words.length === 0) throw new InputError(`${path} lists no word. Write one word or phrase a line.`);
  const patterns: RegExp[] = [];
  for (let at = 0; at < words.length; at += WORDS_PER_PATTERN) {
    patterns.push(
      new RegExp(
        words
          .slice(at, at + WORDS_PER_PATTERN)
          .map(wholeWord)
          .join('|'),
      ),
    );
  }
  // Looking behind at every place is slow, so the words' bare starts are looked for first.
  const starts = new RegExp(
    [...new Set(words.map((word) => escapeRegExp(word.replace(/\s.*/s, ''))))].sort().join('|'),
  );
  return (given) => {
    const text = plain(given);
    return starts.test(text) && patterns.some((pattern) => pattern.test(text));
  };
}
