import { z } from 'zod';
import { RunOptions } from '../../engine/run.js';
import { choose, InputError } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { isObject } from '../../src/base/json.js';
import { Count, optional, Positive, Text, Texts, wholeNumber } from '../../src/base/options.js';
import { readText } from '../../src/base/read.js';
import { recordsIn } from '../../src/base/records.js';
import { withoutSecrets } from '../../src/base/secrets.js';
import { counted } from '../../src/base/strings.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import type { Endpoint } from '../../src/models/types.js';
import { endpointFrom, NamedModel, recordable } from '../../src/runs/endpoint.js';
import { Shard } from '../../src/tasks/resolve.js';
import { loadTemplates, type Templates } from '../../src/text/templates.js';
import { LANGUAGES } from '../../src/trace/event.js';
import { programHash } from '../mcp-persona/agents/choose.js';
import { type JudgeSetup, judgeFrom } from '../mcp-persona/authors/judging.js';
import { isAuthorsFile, ServerOptions, type Staged, stageTasks } from '../mcp-persona/authors/setup.js';
import { loadApps } from '../mcp-persona/simulators/app-file.js';
import { provenTasks } from '../mcp-persona/tasks/prove.js';
import { BUILT_IN_TASKS, chosenTasks } from '../mcp-persona/tasks/task.js';
import type { JoinedApp } from '../mcp-persona/world/world.js';
import { checkAgent } from './agents/open.js';
import { isForJudge } from './judge.js';
import { authorsErrandOf, errandOf } from './tasks/errands.js';
import { withExamples } from './tasks/examples.js';
import { isTable, readOwnTasks, realDialogues } from './tasks/read.js';
import type { DialogueSettings, DialogueTask } from './types.js';

export const DialogueRunOptions = optional({
  ...RunOptions.shape,
  ...ServerOptions.shape,
  /** Goals, real dialogues or MCP-Persona tasks; the built-in errands unless given. */
  tasks: Text,
  /** The simulated user: `baseline:scripted` unless given, `openai:NAME` or `anthropic:NAME`. */
  model: NamedModel,
  /** `baseline:oracle` unless given; `baseline:idle`, a model, `exec:COMMAND`, or the URL of a chat endpoint. */
  agent: NamedModel,
  /** A file with the agent's system prompt. */
  agentSystem: Text,
  /** Seconds for one turn of a program or an endpoint. */
  agentTimeout: Positive,
  /** Decides success where a task states no condition. It may be added to a finished run. */
  judge: NamedModel,
  /** For the tasks that have none. */
  persona: Text,
  /** Real dialogues, whose turns are shown as examples of style. */
  examples: Text,
  exampleCount: wholeNumber(1, 100),
  /** The most messages that a user sends; 12 unless given. */
  turns: wholeNumber(1, 200),
  repeats: wholeNumber(1, 100),
  ids: Texts,
  limit: Count,
  language: z.enum(LANGUAGES),
  prompts: Text,
  shard: Shard,
});
export type DialogueRunOptions = z.infer<typeof DialogueRunOptions>;

export interface DialogueSetup extends Pick<DialogueRunOptions, 'retries' | 'signal'> {
  settings: DialogueSettings;
  templates: Templates;
  tasks: readonly DialogueTask[];
  model: Endpoint;
  agent: Endpoint;
  agentSystem?: string;
  agentTimeout: number;
  judge?: JudgeSetup;
  joined: readonly JoinedApp[];
  /** For tasks in the MCP-Persona authors' format. */
  staged?: Staged;
}

export type Material = Pick<DialogueSetup, 'tasks' | 'joined' | 'staged'>;

function isErrandFile(path: string): boolean {
  const first = recordsIn(path)[0]?.parse();
  return isObject(first) && 'checkpoints' in first && 'solution' in first;
}

async function tasksIn(path: string, options: DialogueRunOptions): Promise<Material> {
  if (!isTable(path) && isAuthorsFile(path)) {
    const staged = await stageTasks(path, options);
    const { length } = staged.needs.unrunnable;
    if (length > 0)
      options.onNotice?.(`Left out ${counted(length, 'task')} for want of a server. omni agent score lists them.`);
    return { tasks: staged.tasks.map(authorsErrandOf), joined: [], staged };
  }
  if (options.servers) throw new InputError("--servers is for tasks in the MCP-Persona authors' format. Leave it out.");
  if (!isTable(path) && isErrandFile(path)) {
    const joined = await loadApps(options.apps);
    return { tasks: (await provenTasks(path, options, joined)).map(errandOf), joined };
  }
  if (options.apps) throw new InputError('--app is for MCP-Persona tasks. Leave it out.');
  return { tasks: chosenTasks(await readOwnTasks(path, options), options), joined: [] };
}

/** The tasks, each with all that its user is shown. */
export async function readMaterial(options: DialogueRunOptions): Promise<Material> {
  const { persona, examples: file, exampleCount } = options;
  if (exampleCount && !file)
    throw new InputError('--example-count needs --examples FILE. Add it, or leave the flag out.');
  const material = await tasksIn(options.tasks ?? BUILT_IN_TASKS, options);
  const tasks = material.tasks.map((task) => ({
    ...task,
    role: { ...task.role, persona: task.role.persona || persona },
  }));
  if (!file) return { ...material, tasks };
  const real = await realDialogues(file, options);
  if (real.every(({ person }) => person === undefined) && tasks.some(({ source }) => source))
    options.onNotice?.(
      `${file} names no people, so a user is kept only from the examples of their own dialogue. Add a "person" to each.`,
    );
  return { ...material, tasks: withExamples(tasks, real, exampleCount ?? 8, file) };
}

export function setUp(options: DialogueRunOptions, material: Material): DialogueSetup {
  const { tasks, joined, staged } = material;
  const { repeats = 1, turns = 12, language = 'en', agentTimeout = 600, retries, signal } = options;
  const [model, agent] = [
    endpointFrom(options.model ?? 'baseline:scripted'),
    endpointFrom(options.agent ?? 'baseline:oracle'),
  ];
  if (!isLanguageModel(model))
    choose('--model', model.model, { 'baseline:scripted': 0, 'openai:NAME': 0, 'anthropic:NAME': 0 });
  checkAgent(agent);
  if (staged && agent.model === 'baseline:oracle')
    throw new InputError(
      "The authors' tasks hold no solution for baseline:oracle to replay. Name an agent with --agent.",
    );
  if (options.judge && !tasks.some(isForJudge))
    throw new InputError('Every task has a check of its own, so there is nothing for --judge to decide. Leave it out.');
  const templates = loadTemplates('dialogue', language, options.prompts);
  const agentSystem = options.agentSystem && readText(options.agentSystem).trim();
  const settings: DialogueSettings = {
    tasks: hashOf(tasks),
    data: { synthetic: tasks.some(({ test }) => test?.kind === 'accounts') },
    model: recordable(model),
    agent: { ...recordable(agent), model: withoutSecrets(agent.model) },
    agentSystem: agentSystem && hashOf(agentSystem),
    repeats,
    turns,
    language,
    prompts: templates.hash,
    apps: staged?.hashes ?? Object.fromEntries(joined.map(({ name, hash }) => [name, hash])),
    shard: options.shard,
    namedFiles: agent.model.startsWith('exec:') ? programHash(agent.model) : undefined,
  };
  const judge = judgeFrom(options, staged ? 'agent' : 'dialogue-judge');
  return { ...material, settings, templates, model, agent, agentSystem, agentTimeout, judge, retries, signal };
}
