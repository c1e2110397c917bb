// A real server and real models prove the wire. Their scores mean nothing.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PromptTooLong } from '../../src/models/errors.js';
import { usageOf } from '../../src/models/usage.js';
import { omni, omniJson, readLines, scratch } from '../support/omni.js';
import { grid, importRows } from '../support/tables.js';
import { hour, video, writeTraces } from '../support/traces.js';
import { ask, PERIODS, PROVIDERS, setUp } from './harness.js';

const { OMNI_TEST_SERVER: baseUrl, OMNI_TEST_MODEL: name, OMNI_TEST_TRANSFORMERS: transformers } = process.env;

const captions = ['a kitten purring on a sofa', 'quarterly tax returns explained', 'repairing a diesel engine'];
const traces = () =>
  writeTraces({
    ann: [...captions.map((caption, at) => video(hour(at), caption, 'like')), video(hour(730), 'cats and other pets')],
  });

describe.skipIf(!baseUrl)('llama.cpp', () => {
  it.each([
    ['chances', 'joint'],
    ['plain', 'each'],
  ])('answers omni eval --reply %s --ask %s', async (reply, way) => {
    const rows = grid(1, 6, (_, step) => ({ title: captions[step % 3]!, clicked: step % 2, seconds: 10 * step }));
    const [data, out] = [await importRows(rows, { amounts: ['seconds'] }), join(scratch(), 'run')];
    const flags = `--model openai:${name} --base-url ${baseUrl} --temperature 0 --reply ${reply} --ask ${way} --targets 1`;
    const { code, stdout } = await omni(['eval', data, ...flags.split(' '), '--out', out, '--no-report', '--json']);
    const { coverage, usage } = JSON.parse(stdout);
    expect(usage.inputTokens).toBeGreaterThan(100);
    const [{ probabilities, quantiles }] = readLines(join(out, 'predictions.jsonl'));
    // With no schema, so small a model can ramble on a question, and that rightly stays unanswered.
    if (reply === 'plain') expect(probabilities.clicked).toSatisfy((chance: number) => chance > 0 && chance < 1);
    else
      expect([code, coverage.answered, typeof probabilities.clicked, quantiles.seconds.length]).toEqual([
        0,
        2,
        'number',
        3,
      ]);
  });

  it.each(PROVIDERS)('answers the %s SDK, and tells it of a prompt that is too long', async (provider) => {
    const { sit, log } = await setUp();
    const { send } = await sit({}, { model: `${provider}:${name}`, baseUrl, extra: { temperature: 0 } });
    expect((await send(ask('What is the capital of France?', { maxTokens: 30 }))).text).toContain('Paris');
    expect(usageOf(log).simulator!.input).toBeGreaterThan(10);
    const refusal = await send(ask('word '.repeat(9000))).catch((error) => error);
    expect(refusal).toBeInstanceOf(PromptTooLong);
    expect([refusal.limit, refusal.count > 9000]).toEqual([8192, true]);
  });
});

describe('a local embedder', () => {
  const flags = [...PERIODS, '--memory', 'rag', '--embedder', 'local:Xenova/all-MiniLM-L6-v2', '--no-report'];

  it.skipIf(!transformers)('recalls by meaning, and its vectors are kept', async () => {
    const data = traces();
    const env = { NODE_PATH: join(transformers!, 'node_modules') };
    const one = [...flags, '--memory-option', 'top=1'];
    await omniJson(['eval', data, ...one], { env });
    // With the package out of reach, only the cache can give the vectors.
    const { stdout } = await omni([
      'prompt',
      data,
      ...one.filter((flag) => flag !== '--no-report'),
      '--target',
      'ann:3',
    ]);
    expect(captions.filter((caption) => stdout.includes(caption))).toEqual([captions[0]]);
  });

  it('says how to install its package', async () => {
    const result = await omni(['eval', traces(), ...flags, '--no-cache']);
    expect(result).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('npm install --ignore-scripts @huggingface/transformers'),
    });
  });
});
