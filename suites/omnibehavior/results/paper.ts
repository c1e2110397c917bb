// Every table and figure of OmniBehavior, from runs and their data. It calls no model.

import { realpathSync } from 'node:fs';
import type { z } from 'zod';
import { scoreRun } from '../../../analyses/scores.js';
import type { VariedRun } from '../../../analyses/tradeoff.js';
import { shareable } from '../../../engine/report.js';
import { keepBlocks, withoutText } from '../../../reports/blocks.js';
import { chainsReport } from '../../../reports/data/chains.js';
import { coverageReport } from '../../../reports/data/coverage.js';
import { driftReport } from '../../../reports/data/drift.js';
import { statsReport } from '../../../reports/data/stats.js';
import { type Missing, runsPaper } from '../../../reports/paper/runs.js';
import type { Paper } from '../../../reports/paper/summary.js';
import { checkLatexFolder, writeLatexFolder } from '../../../reports/render/latex-folder.js';
import { WriteOptions } from '../../../reports/render/write.js';
import type { Report } from '../../../reports/report.js';
import { at, groupBy } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import { Feedback } from '../../../src/base/feedback.js';
import { Count, optional, Text } from '../../../src/base/options.js';
import { readHeader } from '../../../src/runs/folder.js';
import { nameAmong } from '../../../src/runs/several.js';
import { withDataset } from '../../../src/runs/with-dataset.js';
import { loadEvaluation, omniBehavior } from '../benchmark.js';
import { analyzeCoverage, analyzeDrift, analyzeStats } from '../studies/analyze.js';
import { analyzeChains } from '../studies/chains.js';
import { type Named, type Studied, shownStudy } from '../studies/study.js';
import { gridRuns } from '../sweep/folder.js';

export const PaperOptions = optional({
  ...Feedback.shape,
  ...WriteOptions.shape,
  /** The folder for the files. By default, `paper`. */
  out: Text,
  /** The dataset whose make-up, interests and chains are shown. Runs on the sample need none. */
  data: Text,
  /** A second dataset, whose drift stands beside that of `data`. */
  against: Text,
  /** At most this many users' interests and chains are read. */
  users: Count,
});
export type PaperOptions = z.infer<typeof PaperOptions>;

/** Of the studies of data, the tables and figures that the paper has a counterpart of. */
const DATA_EXHIBITS = new Set([
  ...['scenarios', 'timeline', 'history-tokens', 'coverage', 'coverage-cumulative'],
  ...['lasting-drift', 'drift-by-week', 'interests-over-time', 'jaccard-drift', 'drift-users'],
  ...['chains', 'chain-spans', 'chain-scenarios'],
]);

function runsIn(folder: string): VariedRun[] {
  const { kind } = readHeader(folder);
  if (kind === 'sweep') return gridRuns(folder);
  if (kind === omniBehavior.kind) return [loadEvaluation(folder)];
  throw new InputError(
    `${folder} is a run of "${kind}", and this takes those of omni eval and omni sweep. For its tables, use: omni report ${folder} --out tables.tex`,
  );
}

function loadRuns(folders: readonly string[], options: PaperOptions): VariedRun[] {
  const named = groupBy(folders.flatMap(runsIn), ({ folder }) => realpathSync(folder));
  const runs = Array.from(named.values(), (twins) => at(twins, 0));
  const [first] = runs;
  if (!first) throw new InputError('No run has begun in these folders. Name a finished run.');
  const stray = runs.find(({ settings }) => settings.data.hash !== first.settings.data.hash);
  if (stray)
    throw new InputError(`${first.folder} and ${stray.folder} are on different data. Give each dataset its own --out.`);
  const shown: VariedRun[] = shareable(omniBehavior, runs, options);
  return shown.map((run) => ({ ...run, name: nameAmong(run, shown) }));
}

/** The sample has no path to name it by. */
async function isOnSample({ settings: { data } }: VariedRun, { onProgress, signal }: PaperOptions): Promise<boolean> {
  if (!data.synthetic || data.name !== 'sample') return false;
  return withDataset({ onProgress, signal }, async ({ manifest }) => manifest.hash === data.hash);
}

async function dataPaper(options: PaperOptions, hasData: boolean): Promise<{ reports: Report[]; missing: Missing[] }> {
  const { data, against, users, text, onNotice, onProgress, signal } = options;
  if (!hasData) {
    const what = 'The data’s make-up, interest coverage, interests over time and chains';
    return { reports: [], missing: [{ what, fix: 'Name the data with --data.' }] };
  }
  const shared = { data, report: false, onProgress, signal };
  // Data that cannot be read stops the command. Data that lacks what one study needs only loses that study.
  for (const each of against === undefined ? [data] : [data, against])
    await withDataset({ data: each, onNotice, onProgress, signal }, async () => {});
  const [reports, missing]: [Report[], Missing[]] = [[], []];
  const add = async <T extends Named>(what: string, studied: Promise<Studied<T>>, view: (study: T) => Report) => {
    try {
      const { study } = await studied;
      if (!study) return;
      const whole = view(shownStudy(study, text));
      const report = keepBlocks(whole, (block) => 'id' in block && DATA_EXHIBITS.has(block.id ?? ''));
      if (report.sections.length > 0) reports.push(report);
      else missing.push({ what, fix: whole.verdict.join(' ') });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      missing.push({ what, fix: error.message });
    }
  };
  // What goes to print names no user.
  await add('The data’s make-up', analyzeStats(shared), (stats) =>
    statsReport({ ...stats, timeline: { ...stats.timeline, user: 'one user' } }),
  );
  await add('Interest coverage', analyzeCoverage({ ...shared, users }), coverageReport);
  await add('Interests over time', analyzeDrift({ ...shared, users, against }), driftReport);
  await add('Chains', analyzeChains({ ...shared, users, memories: [] }), chainsReport);
  return { reports, missing };
}

/** `folders` are runs of `evaluate`, or sweeps. */
export async function writePaper(folders: readonly string[], options: PaperOptions = {}): Promise<Paper> {
  const { out = 'paper', text = true } = options;
  checkLatexFolder(out);
  const runs = loadRuns(folders, options);
  const hasData = options.data !== undefined || (await isOnSample(at(runs, 0), options));
  const idle = (['against', 'users'] as const).find((name) => options[name] !== undefined);
  if (idle && !hasData) throw new InputError(`--${idle} is for the studies of data. Add --data.`);
  const ofData = await dataPaper(options, hasData);
  const ofRuns = runsPaper(runs.map((run) => ({ ...run, scores: scoreRun(run) })));
  const reports = [ofRuns.report, ...ofData.reports].map((report) => (text ? report : withoutText(report)));
  return {
    ...(await writeLatexFolder(reports, out)),
    missing: [...ofRuns.missing, ...ofData.missing],
    notices: [...new Set(reports.flatMap(({ notices }) => notices))].map((notice) =>
      notice.replace('--model', 'omni analyze --model'),
    ),
  };
}
