import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { constants, createBrotliCompress } from 'node:zlib';
import { jsonLines } from '../../base/json.js';
import { EXCHANGES_FOLDER, type IndexEntry, indexPath, PART_HEADER, PART_SUFFIX } from './format.js';

/** A reader unpacks a whole part to find one case, and a new part has nothing to refer back to. */
export const PART_BYTES = 32 * 2 ** 20;
const PACKING = {
  // The lowest that finds what an earlier line held. Quality 4 takes twice the time, and saves under a tenth.
  [constants.BROTLI_PARAM_QUALITY]: 2,
  // 16 MB, which reaches back past other users' prompts to this user's last.
  [constants.BROTLI_PARAM_LGWIN]: 24,
  [constants.BROTLI_PARAM_SIZE_HINT]: PART_BYTES,
};

export interface PartWriter {
  isFull(): boolean;
  /** Once it resolves, the lines outlive a kill. Calls must not overlap. */
  append(lines: Buffer, index: readonly IndexEntry[]): Promise<void>;
  end(): Promise<void>;
}

export function openPart(folder: string): PartWriter {
  const name = `${new Date().toISOString().replace(/\W/g, '')}-${randomBytes(4).toString('hex')}`;
  const path = join(folder, EXCHANGES_FOLDER, name + PART_SUFFIX);
  mkdirSync(join(folder, EXCHANGES_FOLDER), { recursive: true });
  const packer = createBrotliCompress({ params: PACKING, chunkSize: 2 ** 18, flush: constants.BROTLI_OPERATION_FLUSH });
  const packed: Buffer[] = [];
  packer.on('data', (chunk: Buffer) => packed.push(chunk));
  let size = 0;

  async function pack(start: (done: (error?: Error | null) => void) => void): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      packer.removeAllListeners('error').on('error', reject);
      start((error) => (error ? reject(error) : resolve()));
    });
    // The stream may still hold some of its output, which reading hands to the listener above.
    while (packer.read() !== null);
    appendFileSync(path, Buffer.concat(packed.splice(0)));
  }

  return {
    isFull: () => size >= PART_BYTES,
    async append(lines, index) {
      const bytes = size === 0 ? Buffer.concat([Buffer.from(jsonLines([PART_HEADER])), lines]) : lines;
      size += bytes.length;
      await pack((done) => packer.write(bytes, done));
      // Last, so that an index never names what its part lacks.
      appendFileSync(indexPath(path), jsonLines(index));
    },
    end: () => pack((done) => packer.once('end', done).end()),
  };
}
