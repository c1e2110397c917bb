import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { sumBy } from '../../base/collections.js';
import { posted } from '../body-bytes.js';
import { BadReply } from '../errors.js';
import { BULK_TIMEOUT_MS, LISTING_TIMEOUT_MS } from '../limits.js';
import { resultLine } from './anthropic-wire.js';
import { resultsIn } from './result-lines.js';
import type { BatchResult, Client, Connection } from './types.js';

// Its hundreds of files load faster as CommonJS.
const { Anthropic } = createRequire(import.meta.url)(
  '@anthropic-ai/sdk/client',
) as typeof import('@anthropic-ai/sdk/client');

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
  const bulk = live.withOptions({ fetch: bulkFetch, timeout: BULK_TIMEOUT_MS });

  /** The SDK's own reader has no limit on a line, and gives up on all that follows a broken one. */
  async function* results(url: string | null): AsyncIterable<BatchResult> {
    if (!url) throw new BadReply('The batch has ended, and its results have no address yet.');
    const response = await bulk.get(url, { headers: { accept: 'application/binary' }, signal }).asResponse();
    yield* resultsIn(response, resultLine);
  }

  return {
    // `messages.create` would print to the console for each request to an older model.
    chat: (body) => live.post('/v1/messages', { ...posted(body), signal }),
    models: () => live.get('/v1/models', { signal, timeout: LISTING_TIMEOUT_MS }),
    async submit(path) {
      const requests = (await readFile(path, 'utf8'))
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      return (await bulk.messages.batches.create({ requests }, { signal })).id;
    },
    async *list() {
      for await (const { id, created_at, request_counts } of live.messages.batches.list({ limit: 100 }, { signal })) {
        const size = sumBy(Object.values(request_counts), Number);
        yield { id, created: Date.parse(created_at), mark: { size } };
      }
    },
    async look(id) {
      const {
        processing_status,
        request_counts: counts,
        results_url,
        archived_at,
      } = await live.messages.batches.retrieve(id, {}, { signal });
      return {
        ended: processing_status === 'ended',
        done: counts.succeeded + counts.errored,
        isArchived: Boolean(archived_at),
        results: () => results(results_url),
      };
    },
  };
}
