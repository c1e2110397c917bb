// A run keeps its prompts, and goes on under them when a later release words its own otherwise.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Feedback } from '../base/feedback.js';
import { listFolder } from '../base/files.js';
import { canonicalJson } from '../base/json.js';
import { keepWordings, keptWordings, loadTemplates, type Templates } from '../text/templates.js';
import type { Language } from '../trace/event.js';
import { isBound, type JobSpec } from './claim.js';
import { isJobFolder, readHeader } from './folder.js';
import type { Job } from './job.js';

/** Whether a folder keeps this group with the same changes by the user, whatever the built-in words were then. */
function keepsOwn(folder: string, { wording: { group, own } }: Templates): boolean {
  return keptWordings(folder).some((kept) => kept.group === group && canonicalJson(kept.own) === canonicalJson(own));
}

/** The runs whose default name differs from this one in the hash of the settings alone. */
function namesakes(folder: string): string[] {
  const [parent, stem] = [dirname(folder), (name: string): string => name.replace(/[^-]*$/, '')];
  const names = existsSync(parent) ? listFolder(parent) : [];
  return names
    .filter((name) => stem(name) === stem(basename(folder)))
    .map((name) => join(parent, name))
    .filter(isJobFolder);
}

/**
 * Prepares a job under the prompts that its folder began with. `prepare` is given the value of `--prompts`. With no
 * `--out`, the folder may be named from an older wording's hash.
 */
export async function underKeptPrompts<Prepared extends { spec: JobSpec }>(
  { out, prompts, onNotice }: { out?: string; prompts?: string } & Pick<Feedback, 'onNotice'>,
  prepare: (prompts: string | undefined) => Prepared | Promise<Prepared>,
): Promise<Prepared> {
  const fresh = await prepare(prompts);
  const { templates, folder: named } = fresh.spec;
  if (!templates) return fresh;

  const isNew = !isJobFolder(named);
  for (const folder of !isNew ? [named] : out === undefined ? namesakes(named) : []) {
    const { settings, release } = readHeader(folder);
    if (settings.prompts === templates.hash || !isBound({ ...fresh.spec, folder })) continue;
    if (isNew && keptWordings(folder).length === 0)
      onNotice?.(`${folder} was begun with other prompts, by release ${release}, so this is a new run.`);
    // As with any setting, a resume that leaves --prompts out keeps the run's own.
    const isLeftOut = !isNew && prompts === undefined && keptWordings(folder).length > 0;
    if (!isLeftOut && !keepsOwn(folder, templates)) continue;
    const kept = await prepare(folder);
    if (isNew && !isJobFolder(kept.spec.folder)) continue;
    onNotice?.(`${kept.spec.folder} keeps the prompts that it began with. For today's, name a new --out.`);
    return kept;
  }
  return fresh;
}

/** For templates that are no setting, such as a judge's: those that the job has used, unless the user changed them. */
export function keptOrKeep({ folder, dryRun }: Pick<Job, 'folder' | 'dryRun'>, templates: Templates): Templates {
  if (folder === undefined) return templates;
  const { group, language } = templates.wording;
  if (keepsOwn(folder, templates)) return loadTemplates(group, language as Language, folder);
  if (!dryRun) keepWordings(folder, [templates.wording]);
  return templates;
}
