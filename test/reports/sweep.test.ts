import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { report } from '../../api/runs.js';
import { cheapestVerdict } from '../../reports/comparison/tradeoff.js';
import { costText } from '../../src/base/strings.js';
import { loadEvaluation } from '../../suites/omnibehavior/benchmark.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { gridPoints } from '../../suites/omnibehavior/sweep/grid.js';
import { type SweepOptions, sweep } from '../../suites/omnibehavior/sweep/sweep.js';
import { omni, omniJson, ROOT, readJson, readLines, scratch } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';
import { writeViewers } from './traces.js';

let data: string;
let server: TestServer | undefined;
beforeAll(() => {
  data = writeViewers();
});
afterEach(() => server?.close());

/** A grid on a test server. Every history fits 8k, so 8k and 16k ask the same; 1.5k does not hold it. */
async function paidGrid(own: SweepOptions = {}) {
  server = await startServer(() => undefined);
  const prices = join(scratch(), 'prices.json');
  writeFileSync(prices, JSON.stringify({ models: { 'openai:m': { input: 10, output: 10 } } }));
  const models = [{ model: 'openai:m', baseUrl: server.url, maxTokens: 100 }];
  const out = join(scratch(), 'sweep');
  const options = { data, models, prices, out, budgets: [16000, 1500, 8000], targets: 2, report: false, ...own };
  return { options, requests: server.requests };
}

describe('the grid', () => {
  const names = (grid: SweepOptions) => gridPoints(grid).map(({ name }) => name);

  it("is by default the paper's budgets, and names a setting by what varies", () => {
    expect(names({})).toEqual(['16k', '32k', '48k', '64k', '96k', '128k']);
    expect(names({ models: ['openai:a', 'openai:b'], memories: ['rag', 'rag'], budgets: [2000, 1000] })).toEqual([
      'openai:a at 1k',
      'openai:b at 1k',
      'openai:a at 2k',
      'openai:b at 2k',
    ]);
  });

  it('gives options to plug-ins, or to the memory that they name', () => {
    const memoryOptions = { depth: [1, 2], 'rag.top': [5] };
    expect(names({ memories: ['truncate', 'rag', './m.js'], memoryOptions, budgets: [1000] })).toEqual([
      'truncate',
      'rag top=5',
      './m.js depth=1',
      './m.js depth=2',
    ]);
  });

  it("keeps a setting's folder as the grid grows, and refuses a huge one", () => {
    expect(gridPoints({ budgets: [1000] })[0]!.folder).toBe(
      gridPoints({ budgets: [1000, 2000], memories: ['truncate', 'rag'] })[0]!.folder,
    );
    const many = [...Array(100).keys()];
    expect(() => gridPoints({ memoryOptions: { a: many, b: many, c: many, d: many } })).toThrow(/over 200 settings/);
  });
});

describe('omni sweep', () => {
  it('needs no key, keeps the same targets, ends with a chart and resumes', async () => {
    const cwd = scratch();
    const args = [
      'sweep',
      data,
      '--model',
      'baseline:user-rate',
      '--memory',
      'truncate,rag,summary',
      '--budget',
      '2k,4k',
      '--memory-option',
      'rag.top=3,50',
    ];
    const { code, stdout, stderr } = await omni([...args, '--targets', '2'], { cwd });
    expect(code, stderr).toBe(0);
    expect(stdout).toMatch(/rag top=3 at 2k +-?[\d,]+\.\d\d +─*●.*\n(.*●.*\n){7,8} +-?[\d.,]+ +-?[\d.,]+\n$/);
    const result = await omniJson([...args, '--targets', '2'], { cwd });
    const runs = result.settings.map(({ folder }: any) => loadEvaluation(join(cwd, folder)));
    expect(runs).toHaveLength(8);
    expect(new Set(runs.map((run: any) => run.cases.map(({ id }: any) => id).join())).size).toBe(1);
    for (const { budget, promptTokens } of result.settings) expect(promptTokens).toBeLessThanOrEqual(budget);
    expect(result.settings.find(({ name }: any) => name === 'rag top=3 at 4k').events).toBe(3);
    expect({ ...readJson(join(cwd, result.folder, 'sweep.json')), folder: result.folder }).toEqual(result);
    expect(readFileSync(join(cwd, result.folder, 'report.html'), 'utf8')).toContain('Score against budget');
  });

  it.each([true, false])('counts and pays for identical prompts once (cache: %s)', async (cache) => {
    const { options, requests } = await paidGrid({ cache });
    const dry = await sweep({ ...options, dryRun: true });
    expect(dry.estimate!.simulator).toMatchObject({ requests: 48, cached: 24 });
    expect(dry.estimates!.map(({ roles }) => roles.simulator!.requests)).toEqual([24, 24, 0]);
    expect([requests.length, existsSync(options.out)]).toEqual([0, false]);

    const { paid, settings, cheapest } = (await sweep(options)).sweep!;
    expect(requests).toHaveLength(48);
    const use = Object.fromEntries(settings.map(({ name, simulatorUse }) => [name, simulatorUse]));
    expect(use['16k']!.cost).toBeCloseTo(use['8k']!.cost!, 9);
    expect(use['16k']!.tokens).toBe(use['8k']!.tokens);
    // The rest is for the probes.
    expect(paid.cost! / (use['1.5k']!.cost! + use['8k']!.cost!)).toSatisfy((share: number) => share > 1 && share < 1.2);
    // All give the same answers. 16k paid nothing, but is not cheap.
    expect(cheapest).toBe('1.5k');
    await sweep(options);
    expect(requests).toHaveLength(48);
  });

  it('keeps one spending limit over all settings and sittings', async () => {
    const { options, requests } = await paidGrid({ rendering: 'full' });
    const { estimates } = await sweep({ ...options, dryRun: true });
    // Enough for either of the two paying settings, and not for both.
    const maxCost = estimates![1]!.roles.simulator!.cost! * 0.8;
    const stopped = await sweep({ ...options, maxCost });
    expect(stopped.state).toBe('stopped');
    expect(stopped.reason).toMatch(`8k: The next request could pass the spending limit of ${costText(maxCost)}`);
    expect(stopped.sweep!.unfinished).toEqual(['8k', '16k']);
    expect(stopped.sweep!.paid.cost).toBeLessThanOrEqual(maxCost);
    expect(stopped.sweep!.paid.cost).toBeGreaterThan(0.8 * maxCost);
    const sent = requests.length;
    await sweep({ ...options, maxCost });
    expect(requests).toHaveLength(sent);
    expect((await sweep({ ...options, maxCost: 100 })).state).toBe('done');
    expect(requests).toHaveLength(48);
  });

  it('waits for a batch before the next setting, so that none is submitted twice', async () => {
    const { options, requests } = await paidGrid({ batch: true, wait: false });
    server!.holdBatches = true;
    expect(await sweep(options)).toMatchObject({ state: 'waiting', sweep: undefined });
    expect(server!.batches).toHaveLength(1);
    server!.holdBatches = false;
    let state = 'waiting';
    for (let sitting = 0; sitting < 4 && state === 'waiting'; sitting++) ({ state } = await sweep(options));
    expect([state, requests.length]).toEqual(['done', 48]);
  });

  it('goes on past a failed request, and stops at an interrupt', async () => {
    const { options, requests } = await paidGrid({ retries: 0 });
    const interrupt = new AbortController();
    server!.script = ({ index }) => {
      if (index === 30) interrupt.abort();
      return index === 5 ? { status: 500, error: 'down' } : undefined;
    };
    const result = await sweep({ ...options, signal: interrupt.signal });
    expect(result).toMatchObject({ state: 'interrupted', sweep: { best: '1.5k', unfinished: ['8k', '16k'] } });
    expect(requests.length).toBeLessThan(48);
    expect((await sweep(options)).sweep!.unfinished).toEqual([]);
  });

  it("keeps a memory's own cost apart", async () => {
    const { options } = await paidGrid({ memories: ['truncate', 'summary'], budgets: [2000], users: 2 });
    const { settings, cheapest } = (await sweep({ ...options, data: writeViewers({ users: 2, history: () => 300 }) }))
      .sweep!;
    const memoryCost = Object.fromEntries(settings.map(({ name, memoryUse }) => [name, memoryUse.cost]));
    expect(memoryCost.truncate).toBe(0);
    expect(memoryCost.summary).toBeGreaterThan(0);
    // Two users cannot tell settings apart.
    expect(cheapest).toBeNull();
  });

  it('lends a summarizer and an embedder to the memories that use them, and to no other', async () => {
    server = await startServer(() => 'Likes short videos.');
    const viewers = writeViewers({ users: 2, history: () => 300 });
    const grid = ['--memory', 'truncate,rag,summary', '--budget', '2k,3k', '--targets', '2', '--no-report'];
    const helpers = ['--summarizer', 'openai:s', '--embedder', 'openai:e', '--base-url', server.url];
    const { settings } = await omniJson(['sweep', viewers, '--model', 'baseline:user-rate', ...grid, ...helpers]);
    const used = (memory: string) =>
      settings.filter((each: any) => each.memory === memory).map(({ memoryUse }: any) => memoryUse.tokens);
    expect(used('truncate')).toEqual([0, 0]);
    // The larger budget found them in the cache, and is charged as if alone. The server counts tokens in its own way.
    expect(used('summary')[1]).toBe(used('summary')[0]);
    expect(Math.min(...used('rag')) / Math.max(...used('rag'))).toBeGreaterThan(0.5);
    expect(Math.min(...used('rag'), ...used('summary'))).toBeGreaterThan(0);
  });

  it("sweeps a plug-in's option, calibrated", async () => {
    const memory = join(scratch(), 'last.mjs');
    writeFileSync(
      memory,
      'export default ({ options }) => ({ follow: () => ({ past }) => ({ events: past.slice(-options.count) }) });',
    );
    const grid = { memories: [memory], memoryOptions: { count: [1, 3] }, budgets: [2000], targets: 2 };
    const { settings } = (
      await sweep({ data, ...grid, calibrate: true, calibrateTargets: 4, out: scratch(), report: false })
    ).sweep!;
    const rows = settings.map(({ memoryOptions, events, calibrated }) =>
      [memoryOptions!.count, events, calibrated].join(),
    );
    expect(rows.sort()).toEqual(['1,1,false', '1,1,true', '3,3,false', '3,3,true']);
  });

  it('never calls a setting the cheapest match when it is shown to be worse', async () => {
    const grid = {
      data,
      models: ['baseline:adaptive'],
      memories: ['none', 'truncate'],
      budgets: [4000, 8000],
      targets: 8,
    };
    const { settings, cheapest } = (await sweep({ ...grid, metric: 'auc', out: scratch(), report: false })).sweep!;
    const blind = settings.find(({ name }) => name === 'none at 4k')!;
    expect(blind.behind!.outcome).toBe('lower');
    expect(blind.promptTokens).toBe(Math.min(...settings.map(({ promptTokens }) => promptTokens!)));
    expect(cheapest).toBe('truncate at 4k');
  });

  it.each([
    [[-9, 1], 'a tie is not proof'],
    [[-7, -1], 'add users before you choose it'],
  ])('says how far to trust a tie whose own interval is %j', (interval, words) => {
    const settings = [
      { name: 'best', promptTokens: 900 },
      { name: 'small', promptTokens: 100, behind: { difference: -4, interval } },
    ];
    const tradeoff: any = { settings, cheapest: 'small', cheapestBy: 'promptTokens' };
    expect(cheapestVerdict(tradeoff, { digits: 2 } as any)).toContain(words);
  });

  it('can keep only users whose history fills the largest budget', async () => {
    const uneven = writeViewers({ users: 4, history: (user) => (user < 2 ? 300 : 5) });
    const options = {
      data: uneven,
      budgets: [1500, 4000],
      targets: 3,
      longHistory: true,
      reply: 'plain' as const,
      out: scratch(),
      report: false,
    };
    const { settings } = (await sweep(options)).sweep!;
    for (const { folder, budget, promptTokens } of settings) {
      expect([...new Set(loadEvaluation(folder).cases.map(({ user }) => user))]).toEqual(['person_00', 'person_01']);
      expect(promptTokens).toBeGreaterThan(0.75 * budget);
    }
  });

  it.each([
    [{ memories: ['truncate', 'ragg'] }, /--memory ragg is unknown/],
    [{ memories: ['truncate', 'rag'], memoryOptions: { 'rag.topp': [1] } }, /rag has no option/],
    [{ budgets: [8000, 50] }, /--budget 50 cannot hold/],
    [{ memories: ['truncate', 'rag'], summarizer: 'openai:s' }, /--summarizer is for --memory summary/],
    [{ metric: 'f2' }, /--metric f2 is unknown/],
    [{ resultsIn: ['r.jsonl'] }, /needs --requests-out/],
  ])('refuses %o before paying for anything', async (own, message) => {
    const { options, requests } = await paidGrid(own);
    await expect(sweep(options)).rejects.toThrow(message);
    expect([requests.length, existsSync(options.out)]).toEqual([0, false]);
  });

  it('goes by file, one setting a round, to the scores that a server gives', async () => {
    const { options, requests } = await paidGrid({ budgets: [1500, 8000, 16000], cache: false });
    const served = await sweep(options);
    const [requestsOut, results] = [join(scratch(), 'requests.jsonl'), join(scratch(), 'results.jsonl')];
    const notices: string[] = [];
    const offline = {
      ...options,
      models: [{ model: 'openai:m', maxTokens: 100 }],
      out: scratch(),
      requestsOut,
      onNotice: (text: string) => notices.push(text),
    };
    const before = requests.length;
    const { estimate } = await sweep({ ...offline, dryRun: true });
    let round = await sweep(offline);
    await expect(sweep({ ...offline, requestsOut: undefined })).rejects.toThrow('needs --requests-out');
    for (let setting = 0; setting < 3; setting++) {
      expect(round.state).toBe('waiting');
      const lines = readLines(requestsOut).map(async ({ custom_id, body }) => {
        const reply = await fetch(`${server!.url}/chat/completions`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(body),
        });
        return JSON.stringify({ custom_id, response: { status_code: 200, body: await reply.json() } });
      });
      writeFileSync(results, (await Promise.all(lines)).join('\n'));
      round = await sweep({ ...offline, resultsIn: [results] });
    }
    const scoresOf = (result: typeof served) => result.sweep!.settings.map(({ name, score }) => [name, score]);
    expect([round.state, scoresOf(round)]).toEqual(['done', scoresOf(served)]);
    expect([round.sweep!.paid.requests, estimate!.simulator!.requests]).toEqual(
      Array(2).fill(requests.length - before),
    );
    expect(notices.join()).not.toContain('No line');
  });

  it('opens the folder of format 1', async () => {
    const folder = scratch();
    cpSync(join(ROOT, 'test/fixtures/formats/sweep-1'), folder, { recursive: true });
    await expect(report([folder])).rejects.toThrow(/no finished setting yet.*omni sweep/);
    await evaluate({ data, budget: 1000, reply: 'plain', targets: 2, out: join(folder, 'small'), report: false });
    const { title, notices } = await report([folder]);
    expect(title).toBe('A sweep of 1 setting');
    expect(notices.join()).toContain('Unfinished, and left out: 2k.');
  });
});
