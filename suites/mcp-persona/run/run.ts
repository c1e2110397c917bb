import { z } from 'zod';
import type { Endpoint, Log } from '../../../src/models/types.js';
import { type Header, readJob } from '../../../src/runs/folder.js';
import type { Shapes } from '../../../src/runs/journal.js';
import type { RunUsage } from '../../../src/runs/run.js';
import { runUsage } from '../../../src/runs/usage.js';
import type { Language } from '../../../src/trace/event.js';
import type { Finish } from '../agents/agent.js';
import { type Conduct, type Grade, gradeTry } from '../tasks/grade.js';
import type { Task } from '../tasks/task.js';
import { taskSchema } from '../tasks/task.js';

export const AGENT_KIND = 'agent';

/** The journal's types of record. */
export const TASK = 'task';
export const TRY = 'try';

/** All that shapes a run's tries. */
export interface AgentSettings {
  /** A hash of the tasks that were chosen. */
  tasks: string;
  agent: Endpoint;
  repeats: number;
  rounds: number;
  tools: 'all' | 'needed';
  /** A hash of the skill guide, where one was given. */
  guide?: string;
  distractors: number;
  language: Language;
  prompts: string;
  /** Hashes of the joined apps, by name. */
  apps: Record<string, string>;
}

export type Try = Conduct & Finish;

export const agentShapes: Shapes = () => {
  const changes = z.array(z.object({ op: z.string(), type: z.string(), id: z.string() }));
  const call = z.object({ tool: z.string(), output: z.string(), isError: z.boolean(), changes });
  return {
    [TASK]: taskSchema,
    [TRY]: z.object({ calls: z.array(call), changes, answer: z.string(), ending: z.string() }),
  };
};

export interface GradedTry extends Try {
  repeat: number;
  grade: Grade;
}

export interface TaskResult {
  task: Task;
  /** Those that were answered. */
  tries: GradedTry[];
}

export interface AgentRun {
  folder: string;
  command: string;
  release: string;
  settings: AgentSettings;
  results: TaskResult[];
  usage: RunUsage;
  warnings: string[];
}

export function tryKey(task: Task, repeat: number): string {
  return `${task.id}#${repeat}`;
}

/** The journal keeps what each agent did, not its marks, so grades are always made afresh. */
export function agentRunOf(folder: string, { command, release, ...header }: Header, journal: Log): AgentRun {
  const settings = header.settings as unknown as AgentSettings;
  const results = [...journal.all<Task>(TASK).values()].map((task) => ({
    task,
    tries: Array.from({ length: settings.repeats }).flatMap((_, repeat) => {
      const made = journal.get<Try>(TRY, tryKey(task, repeat));
      return made ? [{ ...made, repeat, grade: gradeTry(task, made) }] : [];
    }),
  }));
  return {
    folder,
    command,
    release,
    settings,
    results,
    usage: runUsage(journal),
    warnings: [...journal.all('warning').keys()],
  };
}

export function loadAgentRun(folder: string): AgentRun {
  const { header, journal } = readJob(folder, AGENT_KIND, agentShapes);
  return agentRunOf(folder, header, journal);
}

/** The settings that an ablation varies, in words. */
export function describeSettings({
  agent: { model, ...sampling },
  ...settings
}: AgentSettings): Record<string, string> {
  const { baseUrl: _, ...shaping } = sampling;
  return {
    Agent: model,
    Parameters: Object.keys(shaping).length > 0 ? JSON.stringify(shaping) : 'default',
    Tools: settings.tools,
    Guide: settings.guide ? `yes (${settings.guide.slice(0, 6)})` : 'no',
    Distractors: String(settings.distractors),
    Repeats: String(settings.repeats),
    Rounds: String(settings.rounds),
    Prompts: `${settings.language} (${settings.prompts.slice(0, 6)})`,
    'Joined apps': Object.keys(settings.apps).join(', ') || 'none',
  };
}
