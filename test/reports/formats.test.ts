import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { distributionChart, intervalChart } from '../../reports/charts.js';
import { formatBudget, formatFigure, formatNumber } from '../../reports/format.js';
import { renderTerminal } from '../../reports/render/terminal.js';
import { writeFigures, writeReport } from '../../reports/render/write.js';
import type { Cell, Report } from '../../reports/report.js';
import { scratch } from '../support/omni.js';
import { exampleReport, SECRET } from './example.js';

async function written(report: Report, name: string, noText = false) {
  const file = join(scratch(), name);
  await writeReport(report, file, { text: !noText });
  return { file, text: readFileSync(file, 'utf8') };
}

const tableOf = (columns: string[], rows: Cell[][]): Report => ({
  title: 'T',
  verdict: [],
  notices: [],
  sections: [{ title: 'S', blocks: [{ kind: 'table', columns, rows }] }],
});

describe('numbers', () => {
  it.each([
    [1204.5, {}, '1,204.50'],
    [3.14, { digits: 1, style: 'signed' }, '+3.1'],
    [-0.004, { style: 'signed' }, '0.00'],
    [-12.5, { digits: 1, style: 'percent' }, '-12.5%'],
    [0.00421, { style: 'dollars' }, '$0.0042'],
    [0, { style: 'dollars' }, '$0.00'],
    [null, {}, 'n/a'],
    [Number.NaN, {}, 'n/a'],
  ] as const)('shows %s with %o as %s', (value, look, text) => expect(formatNumber(value, look)).toBe(text));

  it('words intervals and budgets', () => {
    expect(formatFigure({ value: 44.56, interval: [41.2, 47.9], digits: 1 })).toBe('44.6 (95% interval 41.2 to 47.9)');
    expect([32000, 1500, 4096, 800].map(formatBudget)).toEqual(['32k', '1.5k', '4096', '800']);
  });
});

describe('the terminal', () => {
  it('lines up wide characters, and shows a missing figure as missing', () => {
    const text = renderTerminal(exampleReport('plain'), { width: 80 });
    expect(text).toContain(
      [
        'Run                Score  Targets   Cost',
        '─────  ─────────────────  ───────  ─────',
        'plain  44.6 [41.2, 47.9]    6,000  $1.50',
        '模型   -3.0                    12    n/a',
      ].join('\n'),
    );
    expect(text).toMatch(/video, People +10\.00 +─+●─+\n/);
    expect(text).not.toContain('The bars');
  });

  it("lets no user's text drive the terminal", () => {
    const text = renderTerminal(exampleReport('a\x1b[2Jb\x07\r\u202ec\x9b'), { color: false });
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  it('fits any table to the width, and loses no figure', () => {
    const words = fc.string({ unit: fc.constantFrom('a', 'W', ' ', '字', '👩‍👩‍👧'), maxLength: 60, size: 'max' });
    const tables = fc.tuple(fc.array(words, { minLength: 1, maxLength: 4 }), fc.integer({ min: 1, max: 12 }));
    fc.assert(
      fc.property(tables, fc.integer({ min: 60, max: 120 }), ([names, count], width) => {
        const values = Array.from({ length: count }, (_, column) => 100 + column);
        const rows = names.map((name) => [name, ...values.map((value) => ({ value, interval: [1, 999] as const }))]);
        const text = renderTerminal(tableOf(['Run', ...values.map(() => 'A long heading')], rows), { width });
        expect(Math.max(...text.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
        for (const value of values) expect(text.split(`${value}.00`)).toHaveLength(names.length + 1);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('files', () => {
  it('writes Markdown in which text stays text, with its figures beside it', async () => {
    const { file, text } = await written(exampleReport('# a|b <i> ![x](http://y) _z_ snake_case'), 'my report.md');
    expect(text).toContain(
      '| \\# a\\|b \\<i\\> !\\[x\\](http\\://y) \\_z\\_ snake_case | **44.6** [41.2, 47.9] | 6,000 | \\$1.50 |',
    );
    expect(text).toContain('![The points](<my%20report-figures/points.svg>)');
    expect(existsSync(file.replace('.md', '-figures/points.svg'))).toBe(true);
  });

  it('writes LaTeX tables in which text stays text', async () => {
    const { text } = await written(exampleReport('[a_b] 5% & \\input{x}\n$'), 'tables.tex');
    expect(text).toContain('{[}a\\_b{]} 5\\% \\& \\textbackslash{}input\\{x\\} \\$ & \\textbf{44.6} {\\scriptsize');
    expect(text).toContain('\\caption{Scores: An example. A note. The data is synthetic.}');
    expect(text).toContain('\\begin{tabular}{lrrr}');
    expect(text).toContain('$-$3.0 & 12 & n/a');
  });

  it('continues a long LaTeX table in another', async () => {
    const rows = Array.from({ length: 41 }, (_, index) => [`row${index}`]);
    const { text } = await written(tableOf(['Name'], rows), 'long.tex');
    expect(text).toMatch(/row39 .*\\caption\{Continued\. S: T\.\}\s+\\label\{tab:s:2\}.*row40/s);
  });

  it('writes figures with real colours, escaped text and a word on synthetic data', async () => {
    const files = await writeFigures(exampleReport('<b>\x01&'), scratch());
    expect(files).toHaveLength(6);
    for (const file of files) {
      const svg = readFileSync(file, 'utf8');
      expect(Number(/<svg[^>]* width="([\d.]+)"/.exec(svg)![1]) / 600).toBeCloseTo(1, 1);
      expect(svg).toContain('#0072b2');
      expect(svg).toContain('The data is synthetic.');
      expect(svg.trim()).not.toMatch(/var\(|NaN|<b>|\p{Cc}/u);
    }
  });

  it.each(['r.html', 'r.md', 'r.tex', 'r.json'])("leaves users' text out of %s on request", async (name) => {
    if (name !== 'r.tex') expect((await written(exampleReport(), name)).text).toContain(SECRET);
    const { file, text } = await written(exampleReport(), name, true);
    expect(text).not.toContain(SECRET);
    expect(text).not.toContain('u1:1');
    if (name === 'r.md') expect(readdirSync(file.replace('.md', '-figures'))).not.toContain('words.svg');
  });

  it('refuses an unknown extension', async () => {
    await expect(written(exampleReport(), 'r.pdf')).rejects.toThrow(/r\.pdf .* \.html, \.md, \.tex or \.json/);
  });
});

describe('charts', () => {
  const head = { id: 'c', title: 'C', caption: 'C.', axis: { title: 'X' } };
  const rowsOf = (chart: { spec: any }) => chart.spec.data.values;

  it('bins by weight, and keeps values beyond the ends', () => {
    const groups = [{ values: [-5, 0.2, 0.5, 1, Number.NaN], weights: [1, 1, 2, 4, 9] }];
    const rows = rowsOf(distributionChart({ ...head, axis: { title: 'X', domain: [0, 1] }, bins: 2, groups }));
    expect(rows.map((row: any) => [row.x, row.share])).toEqual([
      [0, 0.25],
      [0.5, 0.75],
      [1, 0.75],
    ]);
  });

  it('never draws a missing value as zero', () => {
    const points = [
      { label: 'known', value: 0 },
      { label: 'unknown', value: null },
    ];
    expect(rowsOf(intervalChart({ ...head, points })).map((row: any) => row.label)).toEqual(['known']);
  });
});
