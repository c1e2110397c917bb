import { remembered } from '../../base/collections.js';
import { hashOf } from '../../base/hash.js';
import type { ChatCall, Send, SentReply } from '../call.js';
import { departuresOf, warningFor } from '../shaping/form.js';
import type { GatewayOptions } from '../types.js';
import { SENT } from '../usage.js';

/** Records the parameters that replies were made with, and warns of what bears on the scores, cached or not. */
export function watching(
  next: Send,
  who: { role: string; model: string },
  { log, warn }: Pick<GatewayOptions, 'log' | 'warn'>,
): Send {
  const { role, model } = who;
  const ids = new Map<string, string>();

  function watch({ request }: ChatCall, { sent, logprobs }: SentReply): void {
    const id = remembered(ids, JSON.stringify(sent.parameters), () => hashOf([role, sent.parameters]).slice(0, 16));
    if (!log.get(SENT, id)) log.put(SENT, id, { role, parameters: sent.parameters });
    for (const words of departuresOf(request, sent.changes).map(warningFor)) if (words) warn(`${model} ${words}.`);
    if (request.logprobs && !logprobs)
      warn(`${model} gives no log probabilities, so an answer with no stated chance is a hard one.`);
  }

  return async (call) => {
    const reply = await next(call);
    watch(call, reply);
    return reply;
  };
}
