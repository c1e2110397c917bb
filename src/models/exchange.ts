import { Failure } from '../base/errors.js';
import { oneLine, shorten } from '../base/strings.js';
import type { Exchange, Reply } from './types.js';

const exchanges = new WeakMap<object, Pick<Exchange, 'unread'>>();

export function linkReply(reply: object, exchange: Pick<Exchange, 'unread'>): void {
  exchanges.set(reply, exchange);
}

/** Notes why a reply could not be read. Call it as the reply comes: its exchange is stored on the event loop's next turn. */
export function unread(reply: Reply, why: string): void {
  const exchange = exchanges.get(reply);
  if (exchange) exchange.unread = why;
}

/** A whole reply came, and was of no use. */
export class Unreadable extends Failure {}

interface Listener {
  /** Hears whether a reply was of use. Gives true if its request is to be asked again on a resume. */
  hear(wasRead: boolean): boolean;
  /** What `hear` would give for a reply of no use. */
  staysOpen(): boolean;
}
const listeners = new WeakMap<object, Listener>();

export function onReading(reply: object, listener: Listener): void {
  listeners.set(reply, listener);
}

export function staysOpenIfUnread(reply: Reply): boolean {
  return listeners.get(reply)?.staysOpen() ?? true;
}

/** Notes how a reply was read: `why` says what it lacked. Gives the failure of work that must stay open for that. */
export function failureOf(reply: Reply, why: string | undefined): Failure | undefined {
  if (why !== undefined) unread(reply, why);
  const staysOpen = listeners.get(reply)?.hear(why === undefined) ?? why !== undefined;
  return staysOpen
    ? new Unreadable(`The reply "${shorten(oneLine(reply.text), 80)}" could not be read. ${why}`)
    : undefined;
}

/** What `read` makes of a reply's text. If that is nothing the work fails, or gets null once asking again is of no use. */
export function readOrFail<T>(reply: Reply, read: (text: string) => T | undefined, why: string): T | null {
  const result = read(reply.text);
  const failure = failureOf(reply, result === undefined ? why : undefined);
  if (failure) throw failure;
  return result ?? null;
}

/** What `read` makes of a reply's text. If that is nothing, `why` is noted. */
export function readText<T>(reply: Reply, read: (text: string) => T, why: string): T {
  const result = read(reply.text);
  if (result === undefined) unread(reply, why);
  return result;
}
