import { randomBytes } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { fileError, touch } from '../../base/files.js';

export const DIGEST_BYTES = 16;
const HEAD_BYTES = DIGEST_BYTES + 4;
/** The index holds the start of each digest, as a number. The record holds all of it. */
const INDEX_BYTES = 6;
const SEGMENT_ROWS = 2 ** 18;
const RESCAN_MS = 5000;
const SEGMENT_NAME = /^v1-(\d+)-[0-9a-f]+\.keys$/;

interface Segment {
  path: string;
  number: number;
  dimensions: number;
  rows: number;
  file?: number;
}

export interface VectorStore {
  get(digest: Buffer): Float32Array | undefined;
  put(entries: readonly { digest: Buffer; vector: Float32Array }[]): void;
  close(): void;
}

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    // What is missing, damaged or pruned meanwhile is a miss.
    return fallback;
  }
}

/**
 * One model's vectors. Each process appends to segments of its own, so none needs a lock. A segment is a `.vectors`
 * file of equal records (digest, checksum, floats), and a small `.keys` file, which alone is read at the start.
 */
export function openVectorStore(folders: readonly [string, ...string[]]): VectorStore {
  const segments: Segment[] = [];
  const byPath = new Map<string, Segment>();
  const places = new Map<number, number>();
  let own: Segment | undefined;
  let scannedAt = -Infinity;

  function segmentAt(path: string, dimensions: number): Segment {
    const segment = byPath.get(path) ?? { path, number: segments.length, dimensions, rows: 0 };
    byPath.set(path, segment);
    segments[segment.number] = segment;
    return segment;
  }

  function index(segment: Segment, keys: Buffer): void {
    for (let at = 0; at + INDEX_BYTES <= keys.length; at += INDEX_BYTES) {
      places.set(keys.readUIntBE(at, INDEX_BYTES), segment.number * SEGMENT_ROWS * 2 + segment.rows++);
    }
  }

  function scan(): void {
    scannedAt = performance.now();
    const found = folders.flatMap((folder) =>
      orElse(() => readdirSync(folder), []).flatMap((name) => {
        const dimensions = Number(SEGMENT_NAME.exec(name)?.[1]);
        const stats = dimensions ? orElse(() => statSync(join(folder, name)), undefined) : undefined;
        return stats ? [{ path: join(folder, name.replace(/\.keys$/, '')), dimensions, stats }] : [];
      }),
    );
    // Oldest first, so that a vector made again takes the place of a damaged one.
    for (const { path, dimensions, stats } of found.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) {
      const segment = segmentAt(path, dimensions);
      const known = segment.rows * INDEX_BYTES;
      if (stats.size > known)
        index(segment, orElse(() => readFileSync(`${path}.keys`), Buffer.alloc(0)).subarray(known));
    }
  }

  function read(digest: Buffer): Float32Array | undefined {
    const place = places.get(digest.readUIntBE(0, INDEX_BYTES));
    const segment = place === undefined ? undefined : segments[Math.floor(place / (SEGMENT_ROWS * 2))];
    if (place === undefined || !segment) return undefined;
    if (segment.file === undefined) touch(`${segment.path}.vectors`);
    segment.file ??= openSync(`${segment.path}.vectors`, 'r');
    const record = Buffer.alloc(HEAD_BYTES + segment.dimensions * 4);
    readSync(segment.file, record, 0, record.length, (place % (SEGMENT_ROWS * 2)) * record.length);
    const whole =
      digest.equals(record.subarray(0, DIGEST_BYTES)) &&
      record.readUInt32BE(DIGEST_BYTES) === crc32(record.subarray(HEAD_BYTES));
    return whole ? new Float32Array(record.buffer, record.byteOffset + HEAD_BYTES, segment.dimensions) : undefined;
  }

  return {
    get(digest) {
      const stale = performance.now() - scannedAt > RESCAN_MS;
      if (stale && !places.has(digest.readUIntBE(0, INDEX_BYTES))) scan();
      return orElse(() => read(digest), undefined);
    },
    put(entries) {
      const dimensions = entries[0]?.vector.length ?? 0;
      if (own?.dimensions !== dimensions || own.rows >= SEGMENT_ROWS) {
        own = segmentAt(join(folders[0], `v1-${dimensions}-${randomBytes(8).toString('hex')}`), dimensions);
      }
      const records = entries.flatMap(({ digest, vector }) => {
        const floats = Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
        const checksum = Buffer.alloc(4);
        checksum.writeUInt32BE(crc32(floats));
        return [digest, checksum, floats];
      });
      const keys = Buffer.concat(entries.map(({ digest }) => digest.subarray(0, INDEX_BYTES)));
      const segment = own;
      try {
        mkdirSync(folders[0], { recursive: true });
        // The keys go last, so that none points at a record that is not there.
        appendFileSync(`${segment.path}.vectors`, Buffer.concat(records));
        appendFileSync(`${segment.path}.keys`, keys);
      } catch (error) {
        own = undefined;
        throw fileError(error, folders[0]);
      }
      index(segment, keys);
    },
    close() {
      for (const segment of segments) {
        if (segment.file !== undefined) closeSync(segment.file);
        segment.file = undefined;
      }
    },
  };
}
