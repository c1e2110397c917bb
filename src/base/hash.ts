import { hash } from 'node:crypto';
import { canonicalJson } from './json.js';

/** SHA-256 of a value, in hex. The order of an object's keys does not matter. */
export function hashOf(value: unknown): string {
  return hash('sha256', canonicalJson(value));
}

/** A number in [0, 1) that depends only on its parts: a draw that needs no generator, in any order or process. */
export function drawFor(...parts: readonly (string | number)[]): number {
  return Number.parseInt(hash('sha256', JSON.stringify(parts)).slice(0, 12), 16) / 2 ** 48;
}
