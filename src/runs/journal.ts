import { closeSync, existsSync, fdatasync, fdatasyncSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { fileError } from '../base/files.js';
import { isObject } from '../base/json.js';
import type { Log } from '../models/types.js';
import { CHARGE, SENT } from '../models/usage.js';
import { openShelves, type Shelves } from './shelves.js';

const CHUNK_BYTES = 2 ** 22;
const NEWLINE = 10;
/** Each record reaches the system at once, which outlives a kill. Reaching the disk is slower, and is for power cuts. */
const SYNC_EVERY_MS = 2000;

/** An append-only file of `{type, key, value}` lines, found by type and key. */
export interface Journal extends Log {
  /** Whole lines that could not be read. Their work counts as not done. */
  readonly damaged: number;
  close(): void;
}

/** By type of record, what its value must look like. Other types are taken as they are. */
export type Shapes = () => Readonly<Record<string, z.ZodType>>;

/** One that starts empty, and is never written. */
export function memoryJournal(): Journal {
  return indexed(openShelves(''), 0);
}

/** A view that never writes: what is put stays in memory. It is safe beside a running job. `unread` types are left out. */
export function readJournal(path: string, shapes?: Shapes, unread?: readonly string[]): Journal {
  const { records, damaged } = scan(path, shapes, unread);
  return indexed(records, damaged);
}

/** For the one process that holds the folder's lock. A torn last line is cut off. */
export function openJournal(path: string, shapes?: Shapes): Journal {
  const { records, damaged, wholeBytes } = scan(path, shapes);
  let size = wholeBytes;
  let syncedAt = Date.now();
  let file: number;
  try {
    file = openSync(path, 'a');
    ftruncateSync(file, size);
  } catch (error) {
    throw fileError(error, path);
  }
  let syncFault: Error | null = null;
  /** In the background, since a wait for the disk would hold up every reply. A fault is thrown by the next record. */
  function syncInTime(): void {
    const fault = syncFault;
    syncFault = null;
    if (fault) throw fault;
    if (Date.now() - syncedAt <= SYNC_EVERY_MS) return;
    syncedAt = Date.now();
    fdatasync(file, (error) => {
      syncFault ??= error;
    });
  }
  return indexed(records, damaged, {
    append(line) {
      const bytes = Buffer.from(line);
      try {
        for (let written = 0; written < bytes.length; ) written += writeSync(file, bytes, written);
        syncInTime();
        size += bytes.length;
        return { start: size - bytes.length, bytes: bytes.length };
      } catch (error) {
        // Part of a line would spoil the next record too.
        ftruncateSync(file, size);
        throw fileError(error, path);
      }
    },
    close() {
      try {
        fdatasyncSync(file);
        if (syncFault) throw syncFault;
      } catch (error) {
        throw fileError(error, path);
      } finally {
        closeSync(file);
      }
    },
  });
}

interface Appender {
  append(line: string): { start: number; bytes: number };
  close(): void;
}

function indexed({ set, setAside, ...records }: Shelves, damaged: number, file?: Appender): Journal {
  return {
    ...records,
    damaged,
    put(type, key, value) {
      const line = `${JSON.stringify({ type, key, value })}\n`;
      const place = file?.append(line);
      if (place && setAside(type, key, place.start)) return;
      // As a resume would read it. The caller's value may also hold slices, which keep long texts alive.
      const kept = JSON.parse(line) as { key: string; value: unknown };
      set(type, kept.key, kept.value, place);
    },
    close: () => file?.close(),
  };
}

/** A line's type, where it opens as ours do. That spares parsing the rest. */
export function typeOfLine(line: Buffer): string | undefined {
  return /^\{"type":"([^"]*)"/.exec(line.toString('latin1', 0, 40))?.[1];
}

function scan(
  path: string,
  shapes?: Shapes,
  unread?: readonly string[],
): { records: Shelves; damaged: number; wholeBytes: number } {
  const found = { records: openShelves(path), damaged: 0, wholeBytes: 0 };
  let known: Map<string, z.ZodType> | undefined;
  let number = 0;
  for (const line of wholeLines(path)) {
    number += 1;
    const place = { start: found.wholeBytes, bytes: line.length + 1 };
    found.wholeBytes += place.bytes;
    if (unread?.includes(typeOfLine(line) ?? '')) continue;
    const text = line.toString().trim();
    const record = parseRecord(text);
    if (!record) {
      if (text) found.damaged += 1;
      continue;
    }
    known ??= new Map(Object.entries({ ...modelShapes(), ...shapes?.() }));
    const issue = known.get(record.type)?.safeParse(record.value).error?.issues[0];
    if (issue) {
      throw new InputError(
        `${path}, line ${number}, at ${['value', ...issue.path].join('.')}: ${issue.message}. Correct that line, or remove it and run the command in run.json again to redo its work.`,
      );
    }
    found.records.set(record.type, record.key, record.value, place);
  }
  return found;
}

/** The records that any job's usage is summed from. */
function modelShapes(): ReturnType<Shapes> {
  const amount = z.number().optional();
  return {
    [CHARGE]: z.object({
      role: z.string(),
      model: z.string(),
      state: z.enum(['held', 'paid', 'free', 'cached']),
      usage: z.object({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount }).optional(),
      cost: amount,
      held: amount,
    }),
    [SENT]: z.object({ role: z.string() }),
  };
}

function parseRecord(text: string): { type: string; key: string; value: unknown } | undefined {
  try {
    const record: unknown = JSON.parse(text);
    if (!isObject(record) || typeof record.type !== 'string' || typeof record.key !== 'string') return undefined;
    return { type: record.type, key: record.key, value: record.value };
  } catch {
    return undefined;
  }
}

/** Read in chunks, since a journal can be longer than a string. `from` is where a line starts. */
export function* wholeLines(path: string, from = 0): Generator<Buffer> {
  if (!existsSync(path)) return;
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch (error) {
    throw fileError(error, path);
  }
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    let rest = Buffer.alloc(0);
    for (let position = from; ; ) {
      const length = readSync(file, chunk, 0, CHUNK_BYTES, position);
      if (length === 0) return;
      position += length;
      rest = Buffer.concat([rest, chunk.subarray(0, length)]);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        yield rest.subarray(0, end);
        rest = rest.subarray(end + 1);
      }
    }
  } finally {
    closeSync(file);
  }
}
