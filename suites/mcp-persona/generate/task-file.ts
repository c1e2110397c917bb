import { existsSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { writeAtomic } from '../../../src/base/files.js';
import { hashOf } from '../../../src/base/hash.js';
import { jsonLines } from '../../../src/base/json.js';
import { Count, Flag, optional, Seed, Text } from '../../../src/base/options.js';
import { readText } from '../../../src/base/read.js';
import type { Endpoint } from '../../../src/models/types.js';
import type { RunUsage } from '../../../src/runs/benchmark-run.js';
import { endpointFrom, NamedModel, recordable } from '../../../src/runs/endpoint.js';
import { defaultFolder } from '../../../src/runs/folder.js';
import { JobOptions, type JobResult, runJob } from '../../../src/runs/job.js';
import { underKeptPrompts } from '../../../src/runs/kept-prompts.js';
import { runUsage } from '../../../src/runs/usage.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import { LANGUAGES } from '../../../src/trace/event.js';
import type { Task } from '../tasks/task.js';
import { generateTasks } from './generate.js';
import { reword } from './reword.js';

const MAX_TASKS = 2000;

export const GenerateOptions = optional({
  ...JobOptions.shape,
  /** 120 unless given. */
  count: Count.refine(
    (count) => count <= MAX_TASKS,
    `The limit is ${MAX_TASKS}. Make several files, each with its own seed`,
  ),
  /** How many worlds the tasks are spread over; one for every four tasks unless given. */
  people: Count,
  seed: Seed,
  /** Rewords each task. Without it, tasks keep their templates' words. */
  model: NamedModel,
  language: z.enum(LANGUAGES),
  prompts: Text,
  /** The file to write, as JSON Lines. */
  out: Text,
  /** Replaces a file that holds something else. */
  force: Flag,
});
export type GenerateOptions = z.infer<typeof GenerateOptions>;

interface Generation {
  tasks: Task[];
  /** With a model: its job, how many of its wordings passed the checks, and what it used. */
  job?: JobResult;
  reworded?: number;
  usage?: RunUsage;
}

const WORDING = 'wording';

/** Persona-Gen: samples tasks, and proves each by running its chain. The file is written only once all are worded. */
export async function generateAgentTasks(options: GenerateOptions = {}): Promise<Generation> {
  const { count = 120, people = Math.ceil(count / 4), seed = 1, model, out } = options;
  const sampled = await generateTasks({ count, people, seed }, options);
  const generation: Generation = model ? await withWordings(sampled, endpointFrom(model), options) : { tasks: sampled };
  if (out === undefined || options.dryRun || (generation.job && generation.job.state !== 'done')) return generation;
  const text = jsonLines(generation.tasks);
  if (!options.force && existsSync(out) && readText(out) !== text) {
    throw new InputError(
      `${out} exists, and holds something else. Choose another --out, or give --force to replace it.`,
    );
  }
  writeAtomic(out, text);
  return generation;
}

async function withWordings(tasks: readonly Task[], endpoint: Endpoint, options: GenerateOptions): Promise<Generation> {
  // Here --out names the file of tasks, and not the job's folder.
  const { spec } = await underKeptPrompts({ ...options, out: undefined }, (prompts) => {
    const templates = loadTemplates('agent', options.language ?? 'en', prompts);
    const settings = { tasks: hashOf(tasks), writer: recordable(endpoint), prompts: templates.hash };
    const folder = defaultFolder(['agent-wording', endpoint.model], settings);
    return { spec: { kind: 'agent-wording', folder, settings, templates } };
  });
  const { templates } = spec;
  const { words, usage, ...job } = await runJob(
    spec,
    options,
    async (job) => {
      const [model, tokenizer] = [await job.models.model('writer', endpoint), await loadTokenizer()];
      const word = async (task: Task): Promise<string | null> =>
        (await reword(task, model, templates, tokenizer)) ?? null;
      await job.each(tasks, (task) => job.once(WORDING, task.id, () => word(task)), { label: 'wordings' });
    },
    (journal) => ({ words: journal.all<string | null>(WORDING), usage: runUsage(journal) }),
  );
  return {
    tasks: tasks.map((task) => ({ ...task, instruction: words?.get(task.id) ?? task.instruction })),
    job,
    reworded: [...(words?.values() ?? [])].filter(Boolean).length,
    usage,
  };
}
