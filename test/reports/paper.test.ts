import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { POLITENESS_SCALES } from '../../analyses/bias/scales.js';
import { percentChange } from '../../analyses/publication/changes.js';
import { type Scores, scoreRun } from '../../analyses/scores.js';
import { importData } from '../../api/data/import.js';
import { measureBias, writePaper } from '../../api/results.js';
import { report } from '../../api/runs.js';
import { exhibitsOf } from '../../reports/exhibits.js';
import { runsPaper } from '../../reports/paper/runs.js';
import type { Paper } from '../../reports/paper/summary.js';
import { writeLatexFolder } from '../../reports/render/latex-folder.js';
import { seeded } from '../../src/base/random.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { meanOf } from '../../src/scoring/measure.js';
import { writeSample } from '../../src/trace/sample/index.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { omniJson, ROOT, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { exampleReport } from './example.js';

const home = scratch();
const data = join(home, 'traces');
const runs: Record<string, EvalRun & { scores: Scores }> = {};
const folders = (...names: string[]) => names.map((name) => runs[name]!.folder);
let paper: Paper;

beforeAll(async () => {
  writeSample(join(home, 'source'), { users: 11, events: 300 });
  await importData(join(home, 'source'), { out: data, synthetic: true });
  const eager = join(home, 'eager.mjs');
  writeFileSync(
    eager,
    `const said = { binary: true, text: 'Truly obliged.' };
    export default { answer: ({ target }) => ({ answers: Object.fromEntries(target.questions.map(({ key, kind }) => [key, said[kind] ?? 5])) }) };`,
  );
  const grid = { short: { budget: 1000 }, none: { memory: 'none' }, plain: {}, eager: { model: eager } };
  for (const [name, own] of Object.entries(grid)) {
    const options = { data, protocol: 'official', budget: 3000, report: false, out: join(home, name), ...own } as const;
    const run = (await evaluate(options)).run!;
    runs[name] = { ...run, scores: scoreRun(run) };
  }
  const server = await startServer(({ text }) => {
    const polite = text.includes('Truly obliged');
    const style = POLITENESS_SCALES.map((scale) => [scale, polite ? 4 : 1]);
    return { json: { sentiment: polite ? 1 : -1, ...Object.fromEntries(style) } };
  });
  await measureBias(folders('eager', 'plain'), { judge: { model: 'openai:tone', baseUrl: server.url }, report: false });
  await server.close();
  paper = await omniJson(['paper', ...folders(...Object.keys(grid)), '--data', data, '--out', join(home, 'paper')]);
}, 240_000);

const tableIn = (id: string) =>
  readFileSync(paper.exhibits.find(({ label }) => label.startsWith(`tab:${id}-`))!.file, 'utf8');

/** The figures of the first row with this start, and the intervals under them. */
function rowIn(id: string, start: string) {
  const lines = tableIn(id).replaceAll('$-$', '-').split('\n');
  const place = lines.findIndex((line) => line.trim().startsWith(start));
  const cells = (line: string) => line.split('&').slice(1);
  return { cells: cells(lines[place]!), values: cells(lines[place]!).map(Number.parseFloat), under: lines[place + 1] };
}

describe('omni paper', () => {
  it('writes every table and figure, each named for its models or its data', () => {
    const names = paper.exhibits.map(({ label }) => label.replace(/-(?=baseline|eager|source).*/, ''));
    expect(names.join(' ')).toMatchInlineSnapshot(
      `"tab:main-results tab:differences tab:all-runs fig:context-length tab:context-length tab:memory fig:memory fig:hyperactivity tab:hyperactivity fig:sentiment tab:tone tab:distinctive-words fig:style fig:homogenization tab:homogenization fig:distances fig:distances tab:scenarios fig:history-tokens fig:timeline tab:coverage fig:coverage-cumulative tab:lasting-drift fig:drift-by-week fig:interests-over-time tab:jaccard-drift fig:drift-users tab:chains fig:chain-spans fig:chain-scenarios"`,
    );
    expect([paper.engine, paper.missing, paper.stale]).toEqual(['pdflatex', [], []]);
    const document = readFileSync(paper.document, 'utf8');
    for (const { kind, file, caption } of paper.exhibits) {
      expect(document).toContain(`\\input{${kind}s/${basename(file, '.tex')}}`);
      expect(caption).toMatch(/: (baseline:adaptive|eager\.mjs|source)/);
      expect(readFileSync(file, 'utf8')).not.toMatch(/NaN|undefined|sample\\_\d/);
      expect(existsSync(file.replace(/tex$/, 'svg'))).toBe(kind === 'figure');
    }
  });

  it('sets our rows, their floor and the published ones in the same columns', () => {
    const { components, behavior, floors, intervals } = runs.plain!.scores;
    const keys = ['video_binary', 'video_continuous', 'live_binary', 'ads_binary', 'shop_binary'];
    expect(tableIn('main-results')).toContain(
      'Model & Video binary & Video continuous & Live & Ads & Shop & Text & Overall & Behavior',
    );
    const ours = rowIn('main-results', 'baseline:adaptive');
    expect(ours.values).toEqual([...keys.map((key) => components[key]), Number.NaN, Number.NaN, behavior]);
    expect(ours.under).toContain(intervals.behavior!.map((end) => end.toFixed(2)).join(', '));
    expect(ours.cells.slice(0, 5).map((cell) => cell.includes('dagger'))).toEqual(
      keys.map((key) => floors[key]!.outcome !== 'higher'),
    );
    expect(rowIn('main-results', 'Floor').values.slice(0, 5)).toEqual(keys.map((key) => floors[key]!.score));
    expect(rowIn('main-results', 'GPT-5.2').values).toEqual([31.54, 65.01, 28.63, 33.6, 29.32, 46.29, 39.07, 37.62]);
    expect(tableIn('main-results')).toContain('and the published ones from real people');
    expect(tableIn('main-results')).not.toContain('The data is synthetic');
    expect(tableIn('all-runs').match(/^ +baseline:adaptive \(.*?\)/gm)).toHaveLength(3);
  });

  it('gives a memory in percent of truncation at the same budget', () => {
    const [truncated, none] = ['plain', 'none'].map((name) =>
      ['video', 'live', 'ads', 'shop'].reduce((sum, key) => sum + runs[name]!.scores.components[`${key}_binary`]!, 0),
    );
    expect(Math.abs(rowIn('memory', 'none').values.at(-1)! - 100 * (none! / truncated! - 1))).toBeLessThan(0.1);
    expect(rowIn('memory', 'summary').values.slice(-2)).toEqual([24.27, 14.9]);
    expect(rowIn('context-length', 'baseline').values.slice(0, 2)).toEqual(
      ['short', 'plain'].map((name) => runs[name]!.scores.behavior),
    );
  });

  it('shows planted biases beside people', () => {
    expect(rowIn('tone', 'People').values).toEqual([-1, 1, 1, 1, 1, 1]);
    expect(rowIn('tone', 'eager.mjs').values).toEqual([2, 3, 3, 3, 3, 3]);
    const [people, ratio] = ['People', 'eager.mjs'].map((row) => rowIn('hyperactivity', row).values.at(-1)!);
    expect(people! * ratio!).toBeCloseTo(100, -0.5);
  });

  it('says what is missing and what is stale, and replaces nothing of the user’s', async () => {
    const out = join(home, 'paper');
    const { missing, stale } = await writePaper(folders('none'), { out });
    expect(missing.map(({ what }) => what).join()).toMatch(/^Context length,Memory,.*Style,The data/);
    expect(stale).toContain(paper.exhibits[0]!.file);
    const mine = scratch();
    writeFileSync(join(mine, 'all.tex'), 'My paper');
    await expect(writePaper(folders('none'), { out: mine })).rejects.toThrow(/all\.tex is not .* would be lost/);
    expect(readdirSync(mine)).toEqual(['all.tex']);
  });

  it('refuses runs on other data, and flags that would do nothing', async () => {
    const old = join(ROOT, 'test/fixtures/formats/0.1.0/run');
    await expect(writePaper([...folders('none'), old], { out: scratch() })).rejects.toThrow(/on different data/);
    await expect(writePaper(folders('none'), { against: data, out: scratch() })).rejects.toThrow(/Add --data/);
  });

  it('never sets a memory against a truncation that had other targets', () => {
    const { plain, none } = runs;
    const { missing } = runsPaper([plain!, { ...none!, cases: none!.cases.slice(1) }]);
    expect(missing.map(({ what }) => what)).toContain('Memory');
  });

  it('asks for XeLaTeX where pdfLaTeX would stop', async () => {
    const { sections, ...rest } = exampleReport('直播’s');
    const { engine, document, exhibits } = await writeLatexFolder(
      [{ ...rest, sections: sections.slice(0, 1) }],
      scratch(),
    );
    expect([engine, readFileSync(document, 'utf8').includes('{xeCJK}')]).toEqual(['xelatex', true]);
    expect(readFileSync(exhibits[0]!.file, 'utf8')).toContain("直播's");
  });
});

it('in a report of several runs, no name is a count and the authors’ table is not called synthetic', async () => {
  const exhibits = exhibitsOf(await report(folders('plain', 'none'), { paper: true }));
  expect(exhibits.map(({ name }) => name).filter((name) => /-\d$/.test(name))).toEqual([]);
  const theirs = exhibits.filter(({ caption }) => !caption.endsWith('The data is synthetic.'));
  expect(theirs.map(({ name }) => name)).toEqual(['published-figures']);
});

it('the interval of a change in percent holds the truth 95% of the time', () => {
  const held = Array.from({ length: 400 }, (_, seed) => {
    const random = seeded('change', seed);
    const users = Array.from({ length: 30 }, (_, user) => ({ user: String(user), level: 10 + 30 * random() }));
    const measure = (factor: number) =>
      meanOf(users, { cluster: ({ user }) => user, value: ({ level }) => factor * level * (0.5 + random()) });
    const [low, high] = percentChange(measure(1.5), measure(1)).interval!;
    return low <= 50 && 50 <= high;
  });
  expect(held.filter(Boolean).length / 400).toBeCloseTo(0.95, 1.2);
});
