// All that the viewer serves. Each answer is made from a run, and none is a file of the folder.
import { keepBlocks } from '../../reports/blocks.js';
import type { Entry } from '../../reports/cases/types.js';
import { tallyOf } from '../../reports/page/catalogue.js';
import { type Found, menusOf, neighboursOf, PAGE_SIZE, placesFor, type Row, rowOf } from '../../reports/page/find.js';
import type { Outline, ServedCase } from '../../reports/page/served.js';
import { renderHtml } from '../../reports/render/html.js';
import { listPage, runPage, runsHtml, verdictHtml, viewerScript, viewerStyles } from '../../reports/viewer/pages.js';
import { standingHtml } from '../../reports/viewer/standing.js';
import { InputError } from '../../src/base/errors.js';
import { isObject } from '../../src/base/json.js';
import { NotFound, type Shelf } from './shelf.js';
import type { OpenRun } from './watched-run.js';

const MOST_ROWS = 2000;

export interface Answer {
  type: 'text/html' | 'text/css' | 'text/javascript' | 'application/json' | 'text/plain';
  body: string;
  /** It states which scripts of its own may run. */
  isReport?: boolean;
}

type Route = (asked: URLSearchParams) => Promise<Answer> | Answer;

async function entryIn(run: OpenRun, title: string): Promise<Entry | undefined> {
  const place = (await run.catalogue()).places.get(title);
  return place === undefined ? undefined : run.casebook.entryAt(place);
}

function wholeNumber(asked: URLSearchParams, name: string, unless: number): number {
  const value = Number(asked.get(name) ?? unless);
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new InputError(`${name} must be a whole number from 0.`);
}

/** By path. */
export function routesOf(shelf: Shelf, folder: string): Map<string, Route> {
  const nameIn = (asked: URLSearchParams): string => asked.get('name') ?? '';
  async function opened(name: string): Promise<OpenRun> {
    const run = await shelf.open(name);
    if (!run) throw new NotFound(`${name} has yet to choose its cases.`);
    return run;
  }
  /** `filters` is the page's address, after the #. */
  async function sidesIn(asked: URLSearchParams) {
    const filters = new URLSearchParams(asked.get('filters') ?? '');
    const beside = filters.get('beside');
    return { filters, beside, own: await opened(nameIn(asked)), other: beside ? await opened(beside) : undefined };
  }
  async function rowFor(entry: Entry, other: OpenRun | undefined): Promise<Row> {
    if (!other) return rowOf(entry);
    const there = await entryIn(other, entry.title);
    return { ...rowOf(entry), beside: there ? tallyOf(there) : null };
  }
  async function dataOf(name: string): Promise<unknown> {
    const { data } = (await shelf.run(name)).header.settings;
    return isObject(data) ? data.hash : undefined;
  }

  const api: Record<string, (asked: URLSearchParams) => Promise<unknown>> = {
    runs: async () => runsHtml(await shelf.list()),
    standing: async (asked) => standingHtml((await shelf.run(nameIn(asked))).standing()),
    async verdict(asked) {
      const run = await shelf.open(nameIn(asked));
      return verdictHtml(run?.summary(), run?.casebook.leads);
    },
    async outline(asked): Promise<Outline | null> {
      const run = await shelf.open(nameIn(asked));
      if (!run) return null;
      const { title, size: _, entryAt: __, ...guide } = run.casebook;
      const others = await shelf.alike(nameIn(asked));
      return { title, guide, others, version: [run.version, ...others].join() };
    },
    async menus(asked) {
      const { own, other } = await sidesIn(asked);
      return menusOf(await own.catalogue(), other !== undefined);
    },
    async cases(asked): Promise<Found> {
      const { own, other, filters } = await sidesIn(asked);
      const { size, entryAt } = own.casebook;
      const [from, count] = [
        wholeNumber(asked, 'from', 0),
        Math.min(MOST_ROWS, wholeNumber(asked, 'count', PAGE_SIZE)),
      ];
      const places =
        filters.size === 0
          ? Array.from({ length: size }, (_, place) => place)
          : placesFor(await own.catalogue(), filters, await other?.catalogue());
      const rows = await Promise.all(places.slice(from, from + count).map((place) => rowFor(entryAt(place), other)));
      return { count: places.length, size, rows };
    },
    async case(asked): Promise<ServedCase | null> {
      const { own, other, beside } = await sidesIn(asked);
      const [name, title, catalogue] = [nameIn(asked), asked.get('title') ?? '', await own.catalogue()];
      const place = catalogue.places.get(title);
      if (place === undefined) return null;
      const entry = own.casebook.entryAt(place);
      const there = other && (await entryIn(other, title));
      const isOtherData = beside && (await dataOf(name)) !== (await dataOf(beside));
      const caution = there
        ? isOtherData && 'The two runs have different data, so one id may stand for two cases.'
        : beside && `${beside} has no such case.`;
      return {
        row: await rowFor(entry, other),
        sides: [{ name, entry }, ...(there && beside ? [{ name: beside, entry: there }] : [])],
        caution: caution || undefined,
        ...neighboursOf(catalogue, place, own.casebook.entryAt),
      };
    },
    async exchanges(asked) {
      const entry = await entryIn(await opened(nameIn(asked)), asked.get('title') ?? '');
      return entry ? (await shelf.run(nameIn(asked))).exchanges(entry) : [];
    },
  };

  const page = (body: string): Answer => ({ type: 'text/html', body });
  return new Map<string, Route>([
    ['/', async () => page(listPage(folder, runsHtml(await shelf.list())))],
    ['/run', (asked) => shelf.run(nameIn(asked)).then(() => page(runPage(nameIn(asked))))],
    [
      '/report',
      async (asked) => {
        const report = (await opened(nameIn(asked))).report();
        return { ...page(renderHtml(keepBlocks(report, () => true))), isReport: true };
      },
    ],
    ['/viewer.js', () => ({ type: 'text/javascript', body: viewerScript() })],
    ['/viewer.css', () => ({ type: 'text/css', body: viewerStyles() })],
    ...Object.entries(api).map(([name, answer]): [string, Route] => [
      `/api/${name}`,
      async (asked) => ({ type: 'application/json', body: JSON.stringify(await answer(asked)) }),
    ]),
  ]);
}
