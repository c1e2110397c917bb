import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeViewers } from '../reports/traces.js';
import { omni, omniJson, readJson, readLines, scratch, startOmni } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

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

/** All that a run derives from its journal. */
const derivedIn = (run: string) =>
  Object.fromEntries(
    readdirSync(run)
      .filter((name) => /\.(jsonl?|csv)$/.test(name) && !['run.json', 'journal.jsonl'].includes(name))
      .map((name) => [name, readFileSync(join(run, name), 'utf8').replaceAll(run, '')]),
  );

const ARMS = [
  { name: 'cheap', scene: { price: 1 } },
  { name: 'dear', scene: { price: 9 } },
];
const log = await importRows(
  grid(12, 18, (user, step) => ({
    visit: Math.floor(step / 3),
    price: step % 5,
    clicked: Number((user + step) % 3 === 0),
  })),
  { session: 'visit' },
);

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

  it.each([
    ['predict', () => ['predict', log, '--scenes', writeScratch('scenes.csv', 'id,price\ncheap,1\ndear,9\n')]],
    ['rollout', () => ['rollout', log, '--sessions', '2']],
    ['experiment', () => ['experiment', 'run', log, '--arms', writeScratch('arms.json', JSON.stringify(ARMS))]],
  ])('gives the same bytes in a run of %s', async (_, command) => {
    const { path, env, calls } = plugin('memory');
    const [alone, shared] = [join(scratch(), 'run'), join(scratch(), 'run')];
    const flags = [...command(), '--memory', path, '--no-report', '--concurrency', '1'];
    await omniJson([...flags, '--out', alone, '--workers', '1'], { env });
    await omniJson([...flags, '--out', shared, '--workers', '2'], { env: { ...env, WAIT: '1' } });
    expect(calls()).toContain('w');
    expect(derivedIn(shared)).toEqual(derivedIn(alone));
    expect(Object.keys(derivedIn(alone))).not.toEqual([]);
  });

  it.each([
    ['persona eval', ({ text }) => ({ json: { choice: text.length % 2 ? 'A' : 'B' } }), ['--model', 'openai:m']],
    ['agent eval', ({ text }) => ({ text: `I read ${text.length} letters.` }), ['--model', 'openai:m']],
    [
      'dialogue run',
      ({ text }) => ({ text: `I read ${text.length} letters.` }),
      ['--agent', 'openai:m', '--turns', '1'],
    ],
  ])("gives the same bytes for a model's replies in %s", async (command, script, model) => {
    const own = await startServer(script);
    const [alone, shared] = [join(scratch(), 'run'), join(scratch(), 'run')];
    const address = [model[0] === '--agent' ? '--agent-base-url' : '--base-url', own.url];
    const flags = [...command.split(' '), ...model, ...address, '--no-report', '--no-cache'];
    await omniJson([...flags, '--out', alone, '--workers', '1', '--concurrency', '1']);
    // A worker starts near the end, and replies are slow until a request from there has come.
    const [order, choose] = [own.requests.splice(0).map(({ text }) => text), own.script];
    let hasJoined = false;
    own.script = async (seen) => {
      hasJoined ||= order.indexOf(seen.text) > own.requests.length + 4;
      return { ...((await choose(seen)) as object), delay: hasJoined ? 0 : 500 };
    };
    await omniJson([...flags, '--out', shared, '--workers', '2', '--concurrency', '1']).finally(own.close);
    expect(hasJoined).toBe(true);
    expect(derivedIn(shared)).toEqual(derivedIn(alone));
  });

  it("holds a model's spending and its rate of requests to one limit each", async () => {
    const arrivals: number[] = [];
    const own = await startServer(({ body }) => {
      arrivals.push(performance.now());
      return { usage: { input: 0, output: body.max_completion_tokens ?? body.max_tokens } };
    });
    own.probeScript = () => void arrivals.push(performance.now());
    // A dollar for each reply, which is as much as is held for it.
    const prices = writeScratch('prices.json', JSON.stringify({ models: { 'openai:m': { input: 0, output: 1000 } } }));
    const { path, env, calls } = plugin('memory');
    const model = ['--model', 'openai:m', '--base-url', own.url, '--memory', path, '--max-tokens', '1000'];
    const limits = ['--prices', prices, '--max-cost', '10.5', '--rpm', '300'];
    const { code, stderr } = await omni(evaluation(scratch(), ...model, ...limits, '--workers', '2'), {
      env: { ...env, WAIT: '1' },
    }).finally(own.close);
    expect([code, own.requests.length, calls().includes('w')], stderr).toEqual([1, 10, true]);
    // No request takes its turn before the first probe has come, so a slow machine only adds to this.
    expect(arrivals.at(-1)! - arrivals[0]!).toBeGreaterThan(9 * 200 - 20);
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
