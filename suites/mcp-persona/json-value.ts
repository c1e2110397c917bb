import { z } from 'zod';
import { isWithinDepth } from '../../src/base/depth.js';
import type { Json } from '../../src/base/json.js';

export const MAX_DEPTH = 64;

/** Any value that came from `JSON.parse`, within the limit of nesting. */
export const jsonValue = z
  .custom<Json>((value) => value !== undefined, 'it is missing')
  .refine((value) => isShallow(value), `it is nested more than ${MAX_DEPTH} deep`);

/** Every string and number inside a value. */
export function leavesOf(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/** Deeper values would overflow the stack of whatever hashes or saves them. */
export function isShallow(value: unknown): boolean {
  return isWithinDepth(value, MAX_DEPTH);
}
