import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeViewers } from '../reports/traces.js';
import { omni, omniJson, readJson, readLines, scratch, startOmni } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';

let data: string;
let server: TestServer | undefined;
beforeAll(() => {
  data = writeViewers({ users: 8, history: () => 10 });
});
afterAll(() => server?.close());

/**
 * A plug-in that notes which process called it. The run's own process waits at its second call until a worker has had
 * one, or so small a run would be over before any worker began.
 */
function plugin(role: 'memory' | 'simulator', { stateless = true, inWorker = '', cost = 0 } = {}) {
  const [path, log] = [join(scratch(), 'plugin.mjs'), join(scratch(), 'calls')];
  writeFileSync(log, '');
  const use = {
    memory: 'follow: () => async ({ past }) => (await note(), { events: past.slice(-5) })',
    simulator: `answer: async ({ target }) => (await note(), { answers: { [target.questions[0].key]: 1 }, usage: { cost: ${cost} } })`,
  };
  writeFileSync(
    path,
    `import { appendFileSync, readFileSync } from 'node:fs';
    const calls = () => readFileSync(process.env.CALLS, 'utf8');
    let count = 0;
    async function note() {
      count += 1;
      if (process.send) { ${inWorker} }
      appendFileSync(process.env.CALLS, process.send ? 'w' : 'r');
      while (process.env.WAIT && count > 1 && !process.send && !calls().includes('w')) await new Promise((done) => setTimeout(done, 20));
    }
    export default { stateless: ${stateless}, ${use[role]} };`,
  );
  return { path, env: { CALLS: log }, calls: () => readFileSync(log, 'utf8') };
}

const evaluation = (out: string, ...more: string[]) => [
  'eval',
  data,
  '--targets',
  '3',
  '--no-report',
  '--concurrency',
  '2',
  '--out',
  out,
  ...more,
];
const filesOf = (run: string) =>
  ['predictions.jsonl', 'scores.json'].map((name) => readFileSync(join(run, name), 'utf8').replaceAll(run, ''));

describe.concurrent('--workers', () => {
  it('gives the same bytes for any number, with the built-in simulator and a calibration', async () => {
    const { path, env, calls } = plugin('memory');
    const [alone, shared] = [join(scratch(), 'run'), join(scratch(), 'run')];
    const flags = ['--memory', path, '--calibrate', '--calibrate-targets', '3'];
    await omniJson(evaluation(alone, ...flags, '--workers', '1'), { env });
    expect(calls()).not.toContain('w');
    await omniJson(evaluation(shared, ...flags, '--workers', '2'), { env: { ...env, WAIT: '1' } });
    expect(calls()).toContain('w');
    expect(filesOf(shared)).toEqual(filesOf(alone));
    expect(readJson(join(shared, 'calibration.json'))).toEqual(readJson(join(alone, 'calibration.json')));
  });

  it('loses nothing to a killed worker, and holds one limit on requests in flight', async () => {
    const own = await startServer(({ text }) => (text.includes('caption 7-') ? { text: 'Hmm.' } : { delay: 30 }));
    server = own;
    const { path, env, calls } = plugin('memory', {
      inWorker: "if (count === 6) process.kill(process.pid, 'SIGKILL');",
    });
    const out = scratch();
    const model = ['--model', 'openai:m', '--base-url', own.url, '--memory', path];
    const { stderr } = await omni(evaluation(out, ...model, '--workers', '2'), { env: { ...env, WAIT: '1' } });
    expect(stderr).toContain('A worker ended before its work was done');
    expect(calls().split('w')).toHaveLength(6);
    expect([own.requests.length, own.mostInFlight]).toEqual([24, 2]);
    const answers = readLines(join(out, 'journal.jsonl')).filter(({ type }) => type === 'answer');
    expect(new Set(answers.map(({ key }) => key)).size).toBe(24);
    // The last user is the worker's first.
    const { key } = answers.find(({ key }) => key.startsWith('person_07'));
    expect((await omni(['show', out, key.replace(/#.*/, '')])).stdout).toMatch(
      /Hmm\.[\s\S]*holds no answer|holds no answer[\s\S]*Hmm\./,
    );
  });

  it("holds a plug-in's copies to one spending limit", async () => {
    const { path, env, calls } = plugin('simulator', { cost: 1 });
    const { code, stderr } = await omni(evaluation(scratch(), '--model', path, '--max-cost', '15', '--workers', '2'), {
      env: { ...env, WAIT: '1' },
    });
    expect([code, calls().length]).toEqual([1, 15]);
    expect(calls()).toContain('w');
    expect(stderr).toContain('$15.00 is spent');
  });

  it("stops at a worker's fault, in that plug-in's words", async () => {
    const { path, env } = plugin('simulator', {
      inWorker: "appendFileSync(process.env.CALLS, 'w'); throw new Error('no weights');",
    });
    const { code, stderr } = await omni(evaluation(scratch(), '--model', path, '--workers', '2'), {
      env: { ...env, WAIT: '1' },
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/The plug-in .* failed, at line \d+: no weights/)]);
  });

  it('ends with its workers on Ctrl-C', async () => {
    const { path, env } = plugin('simulator', {
      inWorker: "process.kill(process.ppid, 'SIGINT'); await new Promise(() => {});",
    });
    expect(
      (await startOmni(evaluation(scratch(), '--model', path, '--workers', '2'), { env: { ...env, WAIT: '1' } }).done)
        .code,
    ).toBe(130);
  });

  it('never copies a plug-in that may keep state', async () => {
    const { path, env, calls } = plugin('simulator', { stateless: false });
    const { stderr } = await omni(evaluation(scratch(), '--model', path, '--workers', '2'), { env });
    expect([calls(), stderr]).toEqual(['r'.repeat(24), expect.stringContaining('stays in one process')]);
  });
});
