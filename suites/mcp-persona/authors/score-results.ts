import { join } from 'node:path';
import { z } from 'zod';
import { writeReport } from '../../../reports/render/write.js';
import { InputError } from '../../../src/base/errors.js';
import { writeAtomic, writeJson } from '../../../src/base/files.js';
import { hashOf } from '../../../src/base/hash.js';
import { jsonLines } from '../../../src/base/json.js';
import { optional, Text } from '../../../src/base/options.js';
import { counted } from '../../../src/base/strings.js';
import { endpointFrom, NamedModel, recordable } from '../../../src/runs/endpoint.js';
import { defaultFolder, isJobFolder } from '../../../src/runs/folder.js';
import { JobOptions, type JobResult, runJob } from '../../../src/runs/job.js';
import { underKeptPrompts } from '../../../src/runs/kept-prompts.js';
import { runUsage } from '../../../src/runs/usage.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import { LANGUAGES } from '../../../src/trace/event.js';
import { authorsReport } from '../reports/authors.js';
import { type AuthorsResult, type AuthorsTask, readAuthorsResults, readAuthorsTasks } from './files.js';
import { judgeCheckpoint, type Verdict } from './judge.js';
import { type AuthorsScores, scoreJudged } from './scores.js';
import { needsOf } from './servers.js';
import { ServerOptions, serversFor } from './setup.js';

export const AgentScoreOptions = optional({
  ...JobOptions.shape,
  /** Results in their format: a file, or a folder of files. */
  results: Text,
  /** Without it nothing is judged, and the scores are null. */
  judge: NamedModel,
  ...ServerOptions.omit({ serverTimeout: true }).shape,
  language: z.enum(LANGUAGES),
  prompts: Text,
  out: Text,
}).extend({
  /** The authors' task file. */
  tasks: Text,
});
export type AgentScoreOptions = z.infer<typeof AgentScoreOptions>;

interface AgentScoring {
  scores: { version: 1 } & AuthorsScores;
  /** The judge's job. */
  job?: JobResult;
}

const KIND = 'agent-score';
const VERDICT = 'verdict';
const NO_RESULT: Verdict = { score: 0, reason: 'The task has no result.' };

/** Judges results in the MCP-Persona authors' format, and says which of their tasks need servers that are not given. */
export async function scoreAgentResults(options: AgentScoreOptions): Promise<AgentScoring> {
  if (isJobFolder(options.tasks))
    throw new InputError(`${options.tasks} is a run, which is scored already. See it with omni report.`);
  const tasks = readAuthorsTasks(options.tasks);
  const needs = needsOf(tasks, await serversFor(options));
  const results = resultsFor(tasks, options);
  const unjudged = tasks.map((task) => ({
    task,
    result: results.get(task.id),
    verdicts: task.gt.map(() => undefined),
  }));
  const unscored = { version: 1, ...scoreJudged(unjudged, needs) } as const;
  const endpoint = endpointFrom(options.judge);
  if (!endpoint) return { scores: unscored };

  const judge = recordable(endpoint);
  const { spec } = await underKeptPrompts(options, (prompts) => {
    const templates = loadTemplates('agent', options.language ?? 'en', prompts);
    const settings = {
      // The judge never reads the distracting passages, and earlier releases did not keep them.
      tasks: hashOf(
        tasks.map(({ context, ...task }) => ({
          ...task,
          context: context && { necessary_context: context.necessary_context },
        })),
      ),
      results: hashOf(Object.fromEntries(results)),
      judge,
      prompts: templates.hash,
    };
    const folder = options.out ?? defaultFolder([KIND, endpoint.model], settings);
    const flags = { tasks: 'the tasks', results: 'the results', judge: '--judge' };
    return { spec: { kind: KIND, folder, files: ['verdicts.jsonl'], settings, templates, flags } };
  });
  const { folder, templates } = spec;
  const keyOf = (task: AuthorsTask, index: number): string => `${task.id}#${index}`;
  const due = unjudged.flatMap(({ task, result }) =>
    result ? task.gt.map((checkpoint, index) => ({ task, result, checkpoint, key: keyOf(task, index) })) : [],
  );
  const { scores = unscored, ...job } = await runJob(
    spec,
    options,
    async (job) => {
      const tools = {
        model: await job.models.model('judge', endpoint),
        log: job.journal,
        templates,
        tokenizer: await loadTokenizer(),
      };
      await job.each(
        due,
        ({ task, result, checkpoint, key }) =>
          job.once(VERDICT, key, () => judgeCheckpoint(tools, task, result, checkpoint)),
        { label: 'checkpoints' },
      );
    },
    async (journal) => {
      const judged = unjudged.map(({ task, result }) => ({
        task,
        result,
        verdicts: task.gt.map((_, index) => (result ? journal.get<Verdict>(VERDICT, keyOf(task, index)) : NO_RESULT)),
      }));
      const scores = { version: 1, ...scoreJudged(judged, needs, runUsage(journal)) } as const;
      writeAtomic(
        join(folder, 'verdicts.jsonl'),
        jsonLines(judged.map(({ task, verdicts }) => ({ task: task.id, verdicts }))),
      );
      writeJson(join(folder, 'scores.json'), scores);
      await writeReport(authorsReport(scores), join(folder, 'report.html'));
      return { scores };
    },
  );
  return { scores, job };
}

function resultsFor(
  tasks: readonly AuthorsTask[],
  { results: path, judge, onNotice }: AgentScoreOptions,
): Map<string, AuthorsResult> {
  if (path === undefined) {
    if (judge) throw new InputError('There is nothing for --judge to judge. Name the results after the task file.');
    return new Map();
  }
  const results = readAuthorsResults(path);
  const ids = new Set(tasks.map(({ id }) => id));
  const strays = [...results.keys()].filter((id) => !ids.has(id));
  if (strays.length === results.size)
    throw new InputError(`${path} has no task_id that is in the task file. Check that the two belong together.`);
  if (strays.length > 0)
    onNotice?.(
      `Left out ${counted(strays.length, 'result')} whose task_id is not in the task file, such as ${strays[0]}.`,
    );
  return results;
}
