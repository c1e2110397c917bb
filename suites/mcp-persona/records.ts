import { parseJson, readText } from '../../src/base/read.js';

interface Located {
  value: unknown;
  /** The file and the line or item, for a message. */
  place: string;
}

/** The records in a file of JSON Lines, a JSON array or one JSON object. */
export function readRecords(path: string): Located[] {
  const text = readText(path);
  if (text.trim() === '' || /^\s*\{[^\n]*\}[ \t]*(\n|$)/.test(text)) {
    return text.split('\n').flatMap((line, index) => {
      const place = `${path}, line ${index + 1}`;
      return line.trim() ? [{ value: parseJson(line, place), place }] : [];
    });
  }
  const whole = parseJson(text, path);
  if (!Array.isArray(whole)) return [{ value: whole, place: path }];
  return whole.map((value: unknown, index) => ({ value, place: `${path}, item ${index + 1}` }));
}
