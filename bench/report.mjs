// What a run's report costs to write and to open: node bench/report.mjs RUN [PICTURE.png]
// Run `npm run build` first, and set OMNI_TEST_CHROMIUM to Chromium's path. With a picture, it also saves the page down to its card.

import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { scoreRun } from '../dist/analyses/scores.js';
import { writeReport } from '../dist/reports/render/write.js';
import { loadEvaluation, omniBehavior } from '../dist/suites/omnibehavior/benchmark.js';
import { cpuSecondsSince } from './tools.mjs';

const [folder, picture] = process.argv.slice(2);
const executablePath = process.env.OMNI_TEST_CHROMIUM;
if (!folder || !executablePath)
  throw new Error('Usage: OMNI_TEST_CHROMIUM=PATH node bench/report.mjs RUN [PICTURE.png]');

const run = loadEvaluation(folder);
const scores = scoreRun(run);
const before = process.cpuUsage();
const file = `${folder}/report.html`;
await writeReport(omniBehavior.report(run, scores, {}), file);
const seconds = cpuSecondsSince(before).toFixed(2);
const megabytes = (statSync(file).size / 1e6).toFixed(1);
console.log(`${run.cases.length} targets: ${megabytes} MB, written in ${seconds} CPU s`);

const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
const page = await browser.newPage({ viewport: { width: 1290, height: 1000 }, deviceScaleFactor: picture ? 1.5 : 1 });
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
async function reached(name, condition) {
  await page.waitForFunction(condition, null, { polling: 25, timeout: 120_000 });
  const { metrics } = await devtools.send('Performance.getMetrics');
  const cpu = metrics.find((metric) => metric.name === 'TaskDuration').value;
  const clock = (await page.evaluate(() => performance.now())) / 1000;
  console.log(`${name}: ${cpu.toFixed(2)} CPU s on the page's thread, ${clock.toFixed(2)} s by the clock`);
}
await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' });
await reached(
  'Text, explorer and first chart',
  () => document.querySelector('.entry') && document.querySelector('[data-drawn]'),
);
await reached(
  'Every chart',
  () => ![...document.querySelectorAll('.chart:not([data-drawn])')].some((chart) => chart.checkVisibility()),
);
if (picture) {
  const { y, height } = await page.locator('.card').boundingBox();
  await page.screenshot({ path: picture, fullPage: true, clip: { x: 0, y: 0, width: 1130, height: y + height + 24 } });
}
await browser.close();
