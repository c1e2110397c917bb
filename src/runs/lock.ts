import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, InputError } from '../base/errors.js';
import { writeAtomic } from '../base/files.js';

const CLAIM = /^\.lock-[0-9a-f]+$/;
export const HEARTBEAT_MS = 10_000;
/** A process on another machine cannot be asked whether it lives, so its claim lapses when left untouched. */
const LAPSE_MS = 60_000;
const TRIES = 4;

export interface Holder {
  pid: number;
  host: string;
  /** Tells the process from a later one with its id. */
  started?: string;
}

export const thisProcess = (): Holder => ({ pid: process.pid, host: hostname(), started: startOf(process.pid) });

/**
 * Takes a folder for this process, and returns how to let it go. Each process writes a claim of its own and then looks
 * for others, so clearing a dead one's claim can never remove a live one's.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const claim = join(folder, `.lock-${randomBytes(8).toString('hex')}`);
  for (let attempt = 1; ; attempt++) {
    writeAtomic(claim, JSON.stringify(thisProcess()));
    const rival = liveRival(folder, claim);
    if (!rival) break;
    rmSync(claim, { force: true });
    if (attempt === TRIES) {
      throw new InputError(
        `${folder} is in use by process ${rival.pid} on ${rival.host}. Wait for it to end, or choose another --out.`,
      );
    }
    // Two that start together each see the other, and one must go first.
    await sleep(10 + Math.random() * 80);
  }
  const heartbeat = setInterval(() => {
    if (existsSync(claim)) utimesSync(claim, new Date(), new Date());
  }, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    rmSync(claim, { force: true });
  };
}

/** Whether a live process holds the folder. It changes nothing. */
export function isLocked(folder: string): boolean {
  return readdirSync(folder).some((name) => CLAIM.test(name) && holderOf(join(folder, name)) !== undefined);
}

function liveRival(folder: string, own: string): Holder | undefined {
  for (const name of readdirSync(folder).filter((entry) => CLAIM.test(entry))) {
    const claim = join(folder, name);
    if (claim === own) continue;
    const holder = holderOf(claim);
    if (holder) return holder;
    rmSync(claim, { force: true });
  }
  return undefined;
}

/** What a claim says, if the process that wrote it still lives. */
export function holderOf<Claim extends Holder>(claim: string): Claim | undefined {
  try {
    const holder = JSON.parse(readFileSync(claim, 'utf8')) as Claim;
    const lives = holder.host === hostname() ? isRunning(holder) : Date.now() - statSync(claim).mtimeMs < LAPSE_MS;
    return lives ? holder : undefined;
  } catch {
    return undefined;
  }
}

function isRunning({ pid, started }: Holder): boolean {
  if (started !== undefined) return startOf(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** When a live process began, on systems that tell. One that was killed and not yet reaped is not live. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
