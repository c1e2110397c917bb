import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';

/** The path of Chromium. Tests that need it use `describe.skipIf(!CHROMIUM)`. */
export const CHROMIUM = process.env.OMNI_TEST_CHROMIUM ?? '';
/** The path of a stock Firefox, such as Debian's firefox-esr. */
export const FIREFOX = process.env.OMNI_TEST_FIREFOX ?? '';

export async function launchBrowser(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-quic'] });
}

/**
 * Driven over WebDriver BiDi. From 1.65 Playwright sends a command that Firefox 153 lacks, so package.json holds it at 1.64.
 * That cannot set a page's colour scheme: every page has the one given here.
 */
export async function launchFirefox({
  dark = false,
  downloadsPath,
}: {
  dark?: boolean;
  downloadsPath?: string;
} = {}): Promise<Browser> {
  const { firefox } = await import('playwright-core');
  const firefoxUserPrefs = {
    'layout.css.prefers-color-scheme.content-override': dark ? 0 : 1,
    // Each of these starts a process that no test needs.
    'dom.ipc.processPrelaunch.enabled': false,
    'browser.newtab.preload': false,
    'fission.autostart': false,
  };
  return firefox.launch({ channel: 'moz-firefox', executablePath: FIREFOX, firefoxUserPrefs, downloadsPath });
}

interface Opened {
  page: Page;
  /** Console errors and warnings, uncaught errors, dialogs, and requests for anything but the file or the viewer. */
  faults: string[];
}

/** Waits until every chart in sight is drawn. */
export async function chartsDrawn(page: Page): Promise<void> {
  await page.waitForFunction(
    () =>
      [...document.querySelectorAll('.chart')].every(
        (chart) => 'drawn' in (chart as HTMLElement).dataset || !chart.checkVisibility(),
      ),
    null,
    { polling: 100 },
  );
}

export const openReport = (browser: Browser, file: string, screen = {}): Promise<Opened> =>
  openPage(browser, pathToFileURL(file).href, screen);

export async function openPage(browser: Browser, url: string, { width = 1200, dark = false } = {}): Promise<Opened> {
  const page = await browser.newPage({ viewport: { width, height: 900 }, colorScheme: dark ? 'dark' : 'light' });
  const own = url.startsWith('file:') ? url : new URL('/', url).href;
  const faults: string[] = [];
  page.setDefaultTimeout(120_000);
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => !request.url().startsWith(own) && faults.push(`request: ${request.url()}`));
  await page.goto(url);
  await chartsDrawn(page).catch((error) => {
    throw new Error(`A chart was not drawn: ${faults.join('; ')}`, { cause: error });
  });
  return { page, faults };
}

/** What axe finds serious or critical. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  const { violations }: any = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter((found: any) => ['serious', 'critical'].includes(found.impact))
    .map((found: any) => `${found.id}: ${found.nodes[0].html}`);
}
