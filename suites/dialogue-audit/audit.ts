import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { z } from 'zod';
import { toneJudge } from '../../analyses/bias/marking.js';
import { RunOptions, type RunResult, runBenchmark } from '../../engine/run.js';
import { InputError, messageOf } from '../../src/base/errors.js';
import { Count, Flag, optional, Text } from '../../src/base/options.js';
import type { Dialogue } from '../../src/dialogue/dialogue.js';
import { readDialogues, type Take } from '../../src/dialogue/read.js';
import { type FieldNames, fieldIn } from '../../src/dialogue/record.js';
import { afterOpening, spokenOf } from '../../src/dialogue/spoken.js';
import { endpointFrom, NamedModel, recordable } from '../../src/runs/endpoint.js';
import { isJobFolder } from '../../src/runs/folder.js';
import { languageOf } from '../../src/store/language.js';
import { stemOf } from '../../src/store/tables/open.js';
import { quoted } from '../../src/store/tables/table.js';
import { type DialogueAuditTypes, dialogueAudit } from './benchmark.js';
import type { Side, Source } from './types.js';

const Files = z.union([Text, z.array(Text).min(1).readonly()], "Use a file's path, or a list of them");

export const DialogueAuditOptions = optional({
  ...RunOptions.shape,
  real: Files,
  /** The field that names each dialogue's simulator. */
  by: Text,
  /** Fields or columns, where they do not have a usual name. `role` and `success` may be `FIELD=VALUE`. */
  id: Text,
  role: Text,
  text: Text,
  person: Text,
  system: Text,
  task: Text,
  success: Text,
  /** A regular expression for the stop signal, in place of the known ones. */
  stop: Text,
  /** Keeps the dialogues with systems that only one side met. */
  allSystems: Flag,
  /** Marks the sentiment of turns: a model, or `local:` and a classifier. */
  judge: NamedModel,
  /** How many dialogues it reads, of people and of each simulator. */
  sample: Count,
  /** A folder of templates that override the built-in ones. */
  prompts: Text,
}).extend({ simulated: Files });
export type DialogueAuditOptions = z.infer<typeof DialogueAuditOptions>;

const DEFAULT_SAMPLE = 200;
const TURNS_TO_TELL_LANGUAGE = 500;
const ABOUT = {
  simulator: '--by',
  person: '--person',
  system: '--system',
  task: '--task',
  success: '--success',
} as const;

function patternOf(stop: string): RegExp {
  try {
    return new RegExp(stop, 'gs');
  } catch (error) {
    throw new InputError(`--stop is no regular expression (${messageOf(error)}). Put a \\ before each of its signs.`);
  }
}

async function readSides(options: DialogueAuditOptions) {
  const { by: simulator, id, role, text, person, system, task, success } = options;
  const given = Object.entries({ simulator, id, role, text, person, system, task, success });
  const names: FieldNames = Object.fromEntries(given.filter(([, name]) => name !== undefined));
  const stop = options.stop === undefined ? undefined : patternOf(options.stop);
  const waiting = new Map<string, Buffer>();
  const unseen = new Set((Object.keys(ABOUT) as (keyof typeof ABOUT)[]).filter((what) => names[what]));
  const firstTurns: string[] = [];

  const runs = new Map<string, { all: Dialogue[]; isSeeded: boolean }>();
  for (const folder of [options.simulated].flat().filter(isJobFolder))
    runs.set(folder, (await import('../dialogue-run/audited.js')).dialoguesOfRun(folder, options));
  // An opening that a simulator was handed would pass for its own likeness to people.
  const isSeeded = [...runs.values()].some((run) => run.isSeeded);
  if (isSeeded)
    options.onNotice?.('The simulator was given its openings, so both sides are read from their second turn.');
  const read = async (file: string, take: Take): Promise<void> =>
    runs.has(file) ? runs.get(file)?.all.forEach(take) : readDialogues(file, names, options, take);

  async function readSide(side: Side, files: readonly string[]): Promise<Source> {
    const hash = createHash('sha256');
    const uses = new Map<string, number>();
    const stems = files.map(stemOf);
    for (const [place, file] of files.entries()) {
      const stem = new Set(stems).size < files.length ? file : stems[place];
      let hasWords = false;
      await read(file, (dialogue) => {
        for (const what of unseen) if (dialogue[what] !== undefined) unseen.delete(what);
        const named = side === 'real' ? undefined : (dialogue.simulator ?? (files.length > 1 ? stem : undefined));
        const whole = spokenOf({ ...dialogue, simulator: named }, stop);
        const spoken = isSeeded ? afterOpening(whole) : whole;
        // A simulator that says nothing has a fault, and people who do were misread.
        hasWords ||= dialogue.messages.some(
          ({ role, content }) => role === 'user' && (content || side === 'simulated'),
        );
        if (firstTurns.length < TURNS_TO_TELL_LANGUAGE) firstTurns.push(...spoken.turns.slice(0, 10));
        // Bytes, since a piece of a string would keep its whole message in memory.
        const bytes = Buffer.from(JSON.stringify(spoken));
        hash.update(bytes);
        const use = (uses.get(spoken.id) ?? 0) + 1;
        uses.set(spoken.id, use);
        waiting.set(`${side}:${spoken.id}:${use}`, bytes);
      });
      if (!hasWords)
        throw new InputError(
          `${file} has no words of a user. Check its roles and texts, or name their fields with --role and --text.`,
        );
    }
    return {
      name: files.map((file) => basename(file)).join(', ') + (isSeeded ? ' (after the opening)' : ''),
      hash: hash.digest('hex').slice(0, 16),
    };
  }

  const real = options.real === undefined ? undefined : await readSide('real', [options.real].flat());
  const simulated = await readSide('simulated', [options.simulated].flat());
  const [lost] = unseen;
  if (lost)
    throw new InputError(
      `No dialogue has the field ${quoted(fieldIn(names[lost] ?? ''))}. Give ${ABOUT[lost]} another name.`,
    );
  return { real, simulated, waiting, language: languageOf(firstTurns.join('\n')) };
}

/** Sets simulated conversations against real ones, and writes a run. It calls no model unless a judge is named. */
export async function auditDialogues(
  options: DialogueAuditOptions,
): Promise<Omit<RunResult<DialogueAuditTypes>, 'run'>> {
  const { allSystems = false, sample = DEFAULT_SAMPLE, prompts } = options;
  const endpoint = endpointFrom(options.judge);
  if (!endpoint && (options.sample ?? prompts) !== undefined)
    throw new InputError(`--${prompts ? 'prompts' : 'sample'} needs --judge MODEL. Add it, or leave the flag out.`);
  if (endpoint?.model === 'lexicon')
    throw new InputError('A word list cannot judge sentiment. Give --judge a model, or local: and a classifier.');
  const { real, simulated, waiting, language } = await readSides(options);
  const judge = endpoint && {
    endpoint: recordable(endpoint),
    id: toneJudge(endpoint, language, prompts).judge.id,
    language,
    sample,
  };
  const setup = {
    settings: { real, simulated, allSystems, judge },
    waiting,
    cases: [...waiting.keys()].map((key) => ({ id: key })),
    judge: endpoint && { endpoint, prompts },
  };
  const { run: _, ...result } = await runBenchmark(dialogueAudit, setup, { ...options, workers: 1 });
  return result;
}
