import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it } from 'vitest';
import { importData } from '../../api/data/import.js';
import { analyzeChains, analyzeCoverage, analyzeDrift } from '../../api/studies.js';
import { writeSample } from '../../src/trace/sample/index.js';
import { omni, omniJson, readJson, readLines, scratch, TEST_DATA } from '../support/omni.js';
import { type Script, startServer, type TestServer } from '../support/server.js';
import { hour, record, video, writeTraces } from '../support/traces.js';

describe('omni analyze', () => {
  const data = join(scratch(), 'small');
  writeSample(data, { users: 3, events: 200 });

  it.each([
    ['stats', /Repeated records/],
    ['coverage', /\+ video +100\.0%/],
    ['drift', /Lasting drift +\d+\.\d%.*By chance +0\.\d{3}/s],
    ['chains', /evidence, not proof[\s\S]*truncate +\d/],
  ])('%s prints a table, and writes JSON and a report with charts', async (study, table) => {
    const out = scratch();
    const { code, stdout, stderr } = await omni(['analyze', study, data, '--out', out, '--no-text']);
    expect([code, stdout], stderr).toEqual([0, expect.stringMatching(table)]);
    expect(stdout).not.toMatch(/undefined|NaN/);
    expect(readJson(join(out, `${study}.json`))).toMatchObject({ format: 'omni-study', version: 1, study });
    const html = readFileSync(join(out, `${study}.html`), 'utf8');
    expect(html).toContain('<figure');
    expect(html).not.toContain('sample_00');
    if (study === 'chains') expect(readLines(join(out, 'chains.jsonl'))[0]).toHaveProperty('links');
  });

  it("studies any log, with a conversion of the user's choosing", async () => {
    const cwd = scratch();
    const rows = [
      'ann,2024-01-01 10:00,red kayak,1,0',
      'ann,2024-01-02 10:00,desk lamp,1,0',
      'ann,2024-01-05 10:00,blue kayak,1,1',
    ];
    writeFileSync(join(cwd, 'log.csv'), ["who,when,title,opened,it's kept", ...rows].join('\n'));
    await importData(join(cwd, 'log.csv'), {
      out: join(cwd, 'log'),
      user: 'who',
      time: 'when',
      flags: ['opened', "it's kept"],
    });
    const refused = await omni(['analyze', 'chains', 'log'], { cwd });
    expect([refused.code, refused.stderr]).toEqual([
      2,
      expect.stringMatching(/^omni: .*--conversion: opened, it's kept\.\n$/),
    ]);
    const study = await omniJson(
      ['analyze', 'chains', 'log', '--conversion', "it's kept", '--no-memory', '--no-report'],
      { cwd },
    );
    expect(study.examples[0].steps.map(({ text }: any) => text)).toEqual(['red kayak', 'blue kayak']);
    expect(existsSync(join(cwd, 'runs'))).toBe(false);
  });
});

describe('studies with a model', () => {
  let server: TestServer;
  afterEach(() => server.close());
  const serve = async (script: Script) => {
    server = await startServer(script);
    return { model: { model: 'openai:labeller', baseUrl: server.url }, out: scratch() };
  };
  const liked = (day: number, caption: string) => video(hour(24 * day + 1), caption, 'like');
  const items = () =>
    writeTraces({
      ann: [liked(0, 'carp at dawn'), liked(1, 'a new rod'), liked(2, 'carp at dawn'), video(hour(60), 'skipped')],
      bob: [liked(0, 'a new rod'), liked(1, 'garbled')],
    });
  const label: Script = ({ text }) =>
    text.includes('garbled') ? 'no idea' : { json: { category: ' Fishing', keywords: ['Angling', 'angling'] } };

  it('labels each distinct item once, across users and studies, as its dry run says', async () => {
    const options = { ...(await serve(label)), data: items() };
    const dry = await analyzeDrift({ ...options, dryRun: true });
    expect([dry.job!.estimate!.labeller!.requests, server.requests.length, readdirSync(options.out)]).toEqual([
      3,
      0,
      [],
    ]);
    const { study } = await analyzeDrift(options);
    expect(study).toMatchObject({ drift: { value: 0, pairs: 2 }, sources: { model: 4, none: 1 } });
    expect((await analyzeCoverage({ ...options, out: scratch() })).study!.sources.model).toBe(4);
    // The reply that could not be read is asked for again.
    expect(server.requests).toHaveLength(4);
  });

  it('stops at --max-cost with no study, and resumes', async () => {
    const { out } = await serve((seen) => label({ ...seen, text: '' }));
    const prices = join(scratch(), 'prices.json');
    writeFileSync(prices, JSON.stringify({ models: { 'openai:labeller': { input: 1000, output: 1000 } } }));
    const args = ['analyze', 'drift', items(), '--out', out, '--model', 'openai:labeller', '--base-url', server.url];
    const priced = [...args, '--prices', prices, '--concurrency', '1', '--max-cost'];
    const stopped = await omni([...priced, '0.5']);
    expect([stopped.code, stopped.stdout, existsSync(join(out, 'drift.json'))], stopped.stderr).toEqual([1, '', false]);
    expect(server.requests.length).toBeLessThan(3);
    expect((await omniJson([...priced, '5'])).sources.model).toBe(5);
    expect(server.requests).toHaveLength(3);
  });

  const shopping = () => {
    const shop = (day: number, title: string, paid: boolean) =>
      record('E-commerce', hour(24 * day), { item_title: title }, { type: 'purchase', is_pay: paid });
    const past = [liked(0, 'steel sink'), liked(1, 'kettle test'), liked(2, 'lamp test')];
    return writeTraces({ ann: [...past, shop(5, 'steel kettle', true), shop(6, 'lamp', false)] });
  };

  it('keeps the links that the model confirms, and never tells it who converted', async () => {
    const links = [
      { number: 2, role: 'trigger' },
      { number: 9, role: 'root' },
    ];
    const options = await serve(({ text }) => (text.includes('lamp') ? 'unsure' : { json: { links } }));
    const { study, chains } = await analyzeChains({ ...options, data: shopping(), memories: [] });
    expect(chains).toMatchObject([
      { converted: true, spanDays: expect.closeTo(4, 0), links: [{ index: 1, role: 'trigger' }] },
    ]);
    expect(study!.unanswered).toBe(1);
    expect(server.requests).toHaveLength(2);
    for (const { text } of server.requests) expect(text).not.toMatch(/bought|convert/);
  });

  it('leaves out and counts an item whose request keeps failing', async () => {
    const options = await serve((seen) => (seen.text.includes('garbled') ? { status: 500 } : label(seen)));
    const { study, job } = await analyzeDrift({ ...options, data: items(), retries: 0 });
    expect([study!.sources, job!.state]).toMatchObject([{ model: 4, none: 1 }, 'failed']);
  });

  it('gives no study when every request fails', async () => {
    const options = await serve(() => ({ status: 500 }));
    const { study, job } = await analyzeChains({ ...options, data: shopping(), memories: [], retries: 0 });
    expect([study, job!.state]).toEqual([undefined, 'failed']);
  });

  it('replays rag with an embedder', async () => {
    const { model, out } = await serve(() => undefined);
    const { study } = await analyzeChains({ out, data: shopping(), memories: ['rag'], embedder: model });
    expect(study!.memories[0]!.recalled).toMatchObject({ value: 100, links: 2 });
    expect(new Set(server.requests.map(({ api }) => api))).toEqual(new Set(['embeddings']));
  });
});

// docs/analyses.md reports these figures.
describe.skipIf(!TEST_DATA)('drift on outside data', () => {
  it.each([
    ['omnibehavior/demo.json', undefined, 0.829],
    ['locomo/locomo10.json', 'locomo', 0.983],
    ['movielens', 'movielens', 0.908],
  ])('%s', async (path, preset, drift) => {
    const [source, out] = [join(TEST_DATA, 'data', path), join(scratch(), 'data')];
    if (preset) await importData(source, { out, preset });
    const { study } = await analyzeDrift({ data: preset ? out : source, report: false });
    expect(study!.drift.value).toBeCloseTo(drift, 3);
  });
});
