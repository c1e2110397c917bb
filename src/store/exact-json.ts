// The closing quote is optional: a match that could fail would start again from each escaped quote.
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, 'g');

/** Noncharacters, which no text holds. */
const MARK = '\ufdd0\ufdd1';
const MARKED = new RegExp(String.raw`"${MARK}(-?\d+)"`, 'g');

// Written out, so that the engine can skip ahead by the length of the run.
const LONG_DIGITS = new RegExp(`${'\\d'.repeat(16)}+`, 'g');

/** A quick test that is never wrongly false. Most long runs of digits are ids in quotes. */
function mayHaveLongInteger(text: string): boolean {
  LONG_DIGITS.lastIndex = 0;
  for (let run = LONG_DIGITS.exec(text); run; run = LONG_DIGITS.exec(text))
    if (!/["\w.]/.test(text.charAt(run.index - 1))) return true;
  return false;
}

function quoteLongIntegers(text: string, mark: string): string {
  if (!mayHaveLongInteger(text)) return text;
  const isLong = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${mark}${token}"` : token));
}

/** Parses JSON. An integer that a double cannot hold, such as a long id, becomes the text of its digits. */
export function parseExact(text: string): unknown {
  return JSON.parse(quoteLongIntegers(text, ''));
}

/** Changes the value of a JSON text. Long integers keep every digit, and half an emoji becomes U+FFFD. */
export function rewriteJson(text: string, change: (value: unknown) => unknown): string {
  return JSON.stringify(change(JSON.parse(quoteLongIntegers(text, MARK))))
    .replace(MARKED, '$1')
    .replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (escaped) => (escaped.length === 2 ? escaped : '\ufffd'));
}
