import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { messageOf } from '../base/errors.js';
import { touch, writeAtomic } from '../base/files.js';
import type { SentReply } from './call.js';
import { claim } from './claims.js';
import type { Halt } from './halt.js';

const VERSION = 1;

export interface ReplyStore<T = SentReply> {
  get(key: string): T | undefined;
  put(key: string, entry: T): void;
  /** Does work on a key while no other process that shares the folder does. */
  alone<R>(key: string, halt: Halt, work: () => Promise<R>): Promise<R>;
}

const fileFor = (folder: string, key: string): string => join(folder, key.slice(0, 2), `${key}.jsonl`);

function readEntry<T>(file: string, key: string): T | undefined {
  // Most are missing, and an error is dear to make.
  if (!existsSync(file)) return undefined;
  try {
    const [head = '', body = ''] = readFileSync(file, 'utf8').split('\n');
    const { version, key: owner, crc } = JSON.parse(head);
    return version === VERSION && owner === key && crc === crc32(body) ? JSON.parse(body) : undefined;
  } catch {
    // A damaged entry is a miss.
    return undefined;
  }
}

/**
 * One file for each reply, written by rename, so that any number of processes can share a folder. It reads from all
 * of `folders`, and writes to the first that takes the file.
 */
export function openReplyStore<T = SentReply>(
  folders: readonly [string, ...string[]],
  warn: (message: string) => void,
): ReplyStore<T> {
  let warned = false;
  return {
    async alone(key, halt, work) {
      const release = await claim(`${fileFor(folders[0], key)}.lock`, halt);
      return work().finally(release);
    },
    get(key) {
      // An entry in a later folder stands in for one that could not be replaced.
      for (const folder of folders.toReversed()) {
        const reply = readEntry<T>(fileFor(folder, key), key);
        if (reply) touch(fileFor(folder, key));
        if (reply) return reply;
      }
      return undefined;
    },
    put(key, reply) {
      const body = JSON.stringify(reply);
      const entry = `${JSON.stringify({ version: VERSION, key, crc: crc32(body) })}\n${body}\n`;
      for (const [place, folder] of folders.entries()) {
        try {
          writeAtomic(fileFor(folder, key), entry);
          const stale = folders.slice(place + 1).map((later) => fileFor(later, key));
          for (const file of stale.filter(existsSync)) rmSync(file, { force: true });
          return;
        } catch (error) {
          if (folder === folders.at(-1)) throw error;
          if (!warned)
            warn(
              `The cache cannot be written, so replies are kept in the run's folder. ${messageOf(error).replace(fileFor(folder, key), folder)}`,
            );
          warned = true;
        }
      }
    },
  };
}
