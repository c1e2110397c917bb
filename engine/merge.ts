import { remembered } from '../src/base/collections.js';
import { InputError, OmniError } from '../src/base/errors.js';
import { canonicalJson } from '../src/base/json.js';
import type { Served } from '../src/models/probing/recognition.js';
import { areOtherModels, SERVED } from '../src/models/probing/recognition.js';
import type { Log } from '../src/models/types.js';
import { CHARGE } from '../src/models/usage.js';
import type { SharedSettings } from '../src/runs/benchmark-run.js';
import { claimFolder } from '../src/runs/claim.js';
import { differences } from '../src/runs/differences.js';
import { copyExchanges } from '../src/runs/exchanges/format.js';
import type { Header } from '../src/runs/folder.js';
import { readHeader } from '../src/runs/folder.js';
import { keepWordings, keptWordings } from '../src/text/templates.js';
import type { Benchmark } from './benchmark.js';
import { begunRun, readFolder, storedRun } from './load.js';
import type { Finished, OutputOptions } from './outputs.js';
import { outputWriter } from './outputs.js';
import type { PlanRecord } from './records.js';
import { PLAN } from './records.js';
import { jobSpecOf } from './run.js';
import type { Types } from './types.js';

interface Shard {
  folder: string;
  index: number;
  header: Header;
}

/** The shards in order, and the settings of the whole run. It refuses a mixed or partial set. */
function checkShards(
  folders: readonly string[],
  flags: Readonly<Record<string, string>>,
): { shards: Shard[]; settings: object } {
  const parts = folders.map((folder) => {
    const header = readHeader(folder);
    const { shard, ...settings } = header.settings as SharedSettings;
    if (!shard) throw new InputError(`${folder} is not a shard. Name runs that were made with --shard I/N.`);
    return { folder, header, settings, ...shard };
  });
  const [first] = parts;
  if (!first) throw new InputError('There is nothing to merge. Name the folders of the shards.');
  for (const part of parts) {
    const changed = differences(
      { ...first.settings, shards: first.count },
      { ...part.settings, shards: part.count },
      { ...flags, shards: 'the N of --shard' },
    );
    if (changed.length > 0) {
      throw new InputError(
        `${part.folder} has other settings than ${first.folder}: ${changed.join('; ')}. Merge only the shards of one run.`,
      );
    }
    const twin = parts.find((other) => other.index === part.index);
    if (twin !== part)
      throw new InputError(
        `${twin?.folder} and ${part.folder} are both shard ${part.index}/${part.count}. Name one of them.`,
      );
  }
  const missing = Array.from({ length: first.count }, (_, place) => place + 1).filter(
    (index) => !parts.some((part) => part.index === index),
  );
  if (missing.length > 0) {
    const names = missing.map((index) => `${index}/${first.count}`).join(', ');
    throw new InputError(
      `Missing ${missing.length > 1 ? 'shards' : 'shard'} ${names}. Run ${missing.length > 1 ? 'them' : 'it'}, and name every shard's folder.`,
    );
  }
  return { shards: parts.sort((a, b) => a.index - b.index), settings: first.settings };
}

/** Refuses shards that are unfinished, or were not judged alike. It holds one journal at a time. */
function checkFinished(benchmark: Benchmark, shards: readonly Shard[]): void {
  const judges = shards.map(({ folder, header, index }) => {
    const run = begunRun(benchmark, folder);
    if (run?.complete && !run.awaitsJudge) return canonicalJson(run.judge);
    throw new OmniError(`Shard ${index} in ${folder} is not finished. Resume it first: ${header.command}`);
  });
  const odd = shards.find((_, place) => judges[place] !== judges[0]);
  if (odd)
    throw new InputError(
      `${odd.folder} has another --judge than ${shards[0]?.folder}. Run each shard again with the same one.`,
    );
}

/** One name and address can serve one model to one shard, and another to the next. */
function checkModels(benchmark: Benchmark, shards: readonly Shard[]): void {
  const first = new Map<string, { folder: string; served: Served }>();
  for (const { folder } of shards) {
    for (const [endpoint, served] of readFolder(benchmark, folder).journal.all<Served>(SERVED)) {
      const earlier = remembered(first, endpoint, () => ({ folder, served }));
      if (!areOtherModels(earlier.served, served)) continue;
      throw new InputError(
        `${earlier.folder} and ${folder} were answered by different models under one name. Run one again, with a new --out, on the other's model.`,
      );
    }
  }
}

/** Copies every record of the shards into one journal. Users do not overlap, so only the plan and the charges could clash. */
function joinShards(benchmark: Benchmark, shards: readonly Shard[], whole: Log): void {
  let plan: PlanRecord | undefined;
  for (const { folder, index } of shards) {
    const { journal } = readFolder(benchmark, folder);
    for (const type of journal.types().filter((each) => each !== PLAN)) {
      for (const [key, value] of journal.all(type)) {
        const name = type === CHARGE ? `${key}-shard${index}` : key;
        if (JSON.stringify(whole.get(type, name)) !== JSON.stringify(value)) whole.put(type, name, value);
      }
    }
    const own = journal.get<PlanRecord>(PLAN, '') as PlanRecord;
    plan = { ...own, targets: own.targets + (plan?.targets ?? 0), practice: own.practice + (plan?.practice ?? 0) };
  }
  whole.put(PLAN, '', plan);
}

/** Joins shards into the run that one process would have made. What is fitted over all users is fitted now. */
export async function mergeRuns(
  benchmark: Benchmark,
  folders: readonly string[],
  options: OutputOptions & { out: string },
): Promise<Finished<Types>> {
  const { out: folder } = options;
  const { shards, settings } = checkShards(folders, benchmark.storage.flags);
  checkFinished(benchmark, shards);
  checkModels(benchmark, shards);
  const write = await outputWriter(benchmark, options);
  const command = shards[0]?.header.command.replace(/ --(shard|out|max-cost)[ =]('[^']*'|\S+)/g, '');
  const { journal, release } = await claimFolder({ ...jobSpecOf(benchmark, settings, folder), command }, false);
  try {
    joinShards(benchmark, shards, journal);
    copyExchanges(folders, folder);
    keepWordings(folder, folders.flatMap(keptWordings));
    const stored = storedRun(benchmark, folder, readHeader(folder), journal);
    if (!stored) throw new InputError(`${folder} holds other cases than these shards. Choose another --out.`);
    return await write(benchmark.read(stored));
  } finally {
    release(false);
  }
}
