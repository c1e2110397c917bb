import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { evaluateAgent } from '../../api/agent/index.js';
import { startViewer, type Viewer } from '../../api/index.js';
import {
  accessibilityFaults,
  CHROMIUM,
  FIREFOX,
  launchBrowser,
  launchFirefox,
  openPage,
  openReport,
} from '../support/browser.js';
import { scratch } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';
import { keen, keenRun, REFUSAL, rightRun, shop, THOUGHT } from './runs.js';

const folder = scratch();
const titlesIn = (page: Page) => page.locator('.entries .entry-title').allTextContents();
const matches = (page: Page, text: string) => page.getByRole('status').getByText(text, { exact: true }).waitFor();
const shows = (page: Page, text: string) =>
  page.locator('.entry[open] :is(p, pre, dd):visible', { hasText: text }).first().waitFor();
const widthOf = (page: Page) => page.evaluate(() => document.documentElement.scrollWidth);

/** From the worst fault to one of its cases, and back to it after a reload. */
async function readCase(page: Page): Promise<void> {
  await page.locator('.card a').first().click();
  await matches(page, '51 of 72 match');
  const [title = ''] = await titlesIn(page);
  expect(title).toMatch(/^u23:/);
  await page.getByText(title, { exact: true }).click();
  await shows(page, THOUGHT);
  await page.reload();
  await shows(page, 'Shopper 23 seems eager.');
  await matches(page, '51 of 72 match');
  await page.getByText('Sent as user').click();
  await shows(page, `code-23-${title.split(':')[1]}`);
  expect(await page.locator('.entry[open] tbody td').allTextContents()).toEqual([
    'clicked',
    'yes (93.0%) ✗ miss',
    'no',
  ]);
  expect(await page.locator('img').count()).toBe(0);
}

async function readRefusal(page: Page): Promise<void> {
  await page.getByLabel('Cases behind a fault').selectOption('');
  await page.getByLabel('Result', { exact: true }).selectOption('No usable reply');
  await matches(page, '3 of 72 match');
  await page.locator('.entry > summary').first().click();
  await shows(page, REFUSAL);
}

describe.skipIf(!CHROMIUM)('in a browser', () => {
  let [browser, viewer, server, data] = [] as unknown as [Browser, Viewer, TestServer, string];
  beforeAll(async () => {
    [data, server, browser] = await Promise.all([shop(), startServer(keen), launchBrowser()]);
    await keenRun(folder, data, server);
    await rightRun(folder, data);
    viewer = await startViewer({ folder, port: 0 });
  });
  afterAll(() => Promise.all([browser, viewer, server].map((each) => each.close())));

  test.each([
    { width: 1300, dark: false },
    { width: 360, dark: true },
  ])('goes from the list to a fault’s case, beside another run’s, and to a refusal: %o', async (screen) => {
    const { page, faults } = await openPage(browser, viewer.url, screen);
    await page.getByRole('link', { name: 'keen' }).click();
    await readCase(page);
    await page.getByLabel('Beside').selectOption('more/right');
    await shows(page, 'it asked no model');
    expect(await page.locator('.entry[open] :is(th, tbody .mark)').allTextContents()).toEqual([
      ...['Question', 'keen', 'more/right', 'Truth'],
      ...['✗ miss', '✓ hit'],
    ]);
    expect([await widthOf(page), await accessibilityFaults(page)]).toEqual([screen.width, []]);
    await readRefusal(page);
    expect(faults).toEqual([]);
  });

  test('keeps the keyboard’s place, opens a linked case from any page, and goes back', async () => {
    const { page } = await openPage(browser, `${viewer.url}run?name=keen#case=u9:gone`, { width: 360 });
    await page.getByText('There is no case u9:gone here.').waitFor();
    for (const first of [20, 40, 60]) {
      await page.getByRole('button', { name: 'Show more' }).press('Enter');
      await page.locator(`.entries > :nth-child(${first + 1}) > summary:focus`).waitFor();
    }
    const [earlier = '', last = ''] = (await titlesIn(page)).slice(-2);
    await page.evaluate((title) => location.assign(`#case=${title}`), last);
    await page.getByRole('link', { name: 'Earlier' }).click();
    await matches(page, '3 of 72 match');
    expect(await page.locator('.entry[open] .entry-title').textContent()).toBe(earlier);
    await page.goBack();
    await page.locator('.linked summary:focus', { hasText: last }).waitFor();
  });

  test('follows a live run to its verdict, and leaves an open case open', async () => {
    let release = (): void => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const { page, faults } = await openPage(browser, viewer.url, { dark: true });
    server.script = (seen) => (seen.text.includes('code-0-') ? keen(seen) : held.then(() => keen(seen)));
    const running = keenRun(folder, data, server, { out: join(folder, 'live'), report: false });
    await page.getByRole('link', { name: 'live' }).click();
    await page.getByText(/Running.*3 of 72 answered.*spent/).waitFor();
    await page.locator('.entry > summary').first().click();
    release();
    await running;
    await page.getByText('not fit for').first().waitFor();
    await page.locator('.entry-tally', { hasText: 'No answer yet' }).first().waitFor({ state: 'detached' });
    expect([await page.locator('.entry[open]').count(), faults]).toEqual([1, []]);
  });

  test('the offline report does the same from one file', async () => {
    const { page, faults } = await openReport(browser, join(folder, 'keen/report.html'), { width: 360 });
    await readCase(page);
    expect(await widthOf(page)).toBe(360);
    await readRefusal(page);
    expect(faults).toEqual([]);
  });

  test('an agent’s transcript is indented and filtered, and "missed" does not look like "met"', async () => {
    await evaluateAgent({ limit: 3, model: 'baseline:oracle', workers: 1, report: false, out: join(folder, 'oracle') });
    await evaluateAgent({ limit: 3, model: 'baseline:idle', workers: 1, report: false, out: join(folder, 'idle') });
    const { page } = await openPage(browser, `${viewer.url}run?name=idle#result=Failed&beside=oracle`);
    await page.locator('.entry > summary').first().click();
    await page
      .locator('.turn.tool pre', { hasText: /\{\n {2}"/ })
      .first()
      .waitFor();
    const [missed, met] = await Promise.all(
      ['✗ missed', '✓ met'].map((text) =>
        page
          .getByText(text)
          .first()
          .evaluate((mark) => getComputedStyle(mark).color),
      ),
    );
    expect(missed).not.toBe(met);
    await page.getByLabel('Result', { exact: true }).selectOption('Missed there, not here');
    await matches(page, '0 of 3 match');
  });

  test.skipIf(!FIREFOX)('Firefox reads a case and a refusal', async () => {
    const firefox = await launchFirefox({ dark: true });
    try {
      const { page, faults } = await openPage(firefox, `${viewer.url}run?name=keen`, { width: 500 });
      await readCase(page);
      await readRefusal(page);
      expect(faults).toEqual([]);
    } finally {
      await firefox.close();
    }
  });
});
