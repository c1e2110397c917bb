// How quick the viewer is on a large run: node bench/viewer.mjs [CASES] [FOLDER]
// Run `npm run build` first. The runs are made once in FOLDER, if one is named. With OMNI_TEST_CHROMIUM, a page is timed too.

import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { startViewer } from '../dist/api/view.js';
import { hashOf } from '../dist/src/base/hash.js';
import { openKeeper } from '../dist/src/runs/exchanges/keeper.js';
import { LOG_COLUMNS, writeLog } from './logs.mjs';
import { measure } from './measure.mjs';
import { cpuSecondsSince, scratchFolder } from './tools.mjs';

const [USERS, EACH] = [25, 20];
const cases = Number(process.argv[2] ?? 100_000);
const home = process.argv[3] ?? scratchFolder();
const [data, folder] = [join(home, 'data'), join(home, 'runs')];
const ask = async (path, parameters) => {
  const response = await fetch(`${viewer.url}${path}?${new URLSearchParams({ name: 'a', ...parameters })}`);
  if (!response.ok) throw new Error(await response.text());
  return path.startsWith('api/') ? response.json() : response.text();
};

/** Copies a run's users until it has enough cases, and gives their ids. Its stored scores stay as they were. */
function enlarge(run) {
  const file = join(run, 'journal.jsonl');
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  const ofCases = lines.filter((line) => /^\{"type":"\w+","key":"u\d+:/.test(line));
  const own = ofCases.flatMap((line) => /^\{"type":"target","key":"([^"]+)"/.exec(line)?.[1] ?? []);
  const copies = Array.from({ length: Math.round(cases / own.length) }, (_, copy) => `c${copy}`);
  const plan = JSON.parse(lines.find((line) => line.startsWith('{"type":"plan"')));
  plan.value.targets = copies.length * own.length;
  writeFileSync(file, `${JSON.stringify(plan)}\n`);
  const text = `${ofCases.join('\n')}\n`;
  for (const copy of copies) appendFileSync(file, text.replace(/"(key|user)":"u/g, `"$1":"${copy}u`));
  return copies.flatMap((copy) => own.map((id) => copy + id));
}

/** A baseline asks no model, so each case is given a made-up exchange with a prompt of 2 kB. */
async function addExchanges(run, ids) {
  const keeper = openKeeper(run, console.error);
  const lines = Array.from({ length: 5000 }, (_, line) => hashOf(line));
  for (let start = 0; start < ids.length; start += 500) {
    for (const [place, target] of ids.slice(start, start + 500).entries()) {
      const request = { messages: [{ role: 'user', content: lines.slice(place * 9, place * 9 + 31).join('\n') }] };
      const exchange = { role: 'simulator', model: 'm', key: target, request, text: 'Yes', failedTries: [] };
      const kept = keeper.about({ target }, () => keeper.keep(exchange));
      if (place === 499) await kept;
    }
  }
  await keeper.close();
}

if (!existsSync(join(folder, 'b'))) {
  const log = await writeLog(join(scratchFolder(), 'log.csv'), 2 * USERS * EACH, USERS);
  measure(home, ['import', log, ...LOG_COLUMNS, '--out', data]);
  const flags = `--model baseline:never --targets ${EACH} --budget 1000 --no-report`.split(' ');
  measure(home, ['eval', data, ...flags, '--out', join(folder, 'a')]);
  await addExchanges(join(folder, 'a'), enlarge(join(folder, 'a')));
  cpSync(join(folder, 'a'), join(folder, 'b'), { recursive: true });
}

const viewer = await startViewer({ folder, port: 0 });
async function timed(name, work) {
  const [before, began] = [process.cpuUsage(), performance.now()];
  const result = await work();
  const clock = (performance.now() - began) / 1000;
  console.log(`${name}: ${cpuSecondsSince(before).toFixed(3)} CPU s, ${clock.toFixed(3)} s by the clock`);
  return result;
}
const find = (filters, from = 0) => ask('api/cases', { filters: new URLSearchParams(filters), from });

await timed('The list of runs', () => ask(''));
const { size } = await timed('Opening a run, to its first cases', () => find({}));
await timed('Its filters, once', () => ask('api/menus'));
const { rows } = await timed('The last page', () => find({}, size - EACH));
const { title } = rows[0];
await timed('A filter', () => find({ result: 'Any miss' }));
await timed('A search', () => find({ search: 'dwell c17' }));
await timed('A fault’s cases', () => find({ fault: 'rates-1' }));
await timed('A case', () => ask('api/case', { title }));
await timed('Its exchanges, the first time', () => ask('api/exchanges', { title }));
await timed('Another’s exchanges', () => ask('api/exchanges', { title: rows[1].title }));
console.log(`${size} cases in ${Math.round(process.memoryUsage().rss / 2 ** 20)} MB`);
await timed('A second run beside it, once', () => find({ beside: 'b' }));
await timed('Where they differ', () => find({ beside: 'b', result: 'Results differ' }));
console.log(`Two runs in ${Math.round(process.memoryUsage().rss / 2 ** 20)} MB`);

if (process.env.OMNI_TEST_CHROMIUM) {
  const browser = await chromium.launch({ executablePath: process.env.OMNI_TEST_CHROMIUM, args: ['--disable-quic'] });
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(`${viewer.url}run?name=a#case=${title}`);
  await page.locator('.exchange').waitFor({ timeout: 120_000 });
  const { metrics } = await devtools.send('Performance.getMetrics');
  const cpu = metrics.find(({ name }) => name === 'TaskDuration').value;
  console.log(`A link to a case: ${cpu.toFixed(2)} CPU s on the page's thread`);
  await browser.close();
}
await viewer.close();
