import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '../base/collections.js';
import { fileError, stagingPath } from '../base/files.js';

/** Pages past this many bytes go to a file, so that memory does not grow with the dataset. */
const MEMORY_BYTES = 32 * 2 ** 20;

interface Pages {
  add(page: Float64Array): void;
  /** Valid until the next call. */
  get(index: number): Float64Array;
  close(): void;
}

/** A list of pages of numbers, all of one length. */
export function pageStore(pageLength: number, memoryBytes = MEMORY_BYTES): Pages {
  const pageBytes = pageLength * Float64Array.BYTES_PER_ELEMENT;
  const held: Float64Array[] = [];
  const path = stagingPath(join(tmpdir(), 'omni-crowd'));
  const buffer = new Float64Array(pageLength);
  let file: number | undefined;
  return {
    add(page) {
      if (held.length * pageBytes < memoryBytes) return void held.push(page.slice());
      try {
        if (file === undefined) {
          file = openSync(path, 'wx+', 0o600);
          // An open file outlives its name, so nothing is left behind however the process ends.
          rmSync(path);
        }
        writeFileSync(file, page);
      } catch (error) {
        throw fileError(error, path);
      }
    },
    get(index) {
      if (index < held.length || file === undefined) return at(held, index);
      readSync(file, buffer, 0, pageBytes, (index - held.length) * pageBytes);
      return buffer;
    },
    close() {
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };
}
