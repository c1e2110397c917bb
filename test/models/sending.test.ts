import { describe, expect, it } from 'vitest';
import { addressOf } from '../../src/models/address.js';
import type { ServerError } from '../../src/models/errors.js';
import { errorFor } from '../../src/models/providers/faults.js';
import type { Request } from '../../src/models/types.js';
import { usageOf } from '../../src/models/usage.js';
import type { Scripted } from '../support/server.js';
import { ask, many, PROVIDERS, priceFile, setUp } from './harness.js';

const SOON = { 'retry-after-ms': '1' };

describe.each(PROVIDERS)('%s replies', (provider) => {
  it.each<[string, Scripted]>([
    ['null content', { text: null }],
    ['white space', { text: ' \n' }],
    ['an unclosed think', { text: '<think>No' }],
    ['an unclosed thought', { text: '<thought>No' }],
    ['an ending that is not known', { text: 'The engine is busy', ending: 'engine_overloaded' }],
    ['a cut reply', { text: 'No', cut: true }],
    ['an error as text', { text: 'Error: No healthy upstream' }],
    ['an error as JSON', { text: '{"error": {"message": "No capacity"}}' }],
  ])('asks three times after %s, pays for each, and keeps none', async (_, bad) => {
    const { sit, server, log } = await setUp(() => bad, provider);
    const { sendAll } = await sit();
    expect(await sendAll([ask('a')])).toEqual([bad.text?.trim() ? 'BadReply' : 'EmptyReply']);
    expect(usageOf(log).simulator).toMatchObject({ requests: 4, probes: 1 });
    server.script = () => 'Yes?</think>\nNo';
    expect(await sendAll([ask('a')])).toEqual(['No']);
  });

  it('gets through resets, error pages, empty bodies and errors with status 200', async () => {
    const faults: Scripted[] = [
      { reset: true },
      { status: 503, body: '<html>down</html>', headers: SOON },
      { status: 429, headers: SOON },
      { status: 529, headers: SOON },
      { body: { choices: [] } },
      { body: '<html>Sign in</html>' },
      { body: '{"choices": [', headers: { 'content-type': 'application/json' } },
    ];
    const { sit, server } = await setUp(({ index }) => faults[index] ?? 'ok', provider);
    expect(await (await sit()).sendAll([ask('a')])).toEqual(['ok']);
    server.script = () => ({ error: 'No capacity' });
    expect(await (await sit({ retries: 0 })).sendAll([ask('b')])).toEqual(['ServerError']);
    expect(server.requests).toHaveLength(9);
  });

  it.each<[Scripted, RegExp]>([
    [{ status: 401 }, /401.*No key was sent/],
    [{ status: 402, error: { code: 'insufficient_quota', message: 'Pay.' } }, /insufficient_quota/],
    [{ status: 400, error: 'Your credit balance is too low' }, /Add credit/],
    [{ status: 404, error: 'No such model' }, /model's name/],
    [{ status: 429, headers: { 'retry-after': '3600' } }, /60 minutes/],
  ])('stops at once on %j', async (fault, cause) => {
    const { sit, server } = await setUp(() => fault, provider);
    const { sendAll, send } = await sit();
    expect(new Set(await sendAll(many(20)))).toEqual(new Set(['Stop']));
    await expect(send(ask('a'))).rejects.toThrow(cause);
    expect(server.requests).toHaveLength(1);
  });

  it('lets --timeout decide, and holds the cost of a request that it gave up', async () => {
    const { sit, log } = await setUp(() => ({ delay: 60_000 }), provider);
    const { send } = await sit({ timeout: 1, retries: 0, prices: priceFile() });
    await expect(send(ask('a'))).rejects.toThrow(/--timeout is 1 s/);
    expect(usageOf(log).simulator!.unsettled).toBeGreaterThan(0);
  });

  it('refuses a reply over 16 MB', async () => {
    const { sit } = await setUp(() => 'x'.repeat(17 * 2 ** 20), provider);
    await expect((await sit({ retries: 0 })).send(ask('a'))).rejects.toThrow(/limit of 16 MB/);
  });
});

it('gives more room to a cut reply, and to all once the model is seen to think', async () => {
  const { sit, server } = await setUp(({ body }) => ({ text: 'ok', cut: body.max_tokens < 100 }));
  const { sendAll } = await sit();
  expect(await sendAll([ask('a')])).toEqual(['ok']);
  server.script = ({ body }) => (body.max_tokens < 100 ? { text: '<think>Hm', cut: true } : '<think>Hm</think>ok');
  expect([await sendAll([ask('b')]), await sendAll([ask('c')])]).toEqual([['ok'], ['ok']]);
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([10, 40, 160, 10, 8202, 8202]);
});

it.each([
  ["This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", 8192, 9000],
  [
    "'max_tokens' is too large: 500. This model's maximum context length is 4096 tokens and your request has 3900 input tokens",
    4096,
    3900,
  ],
  ['The decoder prompt (length 5000) is longer than the maximum model length of 4096.', 4096, 5000],
  [
    'Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 300,000 tokens. Please reduce the length',
    272000,
    300000,
  ],
  ['prompt is too long: 210000 tokens > 200000 maximum', 200000, 210000],
  ['request (3000 tokens) exceeds the available context size (2048 tokens), try increasing it', 2048, 3000],
  ["The input (5000 tokens) is longer than the model's context length (4096 tokens).", 4096, 5000],
  ['Your input exceeds the context window of this model.', undefined, undefined],
])('reads the sizes in: %s', (message, limit, count) => {
  const error = errorFor(addressOf('simulator', { model: 'openai:m' }), 400, { message });
  expect(error).toMatchObject({ name: 'PromptTooLong', limit, count });
});

it('reads and shows the error inside a router’s own', () => {
  const raw = JSON.stringify({ error: { message: 'prompt is too long: 9000 tokens > 8192 maximum' } });
  const error = { message: 'Provider returned error', code: 400, metadata: { raw } };
  expect(errorFor(addressOf('simulator', { model: 'openai:m' }), 400, { error })).toMatchObject({
    name: 'PromptTooLong',
    message: expect.stringContaining('9000 tokens'),
    limit: 8192,
  });
});

it('takes no wait of zero for advice', () => {
  const waitFor = (headers: Record<string, string>) =>
    (errorFor(addressOf('simulator', { model: 'openai:m' }), 429, {}, new Headers(headers)) as ServerError).fault
      .retryAfterMs;
  expect([waitFor({ 'retry-after-ms': '0', 'retry-after': '15' }), waitFor({ 'retry-after': '0' })]).toEqual([
    15_000,
    undefined,
  ]);
});

it('waits once for a quota to clear before it asks for credit', async () => {
  const spent = { status: 429, error: { code: 'insufficient_quota' }, headers: SOON };
  const { sit, server } = await setUp(({ index }) => (index === 1 ? 'ok' : spent));
  const { send } = await sit();
  expect((await send(ask('a'))).text).toBe('ok');
  await expect(send(ask('b'))).rejects.toThrow(/Add credit/);
  expect(server.requests).toHaveLength(4);
});

it('names the fix when the whole reply comes as reasoning, and pays for it once', async () => {
  const { sit, server } = await setUp(() => ({ text: null, message: { reasoning_content: 'Yes' } }));
  await expect((await sit()).send(ask('a'))).rejects.toThrow(/reasoning parser/);
  server.probeScript = server.script;
  expect(await (await sit()).sendAll(many(2))).toEqual(['Stop', 'Stop']);
  expect(server.requests).toHaveLength(1);
});

it.each([
  (prompt: number, cap: number) =>
    `maximum context length is 40960 tokens. However, you requested ${prompt + cap} tokens`,
  (prompt: number) => `maximum context length is 40960 tokens and your request has ${prompt} input tokens`,
  () => 'Your input exceeds the context window of this model.',
])('lets the cap give way before the prompt: %#', async (words) => {
  const { sit, server } = await setUp(({ body, text }) =>
    text.length / 4 + body.max_tokens > 40_960 ? { status: 400, error: words(text.length / 4, body.max_tokens) } : 'ok',
  );
  const { sendAll } = await sit({}, { reasoning: 'high' });
  expect(await sendAll([ask('.'.repeat(4 * 32_000))])).toEqual(['ok']);
  expect(server.requests.at(-1)!.body.max_tokens).toBeGreaterThan(7500);
  expect(await sendAll([ask('.'.repeat(4 * 40_500)), ask('a')])).toEqual(['PromptTooLong', 'ok']);
  expect(server.requests.find(({ text }) => text === 'a')!.body.max_tokens).toBe(32_778);
});

it('stops when a server is down, or fails request after request', async () => {
  const { sit, server } = await setUp(() => ({ status: 500, headers: SOON }));
  expect((await (await sit({ retries: 1 })).sendAll(many(40))).at(-1)).toBe('Stop');
  await server.close();
  await expect((await sit({ retries: 0 })).send(ask('a'))).rejects.toThrow(/ECONNREFUSED.*server is up/);
});

it.each([400, 500])('gets past requests that always fail with %i, on a resume', async (status) => {
  const { sit } = await setUp(({ text }) => (text === 'last' ? 'ok' : { status }));
  const last = [];
  for (let sitting = 0; sitting < 2; sitting++) {
    const { sendAll } = await sit({ retries: 0, concurrency: 1 });
    await sendAll(many(status === 400 ? 50 : 10));
    last.push(...(await sendAll([ask('last')])));
  }
  expect(last).toEqual(['Stop', 'ok']);
});

describe('throughput', () => {
  it('keeps to its slots, backs off on 429s, and recovers', async () => {
    let open = 0;
    let capacity = 2;
    const { sit, server } = await setUp(async () => {
      if (open >= capacity) return { status: 429, headers: SOON };
      open++;
      // Until the slots are seen full, a reply waits long enough for a busy machine to fill them.
      await new Promise((done) => setTimeout(done, capacity > 2 && server.mostInFlight < 8 ? 150 : 15));
      open--;
      return 'ok';
    });
    const { sendAll } = await sit();
    const requests = many(160);
    expect(new Set(await sendAll(requests.slice(0, 40)))).toEqual(new Set(['ok']));
    expect(server.requests.length).toBeLessThan(80);
    [capacity, server.mostInFlight] = [Infinity, 0];
    await sendAll(requests.slice(40));
    expect(server.mostInFlight).toBe(8);
  });

  it.each([{ rpm: 1200 }, { tpm: 1_212_000 }])('waits as %j and Retry-After ask', async (limits) => {
    const { sit } = await setUp(({ index }) => (index ? 'ok' : { status: 429, headers: { 'retry-after': '0.3' } }));
    const { sendAll } = await sit(limits);
    const start = performance.now();
    await sendAll(many(5));
    expect(performance.now() - start).toBeGreaterThan(490);
  });

  it('lets a prefix be written first, while other prefixes use the slots', async () => {
    const written = new Set<string>();
    let fresh = 0;
    const { sit, server } = await setUp(async ({ text }) => {
      if (!written.has(text[0]!)) fresh++;
      await new Promise((done) => setTimeout(done, 80));
      written.add(text[0]!);
      return 'ok';
    });
    const sharing = (user: string, question: string): Request =>
      ask('', {
        inputTokens: 2250,
        prefixGroup: user,
        messages: [{ role: 'user', content: [{ text: user.repeat(9000), cache: true }, { text: question }] }],
      });
    await (await sit({ concurrency: 3 })).sendAll(
      [...'abcd'].flatMap((user) => [...'123'].map((q) => sharing(user, q))),
    );
    expect(fresh).toBe(4);
    expect(server.mostInFlight).toBe(3);
  });

  it.each([
    ['differ in their schema', 'openai:m', (at: number) => ({ name: `s${at}`, schema: {} })],
    ['are under the least that the model keeps', 'anthropic:claude-haiku-4-5', () => undefined],
  ])('does not wait for prefixes that %s', async (_, model, schemaOf) => {
    const { sit, server } = await setUp(({ index }) => ({ text: 'ok', delay: index ? 300 : 0 }));
    const { sendAll } = await sit({}, { model });
    const content = (at: number) => [{ text: 'a'.repeat(9000), cache: true }, { text: `${at}` }];
    await sendAll([ask('a', { schema: schemaOf(0) })]);
    await sendAll(
      [1, 2, 3].map((at) =>
        ask('', { inputTokens: 2250, schema: schemaOf(at), messages: [{ role: 'user', content: content(at) }] }),
      ),
    );
    expect(server.mostInFlight).toBe(3);
  });

  it('on Ctrl-C sends nothing new, keeps replies that arrive, and gives up the rest', async () => {
    const interrupt = new AbortController();
    const { sit, server } = await setUp(({ index }) => {
      if (index === 2) interrupt.abort();
      return { text: 'ok', delay: [0, 300, 60_000][index] ?? 0 };
    });
    const { sendAll, send } = await sit({ signal: interrupt.signal, concurrency: 2 });
    expect((await sendAll(many(5))).sort()).toEqual(['Stop', 'Stop', 'Stop', 'ok', 'ok']);
    await expect(send(ask('a'))).rejects.toMatchObject({ exitCode: 130 });
    await (await sit()).sendAll(many(5));
    expect(server.requests).toHaveLength(6);
  });
});
