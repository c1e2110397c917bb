import { createHash } from 'node:crypto';
import { canonicalJson } from './json.js';

/** SHA-256 of a value, in hex. The order of an object's keys does not matter. */
export function hashOf(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex');
}

/** A number in [0, 1) that depends only on its parts: a draw that needs no generator, in any order or process. */
export function drawFor(...parts: readonly (string | number)[]): number {
  return createHash('sha256').update(JSON.stringify(parts)).digest().readUIntBE(0, 6) / 2 ** 48;
}
