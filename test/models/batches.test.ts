import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { jsonLines } from '../../src/base/json.js';
import { askUntilRead } from '../../src/models/asking.js';
import { failureOf } from '../../src/models/exchange.js';
import { wire } from '../../src/models/providers/openai-wire.js';
import type { GatewayOptions } from '../../src/models/types.js';
import { usageOf } from '../../src/models/usage.js';
import { readLines, scratch } from '../support/omni.js';
import { always, ask, many, PROBE_COST, PROVIDERS, priceFile, rounds, setUp } from './harness.js';

const echo = ({ text }: { text: string }) => text.replace(/\.+$/, '');

describe.each(PROVIDERS)('%s batches', (provider) => {
  it('submits once, collects in a later sitting, matches by id, and pays half', async () => {
    const run = await setUp(echo, provider);
    const options = { wait: false, prices: priceFile() };
    const requests = [...many(3), ...many(1)];
    run.server.holdBatches = true;
    for (const batch of [true, true, false])
      expect((await rounds(run, requests, { ...options, batch })).state).toBe('waiting');
    expect(usageOf(run.log).simulator!.unsettled).toBeGreaterThan(1.5);
    run.server.holdBatches = false;
    expect(await rounds(run, requests, options)).toEqual({ state: 'done', texts: ['0', '1', '2', '0'] });
    expect(run.server.batches.map(({ items }) => items.length)).toEqual([3]);
    expect(usageOf(run.log).simulator).toMatchObject({
      requests: 4,
      probes: 1,
      cached: 0,
      cost: expect.closeTo(1.5015 + PROBE_COST),
    });
    expect(usageOf(run.log).simulator!.unsettled).toBeUndefined();
    expect(existsSync(join(run.folder, 'unsent'))).toBe(false);
  });

  it('keeps a result that holds a Unicode line separator', async () => {
    expect((await rounds(await setUp(() => 'a\u2028b', provider), many(1))).texts).toEqual(['a\u2028b']);
  });

  it('leaves failures open, and remembers a prompt that is too long', async () => {
    const faults = {
      1: { status: 500 },
      2: { text: '' },
      3: { status: 400, error: 'prompt is too long: 9 tokens > 8 maximum' },
    };
    const run = await setUp((seen) => faults[echo(seen) as '1'] ?? 'ok', provider);
    expect((await rounds(run, many(4))).texts).toEqual(['ok', 'ServerError', 'EmptyReply', 'PromptTooLong']);
    run.server.script = () => 'later';
    expect((await rounds(run, many(4))).texts).toEqual(['ok', 'later', 'later', 'PromptTooLong']);
    expect(run.server.batches.map(({ items }) => items.length)).toEqual([4, 2]);
  });

  it('finds a batch whose id was lost, among others', async () => {
    const run = await setUp(echo, provider);
    run.server.onBatch = ({ api }) => {
      // Other users of the account submit batches of the same size, one of them nearer in time.
      for (const gap of [-5, 400, 500]) {
        const items = [{ custom_id: 'theirs', body: { messages: [{ role: 'user', content: 'theirs' }] } }];
        const created = [...run.log.all<any>('batch').values()][0].at + (gap < 0 ? 0 : 60_000 + gap);
        run.server.batches.push({ id: `other${gap}`, api, created, items });
      }
      return 'reset';
    };
    expect((await rounds(run, many(1), { retries: 0 })).state).toMatch(/could not be submitted/);
    expect(await rounds(run, many(1))).toEqual({ state: 'done', texts: ['0'] });
    expect(run.server.batches).toHaveLength(4);
  });
});

it('splits at the API’s limits of count and size', async () => {
  const limits = wire.batchLimits;
  onTestFinished(() => void Object.assign(wire, { batchLimits: limits }));
  wire.batchLimits = { requests: 3, bytes: 10_000 };
  const run = await setUp();
  await rounds(run, [...[...'abcd'].map((text) => ask(text)), ...many(4)]);
  expect(run.server.batches.map(({ items }) => items.length)).toEqual([3, 3, 2]);
});

it('goes again under the cap that the server takes, and within the account’s queue', async () => {
  const run = await setUp();
  always(run.server, ({ body }) => (body.max_tokens > 50 ? { status: 400, error: 'At most 50.' } : 'ok'));
  run.server.onBatch = (batch) => {
    const message = 'Enqueued token limit reached for m. Limit: 2,500 enqueued tokens.';
    if (batch.items.length > 2) batch.failure = { code: 'token_limit_exceeded', message };
  };
  expect(await rounds(run, many(4, { maxTokens: 99 }))).toEqual({ state: 'done', texts: ['ok', 'ok', 'ok', 'ok'] });
  expect(run.server.batches.map(({ items }) => items.length)).toEqual([4, 2, 2, 2, 2]);

  // The limit is a guess, and a day later it may have been raised.
  run.server.onBatch = undefined;
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.restoreAllMocks());
  await rounds(run, many(4));
  expect(run.server.batches.at(-1)!.items).toHaveLength(4);
});

it('waits for a queue that others have filled, and tries again', async () => {
  const run = await setUp(() => 'ok');
  run.server.onBatch = (batch) => {
    const message = 'Enqueued token limit reached for m. Limit: 900,000 enqueued tokens.';
    if (batch.created - run.server.batches[0]!.created < 1500)
      batch.failure = { code: 'token_limit_exceeded', message };
  };
  expect(await rounds(run, many(2))).toEqual({ state: 'done', texts: ['ok', 'ok'] });
  expect(run.server.batches).toHaveLength(2);
});

it.each(PROVIDERS)('asks again what %s no longer has the results of, and still counts its cost', async (provider) => {
  const run = await setUp(echo, provider);
  await rounds(run, many(2), { wait: false, prices: priceFile() });
  run.server.batches[0]!.isExpired = true;
  expect(await rounds(run, many(2), { batch: false, prices: priceFile() })).toEqual({
    state: 'done',
    texts: ['0', '1'],
  });
  expect(usageOf(run.log).simulator!.unsettled).toBeGreaterThan(1);
});

it('gives up a batch that the provider does not know only after a chance to change the key', async () => {
  const run = await setUp(echo);
  await rounds(run, many(1), { wait: false });
  run.server.batches.pop();
  expect((await rounds(run, many(1), { batch: false })).state).toMatch(/the key that submitted it/);
  expect(await rounds(run, many(1), { batch: false })).toEqual({ state: 'done', texts: ['0'] });
});

it('draws a reply that cannot be read three times in a sitting, however many rounds follow', async () => {
  const run = await setUp();
  const { gateway, send } = await run.sit({ batch: true });
  const [model, unreadable] = [{ send }, { read: () => undefined, fault: 'Unreadable.', log: run.log }];
  for (let round = 0; round < 6; round++) {
    await askUntilRead(model, ask('a'), unreadable).catch(() => {});
    await gateway.flush();
  }
  expect(run.server.requests).toHaveLength(3);
});

it('names the cause when a whole batch fails', async () => {
  const run = await setUp();
  run.server.onBatch = (batch) => Object.assign(batch, { failure: { code: 'invalid', message: 'No such model.' } });
  const { send, gateway } = await run.sit({ batch: true });
  await send(ask('a')).catch(() => {});
  expect(await gateway.flush()).toBe('again');
  await expect(send(ask('a'))).rejects.toThrow(/batch_0.*No such model/);
});

it('submits only what fits the spending limit', async () => {
  const run = await setUp();
  expect((await rounds(run, many(20), { maxCost: 4, prices: priceFile() })).state).toMatch(/spending limit of \$4/);
  expect(run.server.requests).toHaveLength(7);
});

describe('offline inference', () => {
  const result = (line: any, content: string) => ({
    custom_id: line.custom_id,
    response: {
      status_code: 200,
      body: { choices: [{ message: { content } }], usage: { prompt_tokens: 9, completion_tokens: 1 } },
    },
    error: null,
  });

  it('writes requests with no key, reads results back, and writes again those that failed', async () => {
    const run = await setUp();
    const [requestsOut, results] = ['requests', 'results'].map((name) => join(scratch(), `${name}.jsonl`));
    const sit = (options: Partial<GatewayOptions>) =>
      rounds(run, many(3), { batch: false, ...options }, { baseUrl: undefined });
    expect((await sit({ requestsOut })).state).toBe('waiting');
    const lines = readLines(requestsOut!);
    expect(lines[0]).toMatchObject({
      method: 'POST',
      url: '/v1/chat/completions',
      body: { model: 'm', max_tokens: 10 },
    });
    const failed = {
      custom_id: lines[1].custom_id,
      response: { status_code: 500 },
      error: { message: 'Out of memory' },
    };
    writeFileSync(
      results!,
      jsonLines([{ ...lines[2], response: result(lines[2], 'two').response.body }, failed, result(lines[0], 'zero')]),
    );

    expect(await sit({ resultsIn: [results!] })).toEqual({ state: 'done', texts: ['zero', 'ServerError', 'two'] });
    expect((await sit({})).texts).toEqual(['zero', 'Failure', 'two']);
    await sit({ resultsIn: [results!], requestsOut });
    expect(readLines(requestsOut!)).toEqual([lines[1]]);
    expect(usageOf(run.log).simulator).toMatchObject({ requests: 2, input: 18, cost: null });
    expect(existsSync(join(run.cache, 'replies'))).toBe(false);
    expect(() => run.open({ resultsIn: [requestsOut!] })).toThrow(/line 1.*not a result/);
  });

  it('writes again a request whose result was of no use, or was refused like all the others', async () => {
    const run = await setUp();
    const [requestsOut, file] = ['requests', 'results'].map((name) => join(scratch(), `${name}.jsonl`)) as [
      string,
      string,
    ];
    const options = { batch: false, requestsOut, resultsIn: [file] };
    const requests = many(2, { logprobs: true });
    await rounds(run, requests, { batch: false, requestsOut });
    const lines = readLines(requestsOut);
    const refused = { response: { status_code: 400 }, error: { message: 'No.', param: 'logprobs' } };
    writeFileSync(file, jsonLines(lines.map(({ custom_id }) => ({ custom_id, ...refused }))));
    await rounds(run, requests, options);
    expect(readLines(requestsOut).map(({ body }) => body.logprobs)).toEqual([undefined, undefined]);

    writeFileSync(file, jsonLines(lines.map((line) => result(line, 'Hm'))));
    failureOf(await (await run.sit(options)).send(requests[0]!), 'Vague.');
    expect((await rounds(run, requests, options)).texts).toEqual(['Deferred', 'Hm']);
  });

  it.for([[['other']], [[]]])('says when no result is of this run: %j', async ([ids = []]) => {
    const run = await setUp();
    const file = join(scratch(), 'results.jsonl');
    writeFileSync(file, jsonLines(ids.map((custom_id) => result({ custom_id }, 'Yes'))));
    expect((await rounds(run, many(1), { batch: false, resultsIn: [file] })).texts).toEqual(['Failure']);
    expect([...run.warnings]).toEqual([expect.stringContaining('answers an open request')]);
    expect(run.server.requests).toEqual([]);
  });
});
