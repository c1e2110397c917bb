import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { once } from '../../src/base/collections.js';
import { CHROMIUM, FIREFOX, launchBrowser, launchFirefox, openReport } from '../support/browser.js';
import { readJson, scratch } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';
import { writeScratch } from '../support/tables.js';
import { flawsOfPage } from './inspect.js';
import { alike, kindsOf } from './kinds.js';

let server: TestServer;
beforeAll(async () => {
  server = await startServer(alike);
});
afterAll(() => server.close());

const KINDS = Object.entries(kindsOf(() => server.url)).map(([kind, make]) => ({ kind, fileOf: once(make) }));

/** For each chart of a page, whether it holds no number below 0. */
function neverNegative(file: string): boolean[] {
  const specs = readFileSync(file, 'utf8').matchAll(
    /class="chart".*?<script type="application\/json">(.*?)<\/script>/g,
  );
  return [...specs].map(([, spec]) => !/(?<!"nudge"):-\d|\[-\d/.test(spec!));
}

/** Waits until the charts are drawn to the page's width, and the tables are fitted. */
async function settled(page: Page): Promise<void> {
  await page.waitForFunction(
    () =>
      [...document.querySelectorAll<HTMLElement>('.chart')].every(
        (chart) => Math.abs(Number(chart.dataset.drawn) - chart.clientWidth) < 20,
      ),
    null,
    { polling: 100 },
  );
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
}

/** Firefox cannot be told another scheme once it runs. It starts dark, and the page's dark rules are switched off and on. */
function switchRules(dark: boolean): void {
  const rules = [...document.styleSheets[0]!.cssRules].filter((rule) => rule instanceof CSSMediaRule);
  for (const { media } of rules)
    media.mediaText = media.mediaText.replace(/(?<=prefers-color-scheme: )\w+/, dark ? 'dark' : 'light');
}

const downloads = scratch();

/** The name and content of what a button saves. Firefox's driver tells of no download, so there the folder is watched. */
async function savedBy(page: Page, format: string): Promise<[string, Buffer]> {
  const button = page.getByRole('button', { name: `Save as ${format}` });
  if (page.context().browser()?.browserType().name() === 'chromium') {
    const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }
  await button.click();
  const isWhole = (name: string) => name.endsWith(format.toLowerCase()) && statSync(join(downloads, name)).size > 0;
  const name = await vi.waitUntil(() => readdirSync(downloads).find(isWhole), { timeout: 120_000 });
  return [name, readFileSync(join(downloads, name))];
}

describe.each([
  { name: 'Chromium', path: CHROMIUM, launch: launchBrowser },
  { name: 'Firefox', path: FIREFOX, launch: () => launchFirefox({ dark: true, downloadsPath: downloads }) },
])('each kind of report in $name', ({ name, path, launch }) => {
  let browser: Browser | undefined;
  let tab: Awaited<ReturnType<typeof openReport>> | undefined;
  afterAll(() => browser?.close());

  /** One tab opens every page, since each new one costs a process. It gives what has gone wrong since. */
  async function open(file: string, width: number) {
    browser ??= await launch();
    tab ??= await openReport(browser, writeScratch('blank.html', '<!doctype html>'));
    const { page, faults } = tab;
    const url = pathToFileURL(file).href;
    await page.evaluate(() => document.body.replaceChildren());
    await page.setViewportSize({ width, height: 800 });
    faults.length = 0;
    await page.goto(url);
    return { page, faults: () => faults.filter((fault) => fault !== `request: ${url}`) };
  }

  it.skipIf(!path).each(KINDS)('$kind reads at desktop and phone width, in light and dark', async ({ fileOf }) => {
    const file = await fileOf();
    const { page, faults } = await open(file, 1280);
    const found: string[] = [];
    await page.evaluate(() => {
      for (const fold of document.querySelectorAll<HTMLDetailsElement>('details:not(.advice, .explorer *)'))
        fold.open = true;
    });
    for (const width of [1280, 360]) {
      await page.setViewportSize({ width, height: 800 });
      await settled(page);
      for (const colorScheme of ['dark', 'light'] as const) {
        if (name === 'Firefox') await page.evaluate(switchRules, colorScheme === 'dark');
        else await page.emulateMedia({ colorScheme });
        expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe(colorScheme);
        const flaws = await page.evaluate(flawsOfPage, neverNegative(file));
        found.push(...flaws.map((flaw) => `${width}, ${colorScheme}: ${flaw}`));
      }
    }
    expect([...found, ...faults()]).toEqual([]);
  });

  it.skipIf(!path)('saves a chart as SVG, PNG and CSV, the same from a dark phone as for a paper', async () => {
    const { fileOf } = KINDS.find(({ kind }) => kind === 'experiment')!;
    const { page, faults } = await open(await fileOf(), 360);
    if (name === 'Chromium') await page.emulateMedia({ colorScheme: 'dark' });
    const saved = async (format: string): Promise<Buffer> => {
      const [file, content] = await savedBy(page, format);
      expect(file).toMatch(new RegExp(`^effects-.*\\.${format.toLowerCase()}$`));
      return content;
    };
    const svg = String(await saved('SVG'));
    expect(svg).toMatch(/^<svg [^>]*width="600".*today.*only.*fill="#0072b2"/s);
    expect(svg).not.toContain('var(');
    const png = await saved('PNG');
    expect([String(png.subarray(1, 4)), png.readUInt32BE(16)]).toEqual(['PNG', 1800]);
    const { effects } = readJson(join(dirname(await fileOf()), 'scores.json'));
    const rows = String(await saved('CSV'))
      .trim()
      .split('\r\n')
      .slice(1);
    expect(
      rows.map((row) =>
        row
          .split(',')
          .slice(1, 3)
          .map((cell) => JSON.parse(cell)),
      ),
    ).toEqual(effects.map(({ arm, effect }: any) => [arm, expect.closeTo(100 * effect, 9)]));
    expect(faults()).toEqual([]);
  });
});
