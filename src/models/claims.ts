import { mkdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { codeOf } from '../base/errors.js';
import { touch } from '../base/files.js';
import type { Halt } from './halt.js';

const HOST = hostname();
const HEARTBEAT_MS = 10_000;
/** A process that is suspended, or on another machine, cannot be asked whether it is at work. */
const LAPSE_MS = 60_000;
const FIRST_POLL_MS = 20;
const LONGEST_POLL_MS = 500;

function isAbandoned(file: string): boolean {
  try {
    if (Date.now() - statSync(file).mtimeMs > LAPSE_MS) return true;
    const [pid, host] = readFileSync(file, 'utf8').split(' ');
    return host === HOST && !process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

function remove(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}

/** Waits until this process alone holds a file, and gives the way to let it go. */
export async function claim(file: string, halt: Halt): Promise<() => void> {
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(2 * pause, LONGEST_POLL_MS)) {
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${process.pid} ${HOST}`, { flag: 'wx' });
      break;
    } catch (error) {
      const isHeld = codeOf(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'open';
      // A cache that cannot be written gets none of our replies, so there is nothing to share.
      if (!isHeld) return () => {};
    }
    if (!isAbandoned(file)) await halt.pause(pause);
    else if (!remove(file)) return () => {};
  }
  const heartbeat = setInterval(touch, HEARTBEAT_MS, file).unref();
  return () => {
    clearInterval(heartbeat);
    remove(file);
  };
}
