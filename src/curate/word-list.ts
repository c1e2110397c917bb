import { InputError } from '../base/errors.js';
import { readText } from '../base/read.js';
import { escapeRegExp } from '../base/strings.js';
import { LONGEST_PHRASE, wholeWord } from './details/spans.js';

const WORDS_PER_PATTERN = 500;
const plain = (text: string): string => text.normalize('NFKC').toLowerCase();

function wordOn(line: string, place: string): string {
  // A spreadsheet adds separators and quotes, and a list in a document its bullets.
  const word = plain(line)
    .replace(/^\s*(?:[-*•]\s)?/, '')
    .replace(/(?<![\s,;])[\s,;]+$|^[\s,;]+$/, '');
  if (/^(#\s|#$|```)/.test(word)) return '';
  if (word.length > LONGEST_PHRASE)
    throw new InputError(
      `${place} is over the limit of ${LONGEST_PHRASE} characters. Write one word or phrase a line.`,
    );
  if (/^".*"$/.test(word)) return word.slice(1, -1).trim();
  // Taken as one phrase, several words would match nothing, and the data would pass as clean.
  if (!/[,;\t、]/.test(word)) return word;
  throw new InputError(`${place} may hold several words. Write one a line, or put a phrase with a comma in quotes.`);
}

/** A test for the words and phrases of a file, one a line, in any letter case. A line that starts with `# ` is a remark. */
export function readWordList(path: string): (text: string) => boolean {
  const words = readText(path)
    .split('\n')
    .map((line, index) => wordOn(line, `${path}, line ${index + 1}`))
    .filter(Boolean);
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
