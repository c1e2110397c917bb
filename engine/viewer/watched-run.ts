// One run, as the viewer holds it. Each thing is read when it is first asked for, and again once its files have changed.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Casebook, Entry, ShownExchange } from '../../reports/cases/types.js';
import { type Catalogue, openCatalogue } from '../../reports/page/catalogue.js';
import type { Report } from '../../reports/report.js';
import { withOwnScores } from '../../reports/run/own-metrics.js';
import type { Standing } from '../../reports/viewer/standing.js';
import { once } from '../../src/base/collections.js';
import { isObject, jsonOrNothing } from '../../src/base/json.js';
import type { RunUsage } from '../../src/runs/benchmark-run.js';
import { type Header, JOURNAL_FILE } from '../../src/runs/folder.js';
import { isLocked } from '../../src/runs/lock.js';
import type { Benchmark } from '../benchmark.js';
import { readFolder, storedRun } from '../load.js';
import type { Types } from '../types.js';
import { exchangeFinder } from './exchanges.js';
import { keptFresh, stampOf } from './fresh.js';
import { followJournal } from './progress.js';

/** Other requests are answered between such slices of a catalogue. */
const SLICE = 500;

export interface OpenRun {
  /** No other reading of the run has it. */
  version: string;
  casebook: Casebook;
  /** Absent while the run is going. */
  summary(): Report | undefined;
  report(): Report;
  /** Made in the background, so that the first cases need not wait for it. */
  catalogue(): Promise<Catalogue>;
}

export interface WatchedRun {
  header: Header;
  standing(): Standing;
  /** Only for a run that has ended, and written its scores. */
  summary(): Report | undefined;
  /** Undefined until it has all its cases. */
  open(): OpenRun | undefined;
  exchanges(entry: Entry): ShownExchange[];
  /** Frees its cases. */
  close(): void;
}

async function catalogued(casebook: Casebook): Promise<Catalogue> {
  const catalogue = openCatalogue(casebook);
  for (let place = 0; place < casebook.size; place++) {
    if (place % SLICE === SLICE - 1) await nextTurn();
    catalogue.add(casebook.entryAt(place));
  }
  return catalogue;
}

/** Stored scores only save time. Those of an older release lack what is read of them, and are made again. */
function fromStored<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}

export function watchRun(benchmark: Benchmark, folder: string, header: Header): WatchedRun {
  const journalFile = join(folder, JOURNAL_FILE);
  const scoresFile = join(folder, benchmark.storage.scoresFile ?? 'scores.json');
  const stamp = (): string => `${stampOf(journalFile, scoresFile)},${isLocked(folder)}`;
  const follow = followJournal(journalFile, header.settings, benchmark.storage.stepRecord);
  const stored = keptFresh(() => {
    const scores = existsSync(scoresFile) && !isLocked(folder) ? jsonOrNothing(readFileSync(scoresFile, 'utf8')) : null;
    return isObject(scores) ? scores : undefined;
  });

  function read(unread?: readonly string[]): Types['run'] | undefined {
    const job = readFolder(benchmark, folder, unread);
    const run = storedRun(benchmark, folder, job.header, job.journal);
    return run && benchmark.read({ ...run, isConfined: true });
  }

  const standing = keptFresh((): Standing => {
    const { subject, usage, complete = isObject(subject) ? subject.complete : undefined } = stored(stamp()) ?? {};
    if (complete === true && isObject(usage) && isObject(usage.roles))
      return { state: 'done', usage: usage as unknown as RunUsage };
    const { progress, ...rest } = follow();
    if (isLocked(folder)) return { state: 'running', progress, ...rest };
    // A case with nothing to ask has no output, so only the run itself can tell that it lacks none.
    const isNear =
      progress.total !== undefined && progress.failed === 0 && complete === undefined && existsSync(scoresFile);
    const isDone = progress.done === progress.total || (isNear && fromStored(read)?.complete === true);
    return { state: isDone && complete !== false ? 'done' : 'unfinished', progress, ...rest };
  });

  /** A resume that was killed leaves the scores of the sitting before. */
  function isScored(): boolean {
    const { state } = standing(stamp());
    const [journal = 0, scores = -1] = [journalFile, scoresFile].map(
      (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs,
    );
    return state === 'done' || (state === 'unfinished' && scores >= journal);
  }

  /** `run` is called only if the stored scores will not do. */
  function judged(run: () => Types['run'] | undefined): { scores: Types['scores']; summary: Report } | undefined {
    const summarized = (scores: Types['scores']) => ({
      scores,
      summary: withOwnScores(
        benchmark.summary?.(scores, {}) ?? benchmark.report(run() as Types['run'], scores, {}),
        scores,
      ),
    });
    const kept = isScored() ? stored(stamp()) : undefined;
    const quick = kept && fromStored(() => summarized(kept));
    const whole = quick ? undefined : run();
    return quick ?? (whole && summarized(benchmark.score(whole)));
  }

  function open(): OpenRun | undefined {
    const isRunning = isLocked(folder);
    const unread = isRunning || isScored() ? benchmark.storage.onlyScored : undefined;
    const run = read(unread);
    if (!run) return undefined;
    const whole = (): Types['run'] => (unread && read()) ?? run;
    const { scores, summary } = (isRunning ? undefined : judged(whole)) ?? {};
    const isDone = !isRunning && standing(stamp()).state === 'done';
    const casebook = benchmark.cases(unread ? { ...run, complete: isDone } : run, scores);
    return {
      ...{ version: randomUUID(), casebook, summary: () => summary },
      report() {
        const all = whole();
        const own = scores ?? benchmark.score(all);
        return withOwnScores(benchmark.report(all, own, {}), own);
      },
      catalogue: once(() => catalogued(casebook)),
    };
  }

  // The sections would keep the run's cases in memory.
  const summary = keptFresh(() => {
    const report = isScored() ? judged(once(read))?.summary : undefined;
    return report && { ...report, sections: [] };
  });
  let opened = keptFresh(open);
  return {
    header,
    standing: () => standing(stamp(), isLocked(folder)),
    summary: () => summary(stamp()),
    open: () => opened(stamp(), isLocked(folder)),
    exchanges: exchangeFinder(folder),
    close() {
      opened = keptFresh(open);
    },
  };
}
