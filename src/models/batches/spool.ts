import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileError } from '../../base/files.js';

/** A file of requests, written as they come, since a run's prompts together can be larger than memory. */
export interface Spool {
  readonly path: string;
  add(line: string): void;
  end(): void;
  remove(): void;
}

export function openSpool(path: string, shownAs = path): Spool {
  let file: number | undefined;
  function end(): void {
    if (file !== undefined) closeSync(file);
    file = undefined;
  }
  return {
    path,
    end,
    add(line) {
      try {
        if (file === undefined) mkdirSync(dirname(path), { recursive: true });
        file ??= openSync(path, 'a');
        writeFileSync(file, `${line}\n`);
      } catch (error) {
        throw fileError(error, shownAs);
      }
    },
    remove() {
      end();
      rmSync(path, { force: true });
    },
  };
}
