import { openAsBlob } from 'node:fs';
import { createRequire } from 'node:module';
import type { JsonObject } from '../../base/json.js';
import { posted } from '../body-bytes.js';
import { BULK_TIMEOUT_MS, LISTING_TIMEOUT_MS } from '../limits.js';
import { pathFor, resultLine } from './openai-wire.js';
import { resultsIn } from './result-lines.js';
import type { BatchResult, Client, Connection } from './types.js';

// Its hundred and fifty files load faster as CommonJS.
const { OpenAI } = createRequire(import.meta.url)('openai/client') as typeof import('openai/client');

export function connect({ address, key, timeoutMs, signal, fetch, bulkFetch }: Connection): Client {
  const live = new OpenAI({
    baseURL: address.baseUrl,
    // The SDK will not start without a key, so it gets a stand-in and is told to send none.
    apiKey: key ?? 'none',
    defaultHeaders: key ? {} : { authorization: null },
    adminAPIKey: null,
    maxRetries: 0,
    logLevel: 'off',
    timeout: timeoutMs,
    fetch,
  });
  const bulk = live.withOptions({ fetch: bulkFetch, timeout: BULK_TIMEOUT_MS });

  const open = new Set<AbortController>();
  signal.addEventListener('abort', () => {
    for (const call of open) call.abort();
  });

  /** The SDK never takes its listener off a signal, so each call gets one of its own. */
  async function post(path: string, body: JsonObject): Promise<unknown> {
    const own = new AbortController();
    open.add(own);
    return live.post(path, { ...posted(body), signal: own.signal }).finally(() => open.delete(own));
  }

  async function* results(files: readonly (string | null | undefined)[]): AsyncIterable<BatchResult> {
    for (const file of files) if (file) yield* resultsIn(await bulk.files.content(file, { signal }), resultLine);
  }

  return {
    chat: (body) => post(pathFor(body), body),
    models: () => live.get('/models', { signal, timeout: LISTING_TIMEOUT_MS }),
    embed: (body) => post('/embeddings', body),
    async submit(path, tag, parameters) {
      const file = new File([await openAsBlob(path)], `${tag}.jsonl`);
      const { id: input_file_id } = await bulk.files.create({ file, purpose: 'batch' }, { signal });
      const batch = await live.batches.create(
        {
          input_file_id,
          endpoint: `/v1${pathFor(parameters)}`,
          completion_window: '24h',
          metadata: { omni_eval: tag },
        },
        { signal },
      );
      return batch.id;
    },
    async *list() {
      for await (const { id, created_at, metadata } of live.batches.list({ limit: 100 }, { signal })) {
        yield { id, created: created_at * 1000, mark: { tag: metadata?.omni_eval } };
      }
    },
    async look(id) {
      const batch = await live.batches.retrieve(id, { signal });
      const { completed = 0, failed = 0 } = batch.request_counts ?? {};
      return {
        ended: ['completed', 'failed', 'expired', 'cancelled'].includes(batch.status),
        done: completed + failed,
        failure: batch.status === 'completed' ? undefined : (batch.errors?.data?.[0]?.message ?? batch.status),
        queueIsFull: batch.errors?.data?.some(({ code }) => code === 'token_limit_exceeded'),
        results: () => results([batch.output_file_id, batch.error_file_id]),
      };
    },
  };
}
