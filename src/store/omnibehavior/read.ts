import { rmSync } from 'node:fs';
import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import type { JsonObject } from '../../base/json.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { plainFile } from '../bytes.js';
import { rewriteJson } from '../exact-json.js';
import type { Draft } from '../write.js';
import { Cursor, placeOf } from './cursor.js';
import { Fault, parseSlice, shown } from './fault.js';
import { eventChecker, folded } from './record.js';
import { Spool } from './spool.js';
import { type Step, stepsOf } from './walk.js';

/** Users are stored in batches of about this size, so memory does not grow with their number. */
const BATCH_BYTES = 24 * 2 ** 20;

interface User {
  number: number;
  id: string;
  file: string;
  offset: number;
  /** Its members besides the history, as JSON. */
  fields: string[];
  bad: boolean;
}

function userJson({ id, offset, fields }: User, hasHistory: boolean): string {
  const missing = (field: string): Fault => new Fault(`missing ${field}`, offset, `the user has no "${field}". Add it`);
  if (!hasHistory) throw missing('action_history');
  return rewriteJson(`{${fields.join(',')}}`, (value) => {
    const entries = Object.entries(value as JsonObject);
    const profile = entries.find(([key]) => folded(key) === 'user_profile');
    if (!profile) throw missing('user_profile');
    const others = entries.filter((entry) => entry !== profile);
    return { user_id: id, profile: profile[1], extra: others.length ? Object.fromEntries(others) : undefined };
  });
}

/** Adds the users of some files to a draft. Gives the ids of those kept, and what was skipped, by reason. */
export async function readTraces(
  draft: Draft,
  files: readonly string[],
  taxonomy: Taxonomy,
  options: { skipBad?: boolean } & Feedback,
): Promise<{ ids: Set<string>; skipped: Record<string, number> }> {
  const checkEvent = eventChecker(taxonomy);
  const skipped: Record<string, number> = {};
  const users: User[] = [];
  const kept = new Map<string, User>();
  let batches = 0;
  let spool = new Spool(draft, taxonomy, batches++);

  async function reject(fault: unknown, file: string, user?: User, position?: number, count = 1): Promise<void> {
    if (!(fault instanceof Fault)) throw fault;
    skipped[fault.reason] = (skipped[fault.reason] ?? 0) + count;
    if (options.skipBad) return;
    const place = placeOf(await plainFile(file, draft.scratch), fault.offset);
    const record = user ? ` (user ${shown(user.id)}${position === undefined ? '' : `, event ${position + 1}`})` : '';
    throw new InputError(`${file}, ${place}${record}: ${fault.message}, or leave it out with --skip-bad.`);
  }

  async function store(): Promise<void> {
    await spool.store(({ user, position, offset, timeText, count }) => {
      const message = `the time ${shown(timeText)} cannot be read. Write it as 2025-09-01 13:45:00`;
      return reject(new Fault('unreadable time', offset, message), at(users, user).file, users[user], position, count);
    });
  }

  function take(step: Step, user: User): void {
    if (step.kind === 'event') {
      spool.addEvent({ user: user.number, position: step.position, offset: step.slice.offset }, checkEvent(step.slice));
    } else if (step.kind === 'field') user.fields.push(`${JSON.stringify(step.key)}:${parseSlice(step.slice).text}`);
    else if (step.kind === 'end') {
      spool.addUser(user.number, userJson(user, step.hasHistory));
      kept.set(user.id, user);
      user.fields = [];
    } else if (kept.has(user.id)) {
      const message = `the same user is already in ${kept.get(user.id)?.file}. Merge the two`;
      throw new Fault('duplicate user', user.offset, message);
    }
  }

  async function readFile(file: string, cursor: Cursor): Promise<void> {
    let user: User | undefined;
    try {
      for (const step of stepsOf(cursor)) {
        if (step.kind === 'user') {
          users.push({ number: users.length, id: step.id, file, offset: step.offset, fields: [], bad: false });
          user = users.at(-1);
        }
        try {
          if (user && !user.bad) take(step, user);
        } catch (error) {
          await reject(error, file, user, step.kind === 'event' ? step.position : undefined);
          if (user && step.kind !== 'event') user.bad = true;
        }
        if (step.kind !== 'end') continue;
        user = undefined;
        options.signal?.throwIfAborted();
        if (spool.bytes < BATCH_BYTES) continue;
        await store();
        spool = new Spool(draft, taxonomy, batches++);
      }
    } catch (error) {
      await reject(error, file, user);
    }
  }

  try {
    for (const [index, file] of files.entries()) {
      options.onProgress?.({ label: 'files', done: index, total: files.length });
      const plain = await plainFile(file, draft.scratch);
      const cursor = new Cursor(plain);
      await readFile(file, cursor).finally(() => cursor.close());
      if (plain !== file) rmSync(plain);
    }
    if (spool.bytes > 0) await store();
  } finally {
    spool.close();
  }
  options.onProgress?.({ label: 'files', done: files.length, total: files.length });
  return { ids: new Set(kept.keys()), skipped };
}
