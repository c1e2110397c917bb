import { Deferred, messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import type { Call, Send, Sent, SentReply } from '../call.js';
import { linkReply } from '../exchange.js';
import { withoutKey } from '../providers/faults.js';
import type { Route } from '../routes.js';
import type { Exchange } from '../types.js';

/**
 * Hands the job each request with what came of it, and gives the reply without its raw parts. A request that was never
 * tried is no exchange.
 */
export function keeping<C extends Call, R extends Partial<SentReply> & { sent: Sent }>(
  next: Send<C, R>,
  { role, address, tries, options }: Route,
  bodyOf: (call: C, sent: Sent) => JsonObject,
): Send<C, Omit<R, 'sent' | 'response' | 'by' | 'doubt'>> {
  const asked = (
    call: C,
    sent: Sent,
    body = bodyOf(call, sent),
  ): Pick<Exchange, 'role' | 'model' | 'key' | 'request'> => ({
    role,
    model: address.model,
    key: call.key,
    request: body,
  });

  return async (call) => {
    const {
      sent,
      response,
      by: _by,
      doubt: _doubt,
      ...reply
    } = await next(call).catch((error: unknown) => {
      const { failed, sent } = tries.take(call.key);
      const why = error instanceof Deferred ? failed.at(-1)?.error : messageOf(error);
      if (sent) options.keep?.({ ...asked(call, sent), failedTries: failed, error: why });
      throw error;
    });
    const { failed, seconds, body } = tries.take(call.key);
    if (!options.keep) return reply;
    const { text, reasoning, toolCalls, usage, cached } = reply;
    const given = withoutKey({ text, reasoning, toolCalls, usage, cached }, address);
    const exchange: Exchange = { ...asked(call, sent, body), response, ...given, seconds, failedTries: failed };
    linkReply(reply, exchange);
    options.keep(exchange);
    return reply;
  };
}
