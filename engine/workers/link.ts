// What a run's process and its workers say to each other. Only the run's process writes, sends or spends.

import type { ChildProcess } from 'node:child_process';
import { type BirpcReturn, createBirpc } from 'birpc';
import { Deferred, Failure, InputError, OmniError, Stop } from '../../src/base/errors.js';
import { PromptTooLong } from '../../src/models/errors.js';
import type { Endpoint, ModelOptions, Reply, Request } from '../../src/models/types.js';
import type { CaseMark } from '../../src/runs/exchanges/keeper.js';
import type { Job } from '../../src/runs/job.js';
import type { Due } from '../steps.js';
import type { Output, Types } from '../types.js';

export type Entry = readonly [type: string, key: string, value: unknown];

export interface Briefing extends Pick<Job, 'folder' | 'dryRun' | 'concurrency'> {
  kind: string;
  setup: unknown;
  limit: ReturnType<Job['limit']>;
  records: readonly Entry[];
}

export interface WorkerSide {
  open(briefing: Briefing): Promise<void>;
  /** `records` are the journal's for these cases. */
  ask(due: readonly Due<Types>[], records: readonly Entry[]): Promise<void>;
  stop(error: unknown): void;
  close(): Promise<void>;
}

export type ModelName = readonly [role: string, endpoint: Endpoint, options: ModelOptions | undefined];

/** What a worker made of a reply. */
export interface Reading {
  wasRead?: boolean;
  unread?: string;
}

export interface RunSide {
  /** Records for the journal, and how many more cases are done. */
  report(records: readonly Entry[], done: number): Promise<void>;
  tell(how: 'warn' | 'note' | 'notice', message: string): void;
  failed(message: string, key: string | undefined): Promise<void>;
  stop(error: unknown): void;
  openModel(model: ModelName): Promise<void>;
  send(
    model: ModelName,
    request: Request,
    mark: CaseMark | undefined,
  ): Promise<{ ticket: number; reply: Reply; staysOpen: boolean }>;
  /** Ends once the exchange is stored. */
  read(ticket: number, reading: Reading): Promise<void>;
  openEmbedder(endpoint: Endpoint): Promise<void>;
  embed(endpoint: Endpoint, texts: readonly string[], mark: CaseMark | undefined): Promise<Float32Array[]>;
  reserve(): Promise<number>;
  release(ticket: number): void;
  count(output: Output, earlier: Output | undefined): void;
}

/** The most particular come first. Work goes on, waits or stops by an error's class. */
const ERRORS = [PromptTooLong, Failure, Stop, InputError, OmniError, Deferred, Error];

export function sentError(error: unknown): object {
  const own = error instanceof Error ? error : new Error(String(error));
  const fields = Object.entries(own).filter(([, value]) => typeof value !== 'object' && typeof value !== 'function');
  return {
    ...Object.fromEntries(fields),
    place: ERRORS.findIndex((kind) => own instanceof kind),
    message: own.message,
    stack: own.stack,
  };
}

export function receivedError(sent: unknown): Error {
  const { place, ...fields } = sent as { place: number };
  return Object.assign(new (ERRORS[place] ?? Error)(''), fields);
}

type Port = Pick<ChildProcess, 'connected'> &
  Pick<NodeJS.EventEmitter, 'on'> & { send?(message: object, then: () => void): unknown };

export function link<Far extends object, Near extends object>(port: Port, near: Near): BirpcReturn<Far, Near> {
  return createBirpc<Far, Near>(near, {
    timeout: -1,
    // The other side's end is heard of apart, so a message that it misses is no error.
    post: (message) => port.connected && port.send?.(message, () => {}),
    on: (listener) => port.on('message', listener),
    serialize: (message) => (message.e ? { ...message, e: sentError(message.e) } : message),
    deserialize: (message) => (message.e ? { ...message, e: receivedError(message.e) } : message),
  });
}
