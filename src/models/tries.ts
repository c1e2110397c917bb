import { remembered } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { Sent } from './call.js';
import { BadReply, responseBehind } from './errors.js';
import type { FailedTry } from './types.js';

interface Tried {
  failed: FailedTry[];
  /** How the last failed try went out. */
  sent?: Sent;
  /** How long the live try that succeeded took. */
  seconds?: number;
  /** What it sent. */
  body?: JsonObject;
}

/** The tries of each open request, by its key, since a batch's results come when no call is waiting for them. */
export interface Tries {
  /** Makes one live try, and notes how it went. */
  make<T>(key: string, sent: Sent, attempt: () => Promise<T>, body?: JsonObject): Promise<T>;
  fail(key: string, sent: Sent, error: unknown, origin: Pick<FailedTry, 'time' | 'batch'>): void;
  take(key: string): Tried;
}

export function openTries(): Tries {
  const open = new Map<string, Tried>();
  const triesOf = (key: string): Tried => remembered(open, key, () => ({ failed: [] }));

  const fail: Tries['fail'] = (key, sent, error, origin) => {
    const usage = error instanceof BadReply && error.usage.input ? error.usage : undefined;
    const tried = triesOf(key);
    tried.sent = sent;
    tried.failed.push({
      error: messageOf(error),
      ...responseBehind(error),
      usage,
      parameters: sent.parameters,
      ...origin,
    });
  };

  return {
    fail,
    async make(key, sent, attempt, body) {
      const start = Date.now();
      try {
        const result = await attempt();
        Object.assign(triesOf(key), { seconds: (Date.now() - start) / 1000, body });
        return result;
      } catch (error) {
        fail(key, sent, error, { time: new Date(start).toISOString() });
        throw error;
      }
    },
    take(key) {
      const tried = triesOf(key);
      open.delete(key);
      return tried;
    },
  };
}
