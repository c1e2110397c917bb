import { sumBy } from '../../base/collections.js';
import { hashOf } from '../../base/hash.js';
import type { Account } from '../money/account.js';
import type { GatewayOptions } from '../types.js';
import type { Item } from './embedder.js';

/** The log's type of record for the texts whose vectors a run has used, as the starts of their digests. */
const EMBEDDED = 'embedded';
const MARK_BYTES = 6;

/**
 * Notes the texts whose vectors a run uses. Those that another run paid for are charged as cached, once over all
 * sittings and at our own count of tokens, so that the run does not look free.
 */
export function borrowing(
  account: Account,
  { log, countTokens }: GatewayOptions,
): (items: readonly Item[], isKept: boolean) => void {
  const used = new Set([...log.all<string>(EMBEDDED).values()].flatMap((marks) => marks.split(' ')));
  const markOf = ({ digest }: Item): string => digest.toString('base64', 0, MARK_BYTES);
  return (items, isKept) => {
    const fresh = items.filter((item) => used.size < used.add(markOf(item)).size);
    if (fresh.length === 0) return;
    const marks = fresh.map(markOf).join(' ');
    const key = hashOf(marks).slice(0, 32);
    log.put(EMBEDDED, key, marks);
    if (isKept) account.borrow(key, { input: sumBy(fresh, ({ text }) => countTokens(text)), output: 0 });
  };
}
