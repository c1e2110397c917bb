import type { ZodType } from 'zod';
import { InputError } from './errors.js';
import { MAX_MESSAGE_SIZE } from './json.js';
import { parseJson, parseWith, readJsonText } from './read.js';

/** One record of a file. It is parsed only when asked for, so that a broken one can be passed over. */
export interface FileRecord {
  /** Such as `tasks.jsonl, line 7`, to start a message with. */
  place: string;
  /** Its line, or else its place among the records, from 1. */
  number: number;
  parse(): unknown;
}

/** The first object runs on to the next line. */
const SPREAD = /^\s*\{[^\n]*\n(?<!\}[ \t]*\n)(?!\s*$|\n*\{)/;
const BETWEEN_OBJECTS = /\n(?=\{)(?<=\}\s+)/;

/** The records in a file of JSON Lines, a JSON list, or objects spread over several lines each. */
export function recordsIn(path: string): FileRecord[] {
  const text = readJsonText(path);
  const record = (unit: string, index: number, parse: (place: string) => unknown): FileRecord => {
    const place = `${path}, ${unit} ${index + 1}`;
    return { place, number: index + 1, parse: () => parse(place) };
  };
  if (/^\s*\[/.test(text))
    return (parseJson(text, path) as unknown[]).map((value, index) => record('record', index, () => value));
  if (SPREAD.test(text))
    return text.split(BETWEEN_OBJECTS).map((part, index) => record('record', index, (place) => parseJson(part, place)));
  return text
    .split('\n')
    .flatMap((line, index) => (line.trim() ? [record('line', index, (place) => parseLine(line, place))] : []));
}

function parseLine(line: string, place: string): unknown {
  if (line.length > MAX_MESSAGE_SIZE)
    throw new InputError(`${place} is over the limit of 16 MB for a line. Shorten it, or take it out.`);
  return parseJson(line, place);
}

export function readRecords<T>(path: string, schema: ZodType<T>): T[] {
  return recordsIn(path).map(({ place, parse }) => parseWith(schema, parse(), place));
}
