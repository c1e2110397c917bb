import { basename, join } from 'node:path';
import { z } from 'zod';
import { isWithinDepth } from '../../src/base/depth.js';
import { InputError } from '../../src/base/errors.js';
import { isObject, type Json } from '../../src/base/json.js';
import { readJson, readJsonLines } from '../../src/base/read.js';
import { isFolder } from '../../src/store/tables/open.js';
import { namesIn } from './layouts.js';
import { factsOf } from './memories.js';

const MAX_DEPTH = 20;

export const Persona = z
  .custom<Json>((value) => typeof value === 'string' || typeof value === 'object', {
    error: 'a persona is text or an object',
    abort: true,
  })
  .refine((value) => isWithinDepth(value, MAX_DEPTH), {
    error: `the persona is nested over the limit of ${MAX_DEPTH} levels`,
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
  const rows = /\.json$/i.test(path)
    ? readJson(path, z.array(Persona)).map((row, place) => ({ line: place + 1, row }))
    : readJsonLines(path, Persona);
  // The published file is numbered by line, whatever its rows hold.
  const numbered = basename(path) === 'all_personas.jsonl';
  const personas = new Map<string, Json>();
  for (const { line, row } of rows) {
    const { user_id: given, ...rest } = isObject(row) ? row : { user_id: undefined };
    const id = idOf(!numbered && (typeof given === 'string' || typeof given === 'number') ? given : line);
    if (personas.has(id)) throw new InputError(`${path}, line ${line}: the persona "${id}" is given twice. Keep one.`);
    const persona = !isObject(row)
      ? row
      : Object.keys(rest).length === 1 && row.persona !== undefined
        ? row.persona
        : rest;
    if (factsOf(persona) === '') throw new InputError(`${path}, line ${line}: the persona is empty. Fill it in.`);
    personas.set(id, persona);
  }
  return personas;
}
