import { describe, expect, it } from 'vitest';
import { addressOf } from '../../src/models/address.js';
import { errorFor } from '../../src/models/providers/faults.js';
import type { Request } from '../../src/models/types.js';
import { sentOf, usageOf } from '../../src/models/usage.js';
import type { Scripted } from '../support/server.js';
import { ask, many, PROVIDERS, priceFile, setUp } from './harness.js';

const SOON = { 'retry-after-ms': '1' };
const schema = { name: 's', schema: { type: 'object', properties: {} } };

describe('refused parameters', () => {
  it.each([
    ['max_tokens', 400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."],
    ['temperature', 400, "Unsupported value: 'temperature' does not support 0 with this model."],
    ['response_format', 400, "'response_format' of type 'json_schema' is not supported with this model."],
    ['logprobs', 403, 'You are not allowed to request logprobs from this model'],
    ['prompt_cache_key', 422, 'Unknown name "prompt_cache_key": Cannot find field.'],
    ['reasoning_effort', 500, 'Unsupported param: reasoning_effort'],
  ])('sends %s once, however many requests are ready, and not on a resume', async (field, status, error) => {
    const { sit, server, log } = await setUp(({ body }) => (field in body ? { status, error, delay: 20 } : 'ok'));
    const requests = many(24, { schema, logprobs: true, prefixGroup: 'g' });
    for (const some of [requests.slice(0, 20), requests.slice(20)]) {
      const { sendAll } = await sit({}, { temperature: 0, reasoning: 'low' });
      expect(new Set(await sendAll(some))).toEqual(new Set(['ok']));
    }
    expect(server.requests).toHaveLength(25);
    expect(sentOf(log).simulator).toEqual([expect.not.objectContaining({ [field]: expect.anything() })]);
  });

  it('lowers an output cap, and moves a system message', async () => {
    const { sit, server } = await setUp(({ body }) => {
      if (body.max_tokens > 8)
        return { status: 400, error: 'max_tokens is too large: 10. It supports at most 8 tokens.' };
      return body.messages[0].role === 'system' ? { status: 400, error: 'System role not supported' } : 'ok';
    });
    await (await sit()).send(ask('', { messages: [{ role: 'system', content: 'A' }, ...ask('B').messages] }));
    expect(server.requests.at(-1)!.body).toMatchObject({ max_tokens: 8, messages: [{ content: 'A\n\nB' }] });
  });

  it('stops at a mistyped value, and does not drop it', async () => {
    const { sit } = await setUp(() => ({
      status: 400,
      error: { param: 'reasoning_effort', message: "Supported values are: 'low'." },
    }));
    await expect((await sit({}, { reasoning: 'lwo' })).send(ask('a'))).rejects.toThrow(/Correct that setting/);
  });

  it('stops at a refused extra field, and fails one request at any other 400', async () => {
    const { sit, server } = await setUp(() => ({ status: 400, error: "Unknown parameter: 'top_k'." }));
    await expect((await sit({}, { extra: { top_k: 1 } })).send(ask('a'))).rejects.toThrow(/top_k out of --extra/);
    expect(await (await sit()).sendAll(many(2))).toEqual(['ServerError', 'ServerError']);
    expect(server.requests).toHaveLength(3);
    await expect(sit({}, { extra: { n: 4 } })).rejects.toThrow(/cannot set n/);
  });
});

describe.each(PROVIDERS)('%s replies', (provider) => {
  it.each<[string, Scripted]>([
    ['null content', { text: null }],
    ['white space', { text: ' \n' }],
    ['an unclosed think', { text: '<think>No' }],
    ['a cut reply', { text: 'No', cut: true }],
    ['an error as text', { text: 'Error: No healthy upstream' }],
    ['an error as JSON', { text: '{"error": {"message": "No capacity"}}' }],
  ])('asks three times after %s, pays for each, and keeps none', async (_, bad) => {
    const { sit, server, log } = await setUp(() => bad, provider);
    const { sendAll } = await sit();
    expect(await sendAll([ask('a')])).toEqual(['BadReply']);
    expect(usageOf(log).simulator!.requests).toBe(3);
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
    [{ status: 429, error: { code: 'insufficient_quota', message: 'Pay.' } }, /insufficient_quota/],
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
    const { send } = await sit({ timeout: 0.05, retries: 0, prices: priceFile() });
    await expect(send(ask('a'))).rejects.toThrow(/--timeout is 0.05 s/);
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

it('warns once of a server that cuts prompts, by much or by little', async () => {
  for (const input of [300, 950]) {
    const { sit, warnings } = await setUp(() => ({ usage: { input } }));
    await (await sit()).sendAll(many(8).map((request, at) => ({ ...request, inputTokens: 1000 + 9 * at })));
    expect([...warnings]).toEqual([expect.stringContaining(`counted ${input} tokens`)]);
  }
  const { sit, warnings } = await setUp();
  await (await sit()).sendAll(many(8, { inputTokens: 1200 }));
  expect(warnings.size).toBe(0);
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
        prefixGroup: user,
        messages: [{ role: 'user', content: [{ text: user.repeat(9000), cache: true }, { text: question }] }],
      });
    await (await sit({ concurrency: 3 })).sendAll(
      [...'abcd'].flatMap((user) => [...'123'].map((q) => sharing(user, q))),
    );
    expect(fresh).toBe(4);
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
