import type { JsonObject } from '../../base/json.js';
import { rewriteJson } from '../exact-json.js';
import { Fault } from './fault.js';
import { folded } from './spelling.js';

/** A user as met in a file. */
export interface User {
  /** Counts every user met, even one whose id was met before. */
  readonly number: number;
  readonly id: string;
  readonly file: string;
  readonly offset: number;
}

/** The member by which an export of generated data says so. */
export const SYNTHETIC = '"synthetic":true';

/** One line of JSON with `user_id`, `profile` and perhaps `extra`. `members` is all but the history, as JSON. */
export function userLine({ id, offset }: User, members: readonly string[], hasHistory: boolean): string {
  const missing = (field: string): Fault => new Fault(`missing ${field}`, offset, `the user has no "${field}". Add it`);
  if (!id.trim()) throw new Fault('missing user id', offset, 'the user id is blank. Give one');
  if (!hasHistory) throw missing('action_history');
  return rewriteJson(`{${members.join(',')}}`, (value) => {
    const entries = Object.entries(value as JsonObject);
    const profile = entries.find(([key]) => folded(key) === 'user_profile');
    if (!profile) throw missing('user_profile');
    const others = entries.filter((entry) => entry !== profile && !(entry[0] === 'synthetic' && entry[1] === true));
    return { user_id: id, profile: profile[1], extra: others.length ? Object.fromEntries(others) : undefined };
  });
}
