import { basename, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../src/base/errors.js';
import { isFolder } from '../../src/base/files.js';
import { isObject, type Json } from '../../src/base/json.js';
import { parseWith, readJson } from '../../src/base/read.js';
import { recordsIn } from '../../src/base/records.js';
import { shorten } from '../../src/base/strings.js';
import { namesIn } from './layouts.js';
import { factsOf } from './memories.js';

export const Persona = z
  .custom<Json>((value) => typeof value === 'string' || typeof value === 'object', {
    error: 'a persona is text or an object',
    abort: true,
  })
  .refine((value) => factsOf(value) !== '', 'the persona is empty');

/** An id as it is matched: a Mac stores an accented file name in parts. */
export function idOf(id: string | number): string {
  return String(id).trim().normalize('NFC');
}

/**
 * By id, from a folder of `<id>.json` files, a JSON list, or JSON Lines. A row is `{user_id, persona}`, or the persona
 * itself, whose id is then its `user_id` or else its line number.
 */
export function readPersonas(path: string): Map<string, Json> {
  if (isFolder(path)) {
    const names = namesIn(path).filter((name) => /\.json$/i.test(name));
    return new Map(names.map((name) => [idOf(name.slice(0, -5)), readJson(join(path, name), Persona)]));
  }
  // The published file is numbered by line, whatever its rows hold.
  const numbered = basename(path) === 'all_personas.jsonl';
  const personas = new Map<string, Json>();
  for (const { place, number, parse } of recordsIn(path)) {
    const { given, persona } = unwrapped(parse());
    const id = idOf(!numbered && (typeof given === 'string' || typeof given === 'number') ? given : number);
    if (personas.has(id)) throw new InputError(`${place}: the persona "${shorten(id, 60)}" is given twice. Keep one.`);
    personas.set(id, parseWith(Persona, persona, place));
  }
  // One object could as well be a map of personas by id.
  if (/\.json$/i.test(path) && personas.size === 1)
    readJson(path, z.array(z.unknown(), 'it must be a list of personas'));
  return personas;
}

function unwrapped(row: unknown): { given?: Json; persona: unknown } {
  if (!isObject(row)) return { persona: row };
  const { user_id: given, ...rest } = row;
  return { given, persona: Object.keys(rest).join() === 'persona' ? rest.persona : rest };
}
