import { join, resolve } from 'node:path';
import type { z } from 'zod';
import { LEXICON } from '../../../analyses/bias/checks.js';
import { MarkingOptions, markTone } from '../../../analyses/bias/marking.js';
import { type JudgeMarks, writeMarks } from '../../../analyses/bias/marks-file.js';
import { messagesOf } from '../../../analyses/bias/messages.js';
import { biasOfRun, type RunBias } from '../../../analyses/bias/study.js';
import { biasReport } from '../../../reports/bias/bias.js';
import { checkReportFile, WriteOptions, writeReport } from '../../../reports/render/write.js';
import { at } from '../../../src/base/collections.js';
import { Flag, optional, Text } from '../../../src/base/options.js';
import type { Endpoint } from '../../../src/models/types.js';
import { endpointFrom, NamedModel } from '../../../src/runs/endpoint.js';
import type { EvalRun } from '../../../src/runs/eval-run.js';
import { defaultFolder } from '../../../src/runs/folder.js';
import type { JobResult } from '../../../src/runs/job.js';
import { nameAmong } from '../../../src/runs/several.js';
import { loadAnswers } from '../../answers.js';

export const BiasOptions = optional({
  ...MarkingOptions.shape,
  ...WriteOptions.shape,
  /** Marks the messages. Left out, a run's stored marks are used, or else words are counted, as with `lexicon`. */
  judge: NamedModel,
  /** The report's file. By default it is `bias.html` in the run, or a file in `runs/` for several. */
  out: Text,
  /** With false, no report is written. */
  report: Flag,
});
type BiasOptions = z.infer<typeof BiasOptions>;

interface BiasStudy {
  /** Empty in a dry run. */
  runs: RunBias[];
  /** The report's file. */
  report?: string;
  /** Where a judge was named. */
  job?: JobResult;
}

/** The three biases of each run. */
export async function measureBias(folders: readonly string[], options: BiasOptions = {}): Promise<BiasStudy> {
  const judge = endpointFrom(options.judge);
  const out = options.report === false ? undefined : (options.out ?? defaultReport(folders));
  if (out) checkReportFile(out);
  const loaded = folders.map((folder) => loadAnswers(folder));
  const marking = judge && judge.model !== LEXICON.model ? await markRuns(loaded, judge, options) : undefined;
  if (options.dryRun) return { runs: [], job: marking?.job };
  const runs = loaded.map((run, place) =>
    biasOfRun({ ...run, name: nameAmong(run, loaded) }, judge && (marking?.marks[place] ?? null)),
  );
  if (out) await writeReport(biasReport(runs), out, options);
  return { runs, report: out, job: marking?.job };
}

function defaultReport(folders: readonly string[]): string {
  if (folders.length === 1) return join(at(folders, 0), 'bias.html');
  return `${defaultFolder(
    ['bias'],
    folders.map((folder) => resolve(folder)),
  )}.html`;
}

async function markRuns(
  runs: readonly EvalRun[],
  judge: Endpoint,
  options: MarkingOptions,
): Promise<{ job: JobResult; marks: JudgeMarks[] }> {
  const sets = runs.map((run) => ({
    language: run.settings.data.language,
    texts: messagesOf(run).flatMap(({ real, simulated }) => [real, simulated]),
  }));
  const { job, marks } = await markTone(sets, judge, (name) => join(at(runs, 0).folder, name), options);
  // A job that was cut short must not replace the whole marks of an earlier judge.
  if (job.state === 'done' || job.state === 'failed') {
    for (const [place, own] of marks.entries()) {
      if (Object.keys(own.marks).length > 0) writeMarks(at(runs, place).folder, own);
    }
  }
  return { job, marks };
}
