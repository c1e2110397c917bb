// One spending limit for the runs in one folder, whether they go in turn or at once, on one machine or on many.
//
// A run at work keeps a claim in its own folder, and any other run counts for what its journal says. To claim more, a run
// writes its claim first and reads the others' after. So of two that want the same room, at least one sees the other.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { sumBy } from '../base/collections.js';
import { codeOf } from '../base/errors.js';
import { writeAtomic } from '../base/files.js';
import { CRUMB, noUse, type Others, type Use } from '../models/money/limit.js';
import { HEADER_FILE, JOURNAL_FILE } from './folder.js';
import { readJournal } from './journal.js';
import { HEARTBEAT_MS, type Holder, holderOf, thisProcess } from './lock.js';
import { committedIn } from './usage.js';

const CLAIM_FILE = '.claim.json';
/** A claim takes this share of what is left beyond its need, so that few requests must wait for the disk. */
const AHEAD = 0.01;
/** Other machines take a claim to have lapsed after a minute, so a process that was suspended must claim again. */
const GOOD_FOR_MS = 30_000;
/** Many requests wait at a limit, and one look serves them all. */
const REFUSAL_MS = 50;

/** Gives the use of all the other runs beside a folder. A journal is read again only when it has changed. */
function neighboursOf(own: string): () => Use {
  const journals = new Map<string, { size: number; mtimeMs: number; total: number }>();

  function useOf(folder: string): Use {
    // A listing makes a network file system look again.
    const names = readdirSync(folder);
    const claim = names.includes(CLAIM_FILE) ? holderOf<Holder & Use>(join(folder, CLAIM_FILE)) : undefined;
    if (claim) return claim;
    const path = join(folder, JOURNAL_FILE);
    const now = names.includes(HEADER_FILE) ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!now) return noUse();
    const before = journals.get(path);
    const isSame = before?.size === now.size && before.mtimeMs === now.mtimeMs;
    const total = isSame ? before.total : committedIn(readJournal(path));
    journals.set(path, { size: now.size, mtimeMs: now.mtimeMs, total });
    return { ...noUse(), total };
  }

  return () => {
    const uses = readdirSync(dirname(own))
      .filter((name) => name !== basename(own))
      .flatMap((name) => unlessNoFolder(() => useOf(join(dirname(own), name))) ?? []);
    return {
      total: sumBy(uses, ({ total }) => total),
      flying: {
        models: sumBy(uses, ({ flying }) => flying.models),
        plugin: sumBy(uses, ({ flying }) => flying.plugin),
      },
    };
  };
}

function unlessNoFolder<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** For the process that holds the folder's lock. Close it once all that the run spent is in its journal. */
export function shareLimit(folder: string, dollars: number): Others & { close(): void } {
  const file = join(folder, CLAIM_FILE);
  const holder = thisProcess();
  const look = neighboursOf(resolve(folder));
  let theirs = noUse();
  let claimed: { total: number; at: number; own: Use } | undefined;
  /** The part of the claim for which the others were seen to leave room. */
  let granted = 0;
  let refusedAt = 0;

  const isGood = (): boolean => Date.now() - (claimed?.at ?? 0) < GOOD_FOR_MS;

  function write(own: Use, beyond = 0): void {
    const total = own.total + beyond;
    const flying = { ...own.flying, models: own.flying.models + beyond };
    writeAtomic(file, JSON.stringify({ ...holder, total, flying }));
    granted = isGood() ? Math.min(granted, total) : 0;
    claimed = { total, at: Date.now(), own };
  }

  // It also gives back what was claimed ahead, in case the run is idle.
  const heartbeat = setInterval(() => {
    try {
      if (claimed) write(claimed.own);
    } catch {
      // The claim runs out, and the next one reports the fault.
    }
  }, HEARTBEAT_MS).unref();

  return {
    use: () => theirs,
    tell(own) {
      if (claimed && own.total > claimed.total + CRUMB) write(own);
    },
    claim(own, amount) {
      if (own.total + amount <= granted && isGood()) return true;
      const spare = (): number => dollars + CRUMB - theirs.total - own.total - amount;
      if (spare() < 0 && Date.now() - refusedAt < REFUSAL_MS) return false;
      const ahead = AHEAD * Math.max(0, spare());
      write(own, amount + ahead);
      theirs = look();
      const fits = spare() >= 0;
      const kept = spare() >= ahead ? amount + ahead : fits ? amount : 0;
      if (kept < amount + ahead) write(own, kept);
      if (fits) granted = own.total + kept;
      else refusedAt = Date.now();
      return fits;
    },
    close() {
      clearInterval(heartbeat);
      claimed = undefined;
      rmSync(file, { force: true });
    },
  };
}
