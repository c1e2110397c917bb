import type { ChatCall, Send } from '../call.js';
import type { Channel } from '../channel.js';
import { ServerError } from '../errors.js';
import { isUnsent } from '../providers/faults.js';
import { readReply } from '../providers/index.js';
import { readingOf } from '../providers/reading.js';
import { adapting } from './adapting.js';
import { prefixesFirst } from './prefixes.js';
import { spending } from './spending.js';

/** Sends a request now. From the outside in: retries, adapting, prefixes, the server's limits, spending, the SDK. */
export function liveSender(channel: Channel): Send {
  const { address, wire, shaper, probes, cuts, link, account, limit, retry, tries, halt } = channel;
  const once = async (call: ChatCall): ReturnType<Send> => {
    // Built last of all, so that it is in the form that the server is by now known to take.
    const { body, sent } = shaper.build(call);
    const attempt = async (): ReturnType<Send> => {
      const response = await link
        .use((client) => client.chat(body))
        .catch((error: unknown) => {
          if (error instanceof ServerError && isUnsent(error)) probes.wasDown();
          throw error;
        });
      const reading = { ...readingOf(call.request), wholeEnding: shaper.form().wholeEnding };
      return { ...readReply(address, wire, response, reading), sent };
    };
    return tries.make(call.key, sent, attempt, body);
  };
  const adapted = adapting(prefixesFirst(limit(spending(once, account)), shaper.quirks.leastPrefix, halt), channel);
  return async (call) => {
    const reply = await retry(() => adapted(call), call.key);
    await probes.confirm(reply.response);
    return cuts.doubts(call.inputTokens, reply.usage, true) ? { ...reply, doubt: 'unchecked' } : reply;
  };
}
