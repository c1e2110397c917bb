// A journal's records by type and key. A type's records stay in memory until they are many, and then only their places do.

import { closeSync, openSync, readSync } from 'node:fs';
import { remembered } from '../base/collections.js';
import { fileError } from '../base/files.js';
import { LazyMap } from '../base/lazy-map.js';
import { limitHeapGrowth } from '../base/own-process.js';
import type { Log } from '../models/types.js';

/** Of one type's lines. Their values take a few times as much. */
const KEPT_BYTES = 2 ** 23;
const BLOCK_BYTES = 2 ** 16;
/** Readers go through several stretches of the file at once, such as the plan and the answers. */
const KEPT_BLOCKS = 64;
/** In percent. The index and the plan of a large run are most of its heap, and stay. */
const LARGE_RUN_GROWTH = 35;
const NEWLINE = 10;

export interface Shelves extends Pick<Log, 'types' | 'get' | 'all' | 'has'> {
  /** `line` is where the file holds it. One with no line always stays in memory. */
  set(type: string, key: string, value: unknown, line?: { start: number; bytes: number }): void;
  /** Keeps only where a record's line starts, if its type is known to be large. It tells whether it did. */
  setAside(type: string, key: string, start: number): boolean;
}

interface Shelf {
  near: Map<string, unknown>;
  /** Where the lines of `near` start, and their bytes. */
  starts: Map<string, number>;
  bytes: number;
  size: number;
  /** By a key's ending, and then by its slot: one more than the start of its line, or 0. */
  far: Map<string, Float64Array>;
  /** The record last read from the file. Readers often take several parts of one in turn. */
  last?: { place: number; value: unknown };
}

const openFiles = new FinalizationRegistry<number>(closeSync);

/** It holds the file open, so a run that was read stays whole whatever becomes of its folder. */
function lineReader(path: string): (start: number) => string {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch (error) {
    throw fileError(error, path);
  }
  const blocks = new Map<number, Buffer>();
  function bytesAt(start: number, bytes: Buffer): Buffer {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  }
  /** A new buffer for each block would keep the collector running, so the oldest block's is used again. */
  function spareBlock(): Buffer {
    const [oldest] = blocks.size < KEPT_BLOCKS ? [] : blocks;
    if (!oldest) return Buffer.allocUnsafeSlow(BLOCK_BYTES);
    blocks.delete(oldest[0]);
    return Buffer.from(oldest[1].buffer);
  }
  function read(start: number): string {
    const from = start % BLOCK_BYTES;
    const block = remembered(blocks, start - from, () => bytesAt(start - from, spareBlock()));
    const end = block.indexOf(NEWLINE, from);
    if (end >= 0) return block.toString('utf8', from, end);
    // The file may have grown since.
    if (block.length < BLOCK_BYTES) blocks.delete(start - from);
    for (let length = BLOCK_BYTES / 32; ; length *= 4) {
      const bytes = bytesAt(start, Buffer.allocUnsafe(length));
      const last = bytes.indexOf(NEWLINE);
      if (last >= 0 || bytes.length < length) return bytes.toString('utf8', 0, last < 0 ? undefined : last);
    }
  }
  openFiles.register(read, file);
  return read;
}

/** A case's id, and the repeat that may follow it. */
function partsOf(key: string): [stem: string, ending: string] {
  const mark = key.lastIndexOf('#');
  return mark >= 0 && /^#\d{1,2}$/.test(key.slice(mark)) ? [key.slice(0, mark), key.slice(mark)] : [key, ''];
}

export function openShelves(path: string, keptBytes = KEPT_BYTES): Shelves {
  const shelves = new Map<string, Shelf>();
  /** One case's records of all types and repeats share a slot. */
  const slots = new Map<string, number>();
  let read: ((start: number) => string) | undefined;

  function placeOf({ far }: Shelf, key: string): number {
    if (far.size === 0) return 0;
    const [stem, ending] = partsOf(key);
    const slot = slots.get(stem);
    return slot === undefined ? 0 : (far.get(ending)?.[slot] ?? 0);
  }
  const has = (shelf: Shelf, key: string): boolean => shelf.near.has(key) || placeOf(shelf, key) > 0;

  function get(shelf: Shelf, key: string): unknown {
    if (shelf.near.has(key)) return shelf.near.get(key);
    const place = placeOf(shelf, key);
    if (!place || !read) return undefined;
    if (shelf.last?.place !== place)
      shelf.last = { place, value: (JSON.parse(read(place - 1).trim()) as { value: unknown }).value };
    return shelf.last.value;
  }

  function* keysOf(shelf: Shelf): Generator<string> {
    for (const [ending, places] of shelf.far) for (const [stem, slot] of slots) if (places[slot]) yield stem + ending;
    for (const key of shelf.near.keys()) if (!placeOf(shelf, key)) yield key;
  }

  function note({ far }: Shelf, key: string, start: number): void {
    const [stem, ending] = partsOf(key);
    const slot = remembered(slots, stem, () => slots.size);
    let places = far.get(ending);
    if (!places || places.length <= slot) {
      const grown = new Float64Array(Math.ceil(1.25 * slots.size));
      grown.set(places ?? []);
      places = grown;
      far.set(ending, places);
    }
    places[slot] = start + 1;
  }

  function putAway(shelf: Shelf): void {
    limitHeapGrowth(LARGE_RUN_GROWTH);
    read ??= lineReader(path);
    // A caller may still be reading the map that it was given.
    const near = new Map<string, unknown>();
    for (const [key, value] of shelf.near) {
      const start = shelf.starts.get(key);
      if (start === undefined) near.set(key, value);
      else note(shelf, key, start);
    }
    Object.assign(shelf, { near, starts: new Map(), bytes: 0 });
  }

  function setAside(type: string, key: string, start: number): boolean {
    const shelf = shelves.get(type);
    if (!shelf?.far.size) return false;
    if (!has(shelf, key)) shelf.size += 1;
    shelf.near.delete(key);
    note(shelf, key, start);
    return true;
  }

  return {
    types: () => [...shelves.keys()],
    has(type, key) {
      const shelf = shelves.get(type);
      return shelf !== undefined && has(shelf, key);
    },
    get<T>(type: string, key: string) {
      const shelf = shelves.get(type);
      return shelf && (get(shelf, key) as T | undefined);
    },
    all<T>(type: string) {
      const shelf = shelves.get(type);
      if (!shelf?.far.size) return (shelf?.near ?? new Map()) as ReadonlyMap<string, T>;
      return new LazyMap<T>({
        get size() {
          return shelf.size;
        },
        keys: () => keysOf(shelf),
        has: (key) => has(shelf, key),
        get: (key) => get(shelf, key) as T | undefined,
      });
    },
    setAside,
    set(type, key, value, line) {
      if (line && setAside(type, key, line.start)) return;
      const shelf = remembered(
        shelves,
        type,
        (): Shelf => ({ near: new Map(), starts: new Map(), bytes: 0, size: 0, far: new Map() }),
      );
      if (!has(shelf, key)) shelf.size += 1;
      shelf.near.set(key, value);
      if (!line) return void shelf.starts.delete(key);
      shelf.starts.set(key, line.start);
      shelf.bytes += line.bytes;
      if (shelf.bytes > keptBytes) putAway(shelf);
    },
  };
}
