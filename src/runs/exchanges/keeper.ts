import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { hashOf } from '../../base/hash.js';
import { holdsSecret, withoutSecrets } from '../../base/secrets.js';
import { bytesOf } from '../../models/body-bytes.js';
import type { Exchange } from '../../models/types.js';
import { type IndexEntry, indexOf, type KeptExchange, partsOf } from './format.js';
import { openPart, type PartWriter } from './part-writer.js';

/** The case that some work serves. `repeat` counts from 0, and is left out of work that serves every repeat. */
export interface CaseMark {
  target: string;
  repeat?: number | undefined;
  /** Its replies are read in another process, so their exchanges are stored only when the work ends. */
  isHeld?: boolean;
}

/** Stores a job's exchanges, each with the case whose work asked for it. It never throws. */
export interface Keeper {
  keep?(exchange: Exchange): void;
  about<T>(mark: CaseMark, work: () => T | Promise<T>): Promise<T>;
  /** The case that the caller is working on. */
  mark(): CaseMark | undefined;
  close(): Promise<void>;
}

export const KEEPS_NONE: Keeper = { about: async (_, work) => work(), mark: () => undefined, close: async () => {} };

type Scope = CaseMark & { stored?: Promise<void>; held?: (() => void)[] };
type Stamp = Pick<KeptExchange, 'target' | 'repeat' | 'time'>;

function idOf({ role, key, error, failedTries }: Exchange, { target, repeat }: Stamp): string {
  // A resume reads a user's summaries again, for whichever of their targets is the first still open.
  const owner = role === 'summarizer' ? [] : [target, repeat];
  return hashOf([role, key, owner, error === undefined ? [] : failedTries]).slice(0, 12);
}

const LINE_END = Buffer.from('}\n');

function linesOf(exchanges: readonly KeptExchange[]): Buffer {
  const lines = Buffer.concat(
    exchanges.flatMap(({ request, ...rest }) => [
      Buffer.from(`${JSON.stringify(rest).slice(0, -1)},"request":`),
      bytesOf(request),
      LINE_END,
    ]),
  );
  if (!holdsSecret(lines)) return lines;
  // String by string, since a secret may look like a number or hold a piece of JSON.
  const hide = (_: string, value: unknown): unknown => (typeof value === 'string' ? withoutSecrets(value) : value);
  return Buffer.from(exchanges.map((exchange) => `${JSON.stringify(exchange, hide)}\n`).join(''));
}

export function openKeeper(folder: string, notice: (message: string) => void): Keeper {
  const scopes = new AsyncLocalStorage<Scope>();
  const due: { exchange: Exchange; stamp: Stamp }[] = [];
  let stored = Promise.resolve();
  let ids: Set<string> | undefined;
  let part: PartWriter | undefined;
  let isBroken = false;

  async function storeDue(): Promise<void> {
    // Lets a reply's reader say why it could not be read, and lets replies that came together be stored together.
    await nextTurn();
    ids ??= new Set(partsOf(folder).flatMap((path) => indexOf(path)?.map(([id]) => id) ?? []));
    const index: IndexEntry[] = [];
    const kept: KeptExchange[] = [];
    for (const { exchange, stamp } of due.splice(0)) {
      const id = idOf(exchange, stamp);
      // Work that runs again meets its replies again. Only one that was waited for is sure to be new.
      if (ids.has(id) && exchange.seconds === undefined) continue;
      ids.add(id);
      index.push([id, stamp.target ?? null]);
      kept.push({ ...stamp, ...exchange });
    }
    if (kept.length === 0) return;
    part ??= openPart(folder);
    await part.append(linesOf(kept), index);
    if (part.isFull()) await endPart();
  }

  async function endPart(): Promise<void> {
    await part?.end();
    part = undefined;
  }

  function inTurn(step: () => Promise<void>): void {
    stored = stored
      .then(() => (isBroken ? undefined : step()))
      .catch((error: unknown) => {
        isBroken = true;
        notice(`The run goes on without keeping its exchanges, since they could not be written: ${messageOf(error)}`);
      });
  }

  return {
    keep(exchange) {
      if (isBroken) return;
      const scope = scopes.getStore();
      const repeat = scope?.repeat === undefined ? undefined : scope.repeat + 1;
      const stamp = { target: scope?.target, repeat, time: new Date().toISOString() };
      const store = (): void => {
        if (due.push({ exchange, stamp }) === 1) inTurn(storeDue);
        if (scope) scope.stored = stored;
      };
      if (scope?.held) scope.held.push(store);
      else store();
    },
    async about({ target, repeat, isHeld }, work) {
      const scope: Scope = { target, repeat, held: isHeld ? [] : undefined };
      try {
        return await scopes.run(scope, work);
      } finally {
        for (const store of scope.held ?? []) store();
        await scope.stored;
      }
    },
    mark: () => scopes.getStore(),
    async close() {
      inTurn(endPart);
      await stored;
      // While it is on, it slows every promise in the process.
      scopes.disable();
    },
  };
}
