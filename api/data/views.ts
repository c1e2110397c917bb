import { isJobFolder, readHeader, readJob } from '../../src/runs/folder.js';
import { isSynthetic } from '../../src/runs/synthetic.js';
import { type DataOptions, skippedNote } from '../../src/runs/with-dataset.js';
import { type Database, MACHINE_MEMORY, openDatabase } from '../../src/store/database.js';
import { openDataset } from '../../src/store/open.js';
import type { Dataset, Manifest } from '../../src/store/types.js';
import { createDatasetViews } from '../../src/store/views.js';

/** A dataset or a run, open to SQL. Close it after use. */
export interface Views {
  db: Database;
  /** The main one is first. */
  names: string[];
  synthetic: boolean;
  /** Only a dataset has one. */
  manifest?: Manifest;
  close(): void;
}

async function createResultViews(db: Database, folder: string, { onNotice }: DataOptions): Promise<string[]> {
  const { createJournalView, createRunViews } = await import('../../src/runs/views.js');
  if (readHeader(folder).kind === 'rollout')
    return (await import('../../suites/rollout/views.js')).rolloutViews(db, folder, onNotice);
  if (readHeader(folder).kind === 'dialogue-audit')
    return (await import('../../suites/dialogue-audit/views.js')).dialogueAuditViews(db, folder);
  if (readHeader(folder).kind === 'large-audit')
    return (await import('../../suites/audit/large/views.js')).largeAuditViews(db, folder);
  if (!['eval', 'audit'].includes(readHeader(folder).kind)) return createJournalView(db, readJob(folder).journal);
  const run = (await import('../../suites/answers.js')).loadAnswers(folder);
  if (!run.complete) onNotice?.(`${folder} is not complete, so some answers are missing.`);
  return createRunViews(db, run);
}

async function createViews(
  db: Database,
  source: Dataset | string,
  options: DataOptions,
  sql: string,
): Promise<Omit<Views, 'db' | 'close'>> {
  if (typeof source !== 'string') {
    const { manifest } = source;
    return { names: await createDatasetViews(db, source), synthetic: manifest.synthetic, manifest };
  }
  const names = await createResultViews(db, source, options);
  await (await import('../../src/runs/exchanges/view.js')).createExchangesView(db, source, sql);
  return { names: [...names, 'exchanges'], synthetic: isSynthetic(readHeader(source)) };
}

/** `sql` is the query to come, so that what it cannot read need not be loaded. */
export async function openViews(options: DataOptions, sql: string): Promise<Views> {
  const { data, skipBad, signal, onNotice, onProgress } = options;
  const source =
    data !== undefined && isJobFolder(data) ? data : await openDataset(data, { skipBad, signal, onNotice, onProgress });
  const dataset = typeof source === 'string' ? undefined : source;
  const skipped = dataset && skippedNote(dataset);
  if (skipped) onNotice?.(skipped);
  const db = await openDatabase({ signal, check: dataset?.files.check });
  const close = (): void => {
    db.close();
    dataset?.close();
  };
  try {
    await db.run(`SET GLOBAL TimeZone = 'UTC'; ${MACHINE_MEMORY}`);
    const views = await createViews(db, source, options, sql);
    // A SELECT can call functions that turn on a log or a profile, which would write files.
    await db.run('SET GLOBAL lock_configuration = true');
    return { db, close, ...views };
  } catch (error) {
    close();
    throw error;
  }
}
