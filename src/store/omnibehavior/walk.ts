import type { Cursor, Slice } from './cursor.js';
import { cutShort, Fault, malformed, parseSlice, shown } from './fault.js';
import { folded } from './spelling.js';

/** What a file holds for one user, in order. */
export type Step =
  | { kind: 'event'; slice: Slice; position: number }
  | { kind: 'field'; key: string; slice: Slice }
  | { kind: 'end'; hasHistory: boolean };

const LAYOUT = 'Write {"USER ID": {"user_profile": "…", "action_history": […]}}, or use `omni import` for a table';

function expect(cursor: Cursor, character: string, wanted = `"${character}"`): void {
  if (cursor.take(character)) return;
  throw cursor.peek() ? malformed(cursor.offset, `expected ${wanted}`) : cutShort(cursor.offset);
}

function open(cursor: Cursor, bracket: string, what: string): void {
  if (cursor.take(bracket)) return;
  if (!cursor.peek()) throw cutShort(cursor.offset);
  throw new Fault(
    'wrong layout',
    cursor.offset,
    `${what} is not ${bracket === '{' ? 'an object' : 'a list'}: it starts with ${shown(cursor.peek())}. ${LAYOUT}`,
  );
}

/** Stops before each member of an open object or list, which the caller then reads. */
function* members(cursor: Cursor, closing: string): Iterable<number> {
  if (cursor.take(closing)) return;
  let position = 0;
  do yield position++;
  while (cursor.take(','));
  expect(cursor, closing, `"," or "${closing}"`);
}

function valueAt(cursor: Cursor): Slice {
  const slice = cursor.value();
  // The file's end leaves no next record to go on with, so the fault is the file's.
  if (slice.problem === 'cut short') parseSlice(slice);
  return slice;
}

function keyAt(cursor: Cursor): string {
  if (cursor.peek() !== '"') expect(cursor, '"', 'a name in double quotes');
  const key = String(parseSlice(cursor.value()).value);
  expect(cursor, ':');
  return key;
}

function* stepsOfUser(cursor: Cursor, id: string): Iterable<Step> {
  let hasHistory = false;
  open(cursor, '{', `the user ${shown(id)}`);
  for (const _ of members(cursor, '}')) {
    const key = keyAt(cursor);
    if (folded(key) !== 'action_history') {
      yield { kind: 'field', key, slice: valueAt(cursor) };
      cursor.skipRest();
      continue;
    }
    if (hasHistory) throw malformed(cursor.offset, '"action_history" appears twice');
    hasHistory = true;
    open(cursor, '[', '"action_history"');
    for (const position of members(cursor, ']')) {
      yield { kind: 'event', slice: valueAt(cursor), position };
      cursor.skipRest();
    }
  }
  yield { kind: 'end', hasHistory };
}

/**
 * Reads one object of users, or several one after another. Take all of a user's steps before the next user. A Fault
 * means that the rest of the file cannot be read.
 */
export function* usersIn(cursor: Cursor): Iterable<{ id: string; offset: number; steps: Iterable<Step> }> {
  if (!cursor.peek()) throw new Fault('empty file', 0, 'the file is empty. Download or write it again');
  do {
    open(cursor, '{', 'the content');
    for (const _ of members(cursor, '}')) {
      cursor.peek();
      const { offset } = cursor;
      const id = keyAt(cursor);
      yield { id, offset, steps: stepsOfUser(cursor, id) };
    }
  } while (cursor.peek());
}
