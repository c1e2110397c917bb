// What the four studies of a dataset share: a job where a model is asked, and the files they leave.

import { join } from 'node:path';
import { z } from 'zod';
import type { About } from '../../../analyses/data/about.js';
import { writeFigures, writeReport } from '../../../reports/render/write.js';
import type { Report } from '../../../reports/report.js';
import { hashOf } from '../../../src/base/hash.js';
import { Count, Flag, optional, Seed, Text } from '../../../src/base/options.js';
import { jsonKind, writeOwnJson } from '../../../src/base/own-files.js';
import { DEFAULT_SEED } from '../../../src/base/random.js';
import { endpointFrom, NamedModel, recordable } from '../../../src/runs/endpoint.js';
import { defaultFolder } from '../../../src/runs/folder.js';
import { type Job, JobOptions, type JobResult, runJob } from '../../../src/runs/job.js';
import { DataOptions } from '../../../src/runs/with-dataset.js';
import type { Dataset } from '../../../src/store/types.js';

export const StudyOptions = optional({
  ...DataOptions.shape,
  /** The folder for the study's files. By default, one in `runs/` named from the dataset. */
  out: Text,
  /** With false, the study's files are not written. */
  report: Flag,
  format: z.enum(['html', 'md', 'tex']),
  /** With false, users' text and ids are left out of the report. The JSON keeps them. */
  text: Flag,
});
export type StudyOptions = z.infer<typeof StudyOptions>;

export const ModelStudyOptions = optional({
  ...StudyOptions.shape,
  ...JobOptions.shape,
  /** At most this many users, drawn by the seed. */
  users: Count,
  seed: Seed,
  model: NamedModel,
  /** A folder of templates that override the built-in ones. */
  prompts: Text,
});
export type ModelStudyOptions = z.infer<typeof ModelStudyOptions>;

/** `study` is absent after a dry run, or when a model's work was cut short: `job` then says why. */
export interface Studied<T> {
  study?: T;
  job?: JobResult;
  files: string[];
}

const STUDY_FORMAT = 1;

export function folderOf({ manifest }: Dataset, { out }: StudyOptions): string {
  return out ?? defaultFolder(['analysis', manifest.name], { data: manifest.hash });
}

/** A dry run that has no model to count for. */
export function nothingToSend<T>(folder: string): Studied<T> {
  return { job: { folder, state: 'dry-run', estimate: {} }, files: [] };
}

/**
 * Runs a job in a folder of its own under the study's, named from the models that it asks. Its records are keyed by
 * their prompts, so other settings and other studies resume it and pay for nothing twice.
 */
export async function runStudyJob(
  { kind, folder, endpoints }: { kind: string; folder: string; endpoints: Record<string, NamedModel | undefined> },
  options: ModelStudyOptions,
  work: (job: Job) => Promise<void>,
): Promise<JobResult> {
  const settings = Object.fromEntries(
    Object.entries(endpoints).flatMap(([role, endpoint]) =>
      endpoint ? [[role, recordable(endpointFrom(endpoint))]] : [],
    ),
  );
  const spec = {
    kind,
    folder: join(folder, `${kind}-${hashOf(settings).slice(0, 8)}`),
    settings,
  };
  return runJob(spec, options, work);
}

/** A request that keeps failing must not hold back a whole study: it is left out and counted, and a resume tries it again. */
export function isStudiable({ state }: JobResult, answers: number): boolean {
  return state === 'done' || (state === 'failed' && answers > 0);
}

export type Named = { study: string; data: About; against?: { data: About } };

/** One user's file gives its name to its dataset, and that name is often the user's id. */
function unnamed<T extends Pick<Named, 'data'>>(side: T): T {
  return side.data.users > 1 ? side : { ...side, data: { ...side.data, name: 'unnamed data' } };
}

export function shownStudy<T extends Named>(study: T, text = true): T {
  return text ? study : { ...unnamed(study), against: study.against && unnamed(study.against) };
}

/** Writes the study's report and its JSON, and gives their paths. */
export async function writeStudy<T extends Named>(
  folder: string,
  study: T,
  view: (study: T) => Report,
  { report = true, format = 'html', text = true }: StudyOptions,
): Promise<string[]> {
  if (!report) return [];
  const [page, json] = [join(folder, `${study.study}.${format}`), join(folder, `${study.study}.json`)];
  writeOwnJson(json, { format: 'omni-study', version: STUDY_FORMAT, ...study }, jsonKind('a study', 'omni-study'));
  const shown = view(shownStudy(study, text));
  await writeReport(shown, page, { text });
  if (format === 'tex') await writeFigures(shown, join(folder, `${study.study}-figures`), { text });
  return [page, json];
}

/** The options that shaped a study, for its JSON. */
export function settingsOf<T extends object>(
  { model, users, seed = DEFAULT_SEED }: ModelStudyOptions,
  own?: T,
): { settings: { model?: string; users?: number; seed: number } & T } {
  return { settings: { model: endpointFrom(model)?.model, users, seed, ...(own as T) } };
}
