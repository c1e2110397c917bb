import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeReport } from '../../reports/render/write.js';
import { accessibilityFaults, CHROMIUM, chartsDrawn, launchBrowser, openReport } from '../support/browser.js';
import { scratch } from '../support/omni.js';
import { entry, exampleReport, HOSTILE } from './example.js';

describe.skipIf(!CHROMIUM)('a page in Chromium', () => {
  let browser: Browser;
  let file: string;
  beforeAll(async () => {
    file = join(scratch(), 'report.html');
    await writeReport(exampleReport(), file);
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  it.each([
    { width: 1300, dark: false },
    { width: 360, dark: true },
  ])('draws every chart, fits the screen and shows markup as text: %o', async (screen) => {
    const { page, faults } = await openReport(browser, file, screen);
    await page.getByText('More charts').click();
    await page.getByText('u0:0', { exact: true }).click();
    await chartsDrawn(page);
    expect(await page.locator('.chart svg').count()).toBe(6);
    expect(await page.locator('.entry dd').textContent()).toBe(HOSTILE);
    expect(await page.locator('td').first().textContent()).toBe(HOSTILE);
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(screen.width);
    const blue = await page
      .locator('.mark-symbol.role-mark path')
      .first()
      .evaluate((mark) => getComputedStyle(mark).fill);
    expect(blue).toBe(screen.dark ? 'rgb(86, 180, 233)' : 'rgb(0, 114, 178)');
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(faults).toEqual([]);
  });

  it('unpacks a large explorer', async () => {
    const large = join(scratch(), 'large.html');
    const entries = Array.from({ length: 12_000 }, (_, index) => ({ ...entry(index), title: `目标 ${index}` }));
    const blocks = [{ kind: 'explorer', about: '', filters: ['User'], entries }] as const;
    await writeReport({ ...exampleReport(), sections: [{ title: 'Targets', blocks }] }, large);
    expect(statSync(large).size).toBeLessThan(1e6);
    const { page, faults } = await openReport(browser, large);
    await page.getByLabel('Search').fill('目标 11999');
    expect(await page.getByRole('status').textContent()).toBe('1 of 12,000 match');
    expect(faults).toEqual([]);
  });

  it('filters entries by user, scenario, result and words', async () => {
    const { page, faults } = await openReport(browser, file);
    const titles = () => page.locator('.entry-title').allTextContents();
    expect(await titles()).toHaveLength(20);
    await page.getByRole('button', { name: 'Show more' }).click();
    expect(await titles()).toHaveLength(40);
    await page.getByLabel('Result').selectOption('Unanswered');
    expect(await titles()).toEqual(['u1:7']);
    await page.getByLabel('Result').selectOption('Any miss');
    await page.getByLabel('User', { exact: true }).selectOption('u1');
    expect(await titles()).toEqual(['u1:10', 'u1:25', 'u1:40', 'u1:55']);
    await page.getByLabel('Scenario').selectOption('video');
    expect(await titles()).toEqual(['u1:25', 'u1:55']);
    await page.getByLabel('Search').fill('WROTE 55');
    // Leaving the box must not rebuild the list under the click.
    await page.getByText('u1:55').click();
    expect(await page.locator('.entry li').textContent()).toBe('earlier than 55');
    expect(await page.getByRole('status').textContent()).toBe('1 of 60 match');
    expect(faults).toEqual([]);
  });
});
