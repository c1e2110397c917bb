// Any input gives a result or a refusal in one line. A hang runs into the test's time limit.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { InputError, type OmniError } from '../../src/base/errors.js';
import { pick, type Random, seeded } from '../../src/base/random.js';
import { scratch } from '../support/omni.js';

/** OMNI_TEST_FUZZ=50 tries fifty times as many inputs. The first of them are always the same. */
const EFFORT = Number(process.env.OMNI_TEST_FUZZ ?? 1);

const MARKS = [...'{}[]",:;|\t\n\r\\ -+.0#`=\0\ufeff\u2028\u001f', '""', '\\u', '\\ud83d', 'NaN', '```', '😀', '年'];
const VALUES = [
  ...['null', 'true', '0', '-1', '1e999', '9007199254740993', '""', '"x"', '"__proto__"', '"constructor"', '"\\ud83d"'],
  ...['[]', '{}', '[null]', '{"toString":1,"valueOf":1}', '{"__proto__":{}}', '"\\u0000"'],
  `${'['.repeat(20_000)}${']'.repeat(20_000)}`,
  `${'{"scores":'.repeat(20_000)}1${'}'.repeat(20_000)}`,
];
const TOKEN = /"(?:[^"\\]|\\.)*"|[\w.:-]*\w|\{[^{}]*\}|\[[^[\]]*\]/g;

type Change = (text: string, at: number, random: Random) => string;

const swapValue: Change = (text, _, random) => {
  const tokens = [...text.slice(0, 5000).matchAll(TOKEN), ...text.slice(0, 5000).matchAll(/(?<=":)("[^"]*"|[\w.]+)/g)];
  if (tokens.length === 0) return text;
  const { index, 0: found } = pick(tokens, random);
  return text.slice(0, index) + pick(VALUES, random) + text.slice(index + found.length);
};

// Most changes leave JSON whole, or nearly every input would stop at the first check.
const CHANGES: Change[] = [
  ...Array.from({ length: 5 }, () => swapValue),
  (text, at) => text.slice(0, at),
  (text, at, random) => text.slice(0, at) + pick(MARKS, random) + text.slice(at),
  (text, at, random) => text.slice(0, at) + text.slice(at + Math.ceil(20 * random())),
  (text, at, random) => text.slice(0, at + Math.ceil(80 * random())) + text.slice(at),
  // A long run finds a pattern that backtracks.
  (text, at, random) => text.slice(0, at) + pick([...MARKS, 'a', '1'], random).repeat(50_000) + text.slice(at),
];

/** Seeded copies of some sound texts, each with a fault or two. */
export function* damaged(name: string, sound: readonly string[], count: number): Generator<string> {
  const random = seeded('damage', name);
  for (let round = 0; round < count * EFFORT; round++) {
    let text = pick(sound, random);
    do text = pick(CHANGES, random)(text, Math.floor(random() * text.length), random);
    while (random() < 0.3);
    yield text;
  }
}

/** Reads each input, and gives the errors that `isRefusal` does not accept, with the input of each. */
async function survey(
  inputs: Iterable<string>,
  read: (text: string) => unknown,
  isRefusal: (error: unknown) => boolean = () => false,
) {
  const found = { read: 0, refused: 0, faults: [] as string[] };
  for (const text of inputs) {
    const shown = () => JSON.stringify(text.replace(/(.{1,10}?)\1{20,}/gs, '$1…').slice(0, 600));
    try {
      await read(text);
      found.read++;
    } catch (error) {
      if (isRefusal(error)) found.refused++;
      else found.faults.push(`${String(error).slice(0, 200)} ← ${shown()}`);
    }
  }
  return found;
}

export const folder = scratch();

export function saved(text: string, name = 'input.json'): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export const lines = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const inOneLine = (kind: new (message: string) => Error) => (error: unknown) =>
  error instanceof kind && !error.message.includes('\n') && error.message.length < 2000;

export async function expectReadOrRefused(
  inputs: Iterable<string>,
  read: (text: string) => unknown,
  kind: typeof OmniError = InputError as never,
) {
  const found = await survey(inputs, read, inOneLine(kind));
  expect(found.faults).toEqual([]);
  // With all of one outcome, the inputs would be testing little.
  expect(Math.min(found.read, found.refused)).toBeGreaterThan(0);
}

/** For a reader that takes any text. */
export async function expectRead(inputs: Iterable<string>, read: (text: string) => unknown) {
  expect((await survey(inputs, read)).faults).toEqual([]);
}
