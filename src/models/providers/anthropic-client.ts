import { readFile } from 'node:fs/promises';
import Anthropic from '@anthropic-ai/sdk';
import { sumBy } from '../../base/collections.js';
import { BULK_TIMEOUT_MS } from '../limits.js';
import type { BatchResult, Client, Connection } from './types.js';

/** A batch names an error by its type alone. */
const STATUS_OF: Readonly<Record<string, number>> = {
  invalid_request_error: 400,
  billing_error: 402,
  rate_limit_error: 429,
};

export function connect({ address, key, timeoutMs, signal, fetch, bulkFetch }: Connection): Client {
  const live = new Anthropic({
    baseURL: address.baseUrl,
    // Given no key the SDK would look for other credentials, so it gets a stand-in and is told to send none.
    apiKey: key ?? 'none',
    defaultHeaders: key ? {} : { authorization: null, 'x-api-key': null },
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
    timeout: timeoutMs,
    fetch,
  });
  const { batches } = live.withOptions({ fetch: bulkFetch, timeout: BULK_TIMEOUT_MS }).messages;

  async function* results(id: string): AsyncIterable<BatchResult> {
    for await (const { custom_id: key, result } of await batches.results(id, {}, { signal })) {
      if (result.type === 'succeeded') yield { key, status: 200, body: result.message };
      else if (result.type === 'errored')
        yield { key, status: STATUS_OF[result.error.error?.type] ?? 500, body: result.error };
      else yield { key, status: 500, body: `The batch was ${result.type} before this request ran.` };
    }
  }

  return {
    // `messages.create` would print to the console for each request to an older model.
    chat: (body) => live.post('/v1/messages', { body, signal }),
    async submit(path) {
      const requests = (await readFile(path, 'utf8'))
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      return (await batches.create({ requests }, { signal })).id;
    },
    async *list() {
      for await (const { id, created_at, request_counts } of live.messages.batches.list({ limit: 100 }, { signal })) {
        const size = sumBy(Object.values(request_counts), Number);
        yield { id, created: Date.parse(created_at), mark: { size } };
      }
    },
    async look(id) {
      const { processing_status, request_counts: counts } = await live.messages.batches.retrieve(id, {}, { signal });
      return {
        ended: processing_status === 'ended',
        done: counts.succeeded + counts.errored,
        results: () => results(id),
      };
    },
  };
}
