import { expect, it } from 'vitest';
import { distributionChart, intervalChart, lineChart, scatterChart } from '../../reports/charts.js';
import { cutAmong } from '../../reports/format.js';
import { chartCsv } from '../../reports/page/csv.js';
import { renderFigure } from '../../reports/render/svg.js';
import type { Chart } from '../../reports/report.js';

const head = { id: 'a', title: 'A', caption: 'A.' };
const axes = { x: { title: 'Budget' }, y: { title: 'Score' } };
const svgOf = async (chart: Chart) => (await renderFigure(chart)).svg;
const found = (svg: string, pattern: RegExp) => [...svg.matchAll(pattern)].map(([, part]) => part!);
const marksOf = (svg: string, kind: string) =>
  found(svg, new RegExp(`<g class="mark-${kind} role-mark[^>]*>(.*?)</g>`, 'g')).join('');
const dashesOf = (svg: string) => found(marksOf(svg, 'line'), /stroke-dasharray="([^"]+)"/g);
const curves = (...heights: number[]) =>
  heights.flatMap((height, place) => [1, 2, 3].map((x) => ({ x, y: height * x, series: `s${place}` })));

it('shows each of three equal series, and moves none that stands alone', async () => {
  const placesOf = (svg: string) => found(marksOf(svg, 'symbol'), /translate\(([^)]*)\)/g);
  const equal = await svgOf(lineChart({ ...head, ...axes, points: curves(1, 1, 1.001, 2) }));
  expect(dashesOf(equal)).toEqual(['14,7', '7,14']);
  const apart = await svgOf(lineChart({ ...head, ...axes, points: curves(1, 1.3, 1.6, 2) }));
  expect(dashesOf(apart)).toEqual([]);
  const acrossOf = (svg: string) => new Set(placesOf(svg).map((place) => Number.parseFloat(place))).size;
  expect([acrossOf(equal), acrossOf(apart)]).toEqual([9, 3]);
  expect(acrossOf(await svgOf(scatterChart({ ...head, ...axes, points: curves(1, 1) })))).toBe(6);
  const groups = ['People', 'Simulated'].map((series) => ({ series, values: [1, 2, 2, 5] }));
  expect(dashesOf(await svgOf(distributionChart({ ...head, axis: axes.x, groups })))).toEqual(['7,7']);
});

it.each([
  [[0.02, 3.4], '0.0'],
  [[0, 12], '0'],
  [[-1, 3], '−1'],
  [[0.96, 1.04], '0.96'],
])('the first tick of an axis for %j is %s', async (values, first) => {
  const points = values.map((value) => ({ label: `at ${value}`, value }));
  const svg = await svgOf(intervalChart({ ...head, axis: { title: 'Ratio' }, points, reference: 1 }));
  expect(found(svg, />(−?[\d.]+)<\/text>/g)[0]).toBe(first);
});

it('saves the numbers that a chart shows, and text that a spreadsheet will not run', () => {
  const points = [
    { label: '=1+1', value: -0.3, interval: [-1, 0.1 + 0.2] as const },
    { label: 'say "hi", 模型', value: 2 },
  ];
  expect(chartCsv(intervalChart({ ...head, axis: axes.y, points }).spec)).toBe(
    `\ufeff"Row","Score","Interval from","Interval to"\r\n"'=1+1",-0.3,-1,0.3\r\n"say ""hi"", 模型",2,,\r\n`,
  );
  const groups = ['a', 'b'].map((series) => ({ series, values: [0, 0, 0, 4] }));
  expect(chartCsv(distributionChart({ ...head, axis: axes.y, bins: 2, groups }).spec).split('\r\n')).toEqual([
    '\ufeff"Series","Score, from","Score, to","Share"',
    ...['"a",0,2,0.75', '"a",2,4,0.25', '"b",0,2,0.75', '"b",2,4,0.25', ''],
  ]);
});

it('cuts a long name only where no other would read the same', () => {
  const names = ['a long name, the first', 'a long name, the second', 'another long name'];
  expect(names.map(cutAmong([...names, ...names], 10))).toEqual([
    names[0],
    names[1],
    expect.stringMatching(/^another.*…$/),
  ]);
});
