// All the runs that the viewer may show.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Listed } from '../../reports/viewer/pages.js';
import { InputError, messageOf } from '../../src/base/errors.js';
import { HEADER_FILE, type Header, readHeader } from '../../src/runs/folder.js';
import type { Benchmark } from '../benchmark.js';
import { checkConfined, foldersIn } from './folder.js';
import { keptFresh, stampOf } from './fresh.js';
import { type OpenRun, type WatchedRun, watchRun } from './watched-run.js';

/** Runs whose cases stay in memory: two side by side, and one more tab. */
const MOST_OPEN = 3;

/** Undefined for a kind of job that has no cases, such as a sweep or a study. */
export type Registry = (kind: string) => Promise<Benchmark | undefined>;

export class NotFound extends InputError {}

export interface Shelf {
  /** Those that are running, then the newest. */
  list(): Promise<Listed[]>;
  run(name: string): Promise<WatchedRun>;
  open(name: string): Promise<OpenRun | undefined>;
  /** The other runs of its benchmark. */
  alike(name: string): Promise<string[]>;
}

/** `root` is a real path. */
export function openShelf(root: string, benchmarkFor: Registry): Shelf {
  const walked = keptFresh(() => foldersIn(root));
  const folders = (): Map<string, string> => walked(String(performance.now()), true);
  const watched = new Map<string, { stamp: string; run: WatchedRun | undefined }>();
  let recent: WatchedRun[] = [];

  async function watch(folder: string): Promise<WatchedRun | undefined> {
    checkConfined(root, folder);
    const stamp = stampOf(join(folder, HEADER_FILE));
    if (watched.get(folder)?.stamp !== stamp) {
      const header: Header = readHeader(folder);
      const benchmark = await benchmarkFor(header.kind);
      // Another request may have come first.
      if (watched.get(folder)?.stamp !== stamp)
        watched.set(folder, { stamp, run: benchmark && watchRun(benchmark, folder, header) });
    }
    return watched.get(folder)?.run;
  }

  async function run(name: string): Promise<WatchedRun> {
    const folder = folders().get(name) ?? foldersIn(root).get(name);
    const found = folder && (await watch(folder));
    if (!found) throw new NotFound('The viewer’s folder has no such run.');
    return found;
  }

  async function listed(name: string, folder: string): Promise<(Listed & { began: number })[]> {
    try {
      const found = await watch(folder);
      const began = statSync(join(folder, HEADER_FILE)).mtimeMs;
      return found ? [{ name, began, standing: found.standing(), summary: found.summary() }] : [];
    } catch (error) {
      return [{ name, began: 0, problem: messageOf(error) }];
    }
  }

  return {
    run,
    async list() {
      const all = [];
      for (const [name, folder] of folders()) all.push(...(await listed(name, folder)));
      const isRunning = ({ standing }: Listed): number => Number(standing?.state === 'running');
      return all.sort((a, b) => isRunning(b) - isRunning(a) || b.began - a.began);
    },
    async open(name) {
      const found = await run(name);
      recent = [found, ...recent.filter((each) => each !== found)];
      for (const old of recent.splice(MOST_OPEN)) old.close();
      return found.open();
    },
    async alike(name) {
      const { kind } = (await run(name)).header;
      const names = [];
      for (const [other, folder] of folders()) {
        const found = await watch(folder).catch(() => undefined);
        if (other !== name && found?.header.kind === kind) names.push(other);
      }
      return names.sort();
    },
  };
}
