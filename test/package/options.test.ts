// Every export refuses a wrong argument before it does anything.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import * as agent from '../../api/agent/index.js';
import * as main from '../../api/index.js';
import { omni, ROOT, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';

const { InputError, OmniError: _, ...functions } = { ...main, ...agent };
const api = functions as Record<keyof typeof functions, (...given: unknown[]) => any>;

const RUN = join(ROOT, 'test/fixtures/formats/0.1.0/run');
const REPORT = { title: '', verdict: [], notices: [], sections: [] };

/** The arguments before the options, and the options that must be given. */
const NEEDS: Record<string, [positional: unknown[], required?: object]> = {
  backtest: [['past.csv'], { study: 'a' }],
  forecastEffects: [[RUN], { record: 'record.json' }],
  runExperiment: [[], { arms: 'arms.json' }],
  buildPersonaSet: [[], { model: 'openai:a', judges: ['openai:a', 'openai:b'] }],
  check: [[RUN], { against: RUN }],
  checkJudge: [['labels.csv']],
  compare: [[[RUN]]],
  countVotes: [[], { out: 'set', ballots: ['a.csv'] }],
  curate: [[], { out: 'clean' }],
  estimate: [[RUN]],
  exportData: [[], { out: 'events.csv' }],
  importData: [['log.csv'], { out: 'data' }],
  previewData: [['log.csv']],
  loadRun: [[RUN]],
  measureBias: [[[RUN]]],
  mergeShards: [[[RUN]], { out: 'whole' }],
  predict: [[], { scenes: 'scenes.csv' }],
  query: [['SELECT 1']],
  queryBatches: [['SELECT 1']],
  rank: [[RUN]],
  audit: [['answers.csv'], { user: 'a', real: 'b', simulated: 'c' }],
  auditDialogues: [[], { simulated: 'talks.jsonl' }],
  report: [[[RUN]]],
  saveReference: [[RUN, 'reference.json']],
  score: [[RUN]],
  scoreAgentResults: [[], { tasks: 'tasks.json' }],
  scorePredictions: [['answers.jsonl']],
  showExchanges: [[RUN, 'a:1']],
  traverseServer: [[], { server: ['node'] }],
  writeBallot: [[], { out: 'ballot.csv' }],
  writeFigures: [[REPORT, 'figures']],
  writePaper: [[[RUN]]],
  writeReport: [[REPORT, 'report.html']],
};

const server = await startServer();
const model = { model: 'openai:test', baseUrl: server.url };
const home = process.cwd();
let folder: string;

beforeEach(() => {
  folder = scratch();
  process.chdir(folder);
  vi.stubEnv('OMNI_CACHE_DIR', join(folder, 'cache'));
  server.requests.length = 0;
});
afterEach(() => {
  process.chdir(home);
  vi.unstubAllEnvs();
});
afterAll(() => server.close());

async function refusal(name: string, ...given: unknown[]): Promise<string> {
  const before = readdirSync(folder, { recursive: true });
  const result = api[name as keyof typeof api](...given);
  const error = await (result.next?.() ?? result).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.name).toBe('InputError');
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
  expect(server.requests).toEqual([]);
  return error.message;
}

describe.each(Object.keys(api))('%s', (name) => {
  const [positional, required = {}] = NEEDS[name] ?? [[]];

  test('refuses unknown, internal, ill-typed and missing options', async () => {
    const refused = (options: unknown) => refusal(name, ...positional, options);
    for (const key of ['dryrun', 'counted', 'cacheFolder', 'inSweep'])
      expect(await refused({ ...required, [key]: true })).toContain(`${name}: the option ${key} is unknown.`);
    for (const options of [null, 'runs/a', 1, [], new Map(), Promise.resolve({})])
      expect(await refused(options)).toContain(`${name}: the options cannot be`);
    for (const key of Object.keys(required))
      expect(await refused({ ...required, [key]: undefined })).toContain(`${name}: the option ${key} is missing.`);

    const listed = await refused({ ...required, zzzzzzzzzz: 1 });
    expect(listed).toMatch(/Its options are: |Leave it out/);
    for (const key of /Its options are: (.*)\.$/.exec(listed)?.[1]?.split(', ') ?? []) {
      for (const value of [null, Number.NaN])
        expect(await refused({ ...required, [key]: value })).toContain(
          `${name}: the option ${key} cannot be ${value}.`,
        );
    }
  });

  test('refuses wrong arguments', async () => {
    for (const [place, right] of positional.entries()) {
      for (const wrong of [undefined, 7, Array.isArray(right) ? RUN : [RUN]])
        expect(await refusal(name, ...positional.with(place, wrong), required)).toContain(`${name}: the argument `);
    }
    expect(await refusal(name, ...positional, required, {})).toContain(`${name} has too many arguments`);
  });
});

test('a misspelt limit or dry run sends nothing, where the right spelling of the rest would', async () => {
  const options = { model, users: 1, targets: 1, budget: 2000, report: false };
  expect(await refusal('evaluate', { ...options, max_cost: 0.5 })).toBe(
    'evaluate: the option max_cost is unknown. Did you mean maxCost?',
  );
  expect(await refusal('evaluate', { ...options, dryrun: true })).toContain('Did you mean dryRun?');
  expect(await refusal('evaluate', { ...options, dryRun: 'false' })).toContain('Use true or false.');
  await main.evaluate(options);
  expect(server.requests).toHaveLength(1);
});

test('a misspelt dry run deletes nothing', async () => {
  mkdirSync(join(folder, 'cache/replies/ab'), { recursive: true });
  writeFileSync(join(folder, `cache/replies/ab/${'ab'.repeat(16)}.jsonl`), '{}');
  expect(await refusal('pruneCache', { all: true, dryrun: true })).toContain('Did you mean dryRun?');
  expect(await refusal('pruneCache', { all: 'no' })).toContain('Use true or false.');
  expect((await main.pruneCache({ all: true })).removed?.entries).toBe(1);
});

test.each([
  ['evaluate', { scenario: ['a'] }, 'scenario is unknown. Did you mean scenarios?'],
  ['evaluate', { bugdet: 1 }, 'Did you mean budget?'],
  ['evaluate', { noReport: true }, 'Did you mean report?'],
  ['evaluate', { baseURL: 'x' }, 'Did you mean model: {baseUrl}?'],
  ['evaluate', { model: { model: 'a', base_url: 'x' } }, 'model.base_url is unknown. Did you mean baseUrl?'],
  ['evaluate', { judge: { baseUrl: 'x' } }, 'judge.model is missing.'],
  ['evaluate', { model: { model: 'a', temperature: '0' } }, 'model.temperature cannot be "0". Use a number from 0.'],
  ['evaluate', { budget: '32k' }, 'budget cannot be "32k". Use a whole number from 1.'],
  ['evaluate', { shard: { index: 0, count: 2 } }, 'shard.index cannot be 0.'],
  ['evaluate', { shard: { index: 3, count: 2 } }, 'Use an index from 1 to the count'],
  ['evaluate', { shard: { index: 1, count: 2, of: 2 } }, 'shard.of is unknown.'],
  ['evaluate', { scenarios: 'a' }, 'Use a list.'],
  ['evaluate', { ask: 'all' }, 'Use one of: joint, each.'],
  ['evaluate', { modelOptions: { when: new Date() } }, 'Use an object of JSON values.'],
  ['sweep', { memory: 'rag' }, 'Did you mean memories?'],
  ['sweep', { models: ['a', { model: 'b', topp: 1 }] }, 'models[1].topp is unknown. Did you mean topP?'],
  ['sweep', { memoryOptions: { top: 5 } }, 'Use a list of values for each key'],
  ['predict', { scenes: 'a.csv', targets: 3 }, 'targets is unknown.'],
  ['traverseServer', { server: 'npx server --key 0123456789abcdef' }, 'server cannot be this text.'],
])('%s names the fix for %j', async (name, options, fix) => {
  expect(await refusal(name, options)).toContain(fix);
});

test('undefined counts as left out, at any depth, and an export can be mapped over folders', async () => {
  const judge = { ...model, temperature: undefined };
  writeFileSync('labels.csv', 'text,label\ngood,1\nbad,-1\n');
  await api.checkJudge('labels.csv', { judge, sample: undefined, other: undefined });
  expect(server.requests[0]?.body.temperature).toBe(0);
  expect(await Promise.all([RUN, RUN].map(main.loadRun))).toHaveLength(2);
});

test('the command line names its own flag', async () => {
  expect(await omni(['agent', 'eval', '--rounds', '21'])).toMatchObject({
    code: 2,
    stderr: 'omni: --rounds cannot be 21. Use a whole number from 1 to 20.\n',
  });
  expect((await omni(['eval', '--model', 'openai:a', '--base-url', ''])).stderr).toContain('--base-url cannot be "".');
  expect((await omni(['cache', 'prune', '--all', '--kind=reply'])).stderr).toContain('--kind cannot be "reply".');
});

test('the help of every command loads no schema', async () => {
  // By its source, since the bundle holds zod in a file of another name.
  const hook = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (String(loaded.source).includes('$ZodType')) throw Error(url + ' loads zod');
    return loaded;
  }`;
  writeFileSync('hook.mjs', hook);
  writeFileSync('guard.mjs', `(await import('node:module')).register('./hook.mjs', import.meta.url);`);
  const guarded = { cwd: folder, env: { NODE_OPTIONS: '--import ./guard.mjs' } };
  // A command's file is loaded where its name is among the words.
  const names = readdirSync(join(ROOT, 'cli/commands')).map((file) => file.replace('.ts', ''));
  expect(await omni(['--help', ...names], guarded)).toMatchObject({ code: 0, stderr: '' });
  expect((await omni(['cache'], guarded)).stderr).toContain('loads zod');
});
