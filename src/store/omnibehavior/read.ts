import { rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { plainFile } from '../bytes.js';
import { inLanes, type Start } from '../lanes.js';
import type { TimeOptions } from '../times.js';
import type { Draft } from '../write.js';
import { startBatch } from './batch.js';
import { Cursor, placeOf } from './cursor.js';
import { Fault, parseSlice, shown, unreadableTime } from './fault.js';
import { eventChecker } from './record.js';
import { unknownActions } from './unknown-actions.js';
import { SYNTHETIC, type User, userLine } from './user.js';
import { type Step, usersIn } from './walk.js';

export interface ReadOptions extends Feedback {
  /** Leave bad records out and count them, instead of refusing the data. */
  skipBad?: boolean;
  times?: TimeOptions;
  /** A TextDecoder's label, for files in neither UTF-8 nor UTF-16. */
  encoding?: string;
}

/** Users are stored in batches of about this size, so memory does not grow with their number. */
const BATCH_BYTES = 32 * 2 ** 20;
/** Two store batches as fast as they are read, and more would only take memory. */
const MOST_LANES = 2;
/** Reading pauses this often, so that the last batch's next query can start and Ctrl-C is heard. */
const EVENTS_BETWEEN_PAUSES = 512;

/** Adds the users of some files to a draft. Gives those kept, by id, and the count of what was skipped, by reason. */
export async function readTraces(
  draft: Draft,
  files: readonly string[],
  taxonomy: Taxonomy,
  options: ReadOptions,
): Promise<{ kept: Map<string, User>; skipped: Record<string, number>; synthetic: boolean }> {
  const checkEvent = eventChecker(taxonomy);
  const unknown = unknownActions(taxonomy);
  const skipped: Record<string, number> = {};
  const users: User[] = [];
  const kept = new Map<string, User>();
  let synthetic = false;
  let batch = startBatch(draft, taxonomy, options.times ?? {});

  async function reject(fault: unknown, { file, id }: { file: string; id?: string }, position?: number): Promise<void> {
    if (!(fault instanceof Fault)) throw fault;
    skipped[fault.reason] = (skipped[fault.reason] ?? 0) + fault.count;
    if (options.skipBad) return;
    const place = placeOf(await plainFile(file, draft.scratch, options.encoding), fault.offset);
    const record =
      id === undefined ? '' : ` (user ${shown(id)}${position === undefined ? '' : `, event ${position + 1}`})`;
    throw new InputError(`${file}, ${place}${record}: ${fault.message}, or leave it out with --skip-bad.`);
  }

  /** DuckDB stores some batches while the next is read. */
  async function store(start: Start): Promise<void> {
    const full = batch;
    await start(() => full.store((first) => reject(unreadableTime(first), at(users, first.user), first.position)));
    batch = startBatch(draft, taxonomy, options.times ?? {});
  }

  /** Reads a user to their end, even one who is left out, so that the next can be found. */
  async function readUser(user: User, steps: Iterable<Step>): Promise<void> {
    const members: string[] = [];
    const twin = kept.get(user.id);
    if (twin)
      await reject(new Fault('duplicate user', user.offset, `the same user is in ${twin.file}. Merge the two`), user);
    let good = !twin;
    for (const step of steps) {
      const position = step.kind === 'event' ? step.position : undefined;
      try {
        if (!good) continue;
        if (step.kind === 'event') {
          const event = checkEvent(step.slice);
          unknown.see(event.actions);
          batch.addEvent({ user: user.number, position: step.position, offset: step.slice.offset }, event);
        } else if (step.kind === 'field') members.push(`${JSON.stringify(step.key)}:${parseSlice(step.slice).text}`);
        else batch.addUser(user.number, userLine(user, members, step.hasHistory));
      } catch (error) {
        await reject(error, user, position);
        good = step.kind === 'event';
      }
      if ((position ?? 0) % EVENTS_BETWEEN_PAUSES === 0) await setImmediate();
      options.signal?.throwIfAborted();
    }
    synthetic ||= members.includes(SYNTHETIC);
    if (good) kept.set(user.id, user);
  }

  async function readFile(file: string, start: Start): Promise<void> {
    const plain = await plainFile(file, draft.scratch, options.encoding);
    const cursor = new Cursor(plain);
    let place: { file: string; id?: string } = { file };
    try {
      for (const { id, offset, steps } of usersIn(cursor)) {
        const user = { number: users.length, id, file, offset };
        users.push(user);
        place = user;
        await readUser(user, steps);
        place = { file };
        if (batch.size() >= BATCH_BYTES) await store(start);
      }
    } catch (error) {
      await reject(error, place);
    } finally {
      cursor.close();
      if (plain !== file) rmSync(plain);
    }
  }

  await inLanes(Math.min(draft.lanes, MOST_LANES), async (start) => {
    for (const [done, file] of files.entries()) {
      options.onProgress?.({ label: 'files', done, total: files.length });
      await readFile(file, start);
    }
    if (batch.size() > 0) await store(start);
  });
  options.onProgress?.({ label: 'files', done: files.length, total: files.length });
  const notice = unknown.notice();
  if (notice) options.onNotice?.(notice);
  return { kept, skipped, synthetic };
}
