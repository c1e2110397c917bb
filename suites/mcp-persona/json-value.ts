import { z } from 'zod';
import type { Json } from '../../src/base/json.js';

/** Any value that came from a file. */
export const jsonValue = z.custom<Json>((value) => value !== undefined, 'it is missing');

/** Every string and number inside a value. */
export function leavesOf(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}
