import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Comparison } from '../../../analyses/leaderboard.js';
import { Race } from '../../../analyses/race.js';
import { onUsers, studyRace, studySweep } from '../../../analyses/sweep.js';
import type { VariedRun } from '../../../analyses/tradeoff.js';
import { compareRuns, rankingOf } from '../../../engine/compare.js';
import { begunRun } from '../../../engine/load.js';
import type { ReportOptions } from '../../../engine/report.js';
import { shareable } from '../../../engine/report.js';
import { sweepReport } from '../../../reports/comparison/sweep.js';
import type { Report } from '../../../reports/report.js';
import { InputError } from '../../../src/base/errors.js';
import { Fields } from '../../../src/base/options.js';
import { parseWith, readJson } from '../../../src/base/read.js';
import type { Spending } from '../../../src/models/types.js';
import { HEADER_FILE, isJobFolder, readHeader } from '../../../src/runs/folder.js';
import { splitOf } from '../../../src/tasks/split.js';
import { omniBehavior } from '../benchmark.js';

/** What a sweep's header holds. Each setting is a run of its own, in a folder inside the sweep's. */
const SweepSettings = z.object({
  runs: z.array(
    z.object({ name: z.string(), folder: z.string().regex(/^[^/\\.][^/\\]*$/), varied: Fields.optional() }),
  ),
  /** A built-in one. Reading a folder never runs a module that it names. */
  metric: z.string().optional(),
  question: z.string().optional(),
  /** Its requests go by file. */
  byFile: z.literal(true).optional(),
  race: z.literal(true).optional(),
});
export type SweepSettings = z.infer<typeof SweepSettings>;

/** Once a sweep goes by file, a missing flag must not send its next setting's histories to a provider. */
export function goesByFile(folder: string, { requestsOut, resultsIn = [], dryRun }: Spending): true | undefined {
  if (requestsOut !== undefined) return true;
  const wentByFile = isJobFolder(folder) && readHeader(folder).settings.byFile === true;
  if (dryRun || !(wentByFile || resultsIn.length > 0)) return undefined;
  throw new InputError(
    "A sweep that goes by file needs --requests-out each time, for its next setting's requests. Add it.",
  );
}

/** The runs that have begun, each under its setting's name. */
export function begunRuns(folder: string, runs: Readonly<SweepSettings['runs']>): VariedRun[] {
  return runs.flatMap(({ name, folder: inner, varied }) => {
    const path = join(folder, inner);
    if (!isJobFolder(path)) return [];
    const run = begunRun(omniBehavior, path);
    return run ? [{ ...run, name, varied }] : [];
  });
}

/** The runs of a sweep that gave every setting the same targets. */
export function gridRuns(folder: string): VariedRun[] {
  const { runs, race } = parseWith(SweepSettings, readHeader(folder).settings, join(folder, HEADER_FILE));
  if (race)
    throw new InputError(`${folder} is a race, whose settings stopped at different users. Sweep without --race.`);
  return begunRuns(folder, runs);
}

/** An earlier grid's result may still be in the folder. */
function finishedRace(folder: string, names: readonly string[]): Race | undefined {
  const file = join(folder, 'sweep.json');
  const { race } = existsSync(file) ? readJson(file, z.object({ race: Race.optional() })) : {};
  const entered = race?.rounds[0]?.standings ?? [];
  return entered.length === names.length && entered.every(({ name }) => names.includes(name)) ? race : undefined;
}

function onHeldOut(run: VariedRun): VariedRun {
  return onUsers(
    run,
    run.cases.flatMap(({ user }) => (splitOf(user) === 'test' ? [user] : [])),
    true,
  );
}

export async function sweepFolderReport(
  [folder = '', another]: readonly string[],
  options: ReportOptions,
): Promise<Report> {
  if (another) throw new InputError('A report takes one sweep. To join two, name the runs inside their folders.');
  const { settings, command } = readHeader(folder);
  const { runs: grid, metric, question, race: isRace } = parseWith(SweepSettings, settings, join(folder, HEADER_FILE));
  const names = grid.map(({ name }) => name);
  const race = isRace && finishedRace(folder, names);
  if (isRace && !race)
    throw new InputError(`${folder} has not finished its race. Run its command again to go on: ${command}`);
  const begun = begunRuns(folder, grid);
  const runs = shareable(
    omniBehavior,
    race ? begun.filter(({ name }) => race.finalists.includes(name)).map(onHeldOut) : begun,
    options,
  );
  const isChosen = options.metric !== undefined || options.question !== undefined;
  const ranking = isChosen
    ? await rankingOf(options)
    : { names: metric ? [metric] : [], question, paper: options.paper };
  const compare = (compared: readonly VariedRun[]): Comparison => compareRuns(omniBehavior, compared, ranking);
  const sweep = race ? studyRace(race, runs, begun, compare) : studySweep(names, runs, compare);
  if (!sweep) throw new InputError(`${folder} has no finished setting yet. Run its command again to go on: ${command}`);
  return sweepReport(sweep, runs, command);
}
