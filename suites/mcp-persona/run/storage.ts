import { z } from 'zod';
import { CASE, OUTPUT, PLAN } from '../../../engine/records.js';
import type { Storage, StoredRun } from '../../../engine/storage.js';
import { hashOf } from '../../../src/base/hash.js';
import type { Endpoint } from '../../../src/models/types.js';
import type { Shapes } from '../../../src/runs/journal.js';
import type { Templates } from '../../../src/text/templates.js';
import { gradeTry } from '../tasks/grade.js';
import type { Task } from '../tasks/task.js';
import { taskSchema } from '../tasks/task.js';
import type { JoinedApp } from '../world/world.js';
import type { AgentRun, AgentSettings, PlacedTask, Try } from './run.js';
import type { AgentScores } from './scores.js';

export interface AgentTypes {
  settings: AgentSettings;
  setup: {
    settings: AgentSettings;
    tasks: readonly Task[];
    endpoint: Endpoint;
    joined: readonly JoinedApp[];
    /** Seconds for one try of an outside program. */
    agentTimeout: number;
    templates: Templates;
    guide?: string;
  };
  case: PlacedTask;
  input: Pick<Task, 'id' | 'seed' | 'instruction'>;
  output: Try;
  run: AgentRun;
  scores: AgentScores;
}

const shapes: Shapes = () => {
  const changes = z.array(z.object({ op: z.string(), type: z.string(), id: z.string() }));
  const call = z.object({ tool: z.string(), output: z.string(), isError: z.boolean(), changes });
  const made = z.object({ calls: z.array(call), changes, answer: z.string(), ending: z.string() });
  return { [CASE]: z.object({ place: z.number(), task: taskSchema }), [OUTPUT]: made, task: taskSchema, try: made };
};

export const agentStorage: Storage<AgentTypes> = {
  shapes,
  settings: () => z.object({ agent: z.object({ model: z.string() }), repeats: z.number().int().positive() }),
  flags: { tasks: 'the tasks', apps: '--app', shard: '--shard' },
  optionsOf: ({ repeats, rounds, tools, distractors, language, shard }) => ({
    repeats,
    rounds,
    tools,
    distractors,
    language,
    shard,
  }),
  nameParts: ({ settings }) => ['agent', settings.agent.model],
  free: ({ agent }) => ['task', ...(agent.model.startsWith('baseline:') ? [OUTPUT, 'try'] : [])],
  order: (a, b) => a.place - b.place,
  *upgrade(journal, settings) {
    const tasks = [...journal.all<Task>('task').values()];
    // Version 1 did not count its tasks, so only their hash shows that they are all there.
    if (tasks.length > 0 && hashOf(tasks) === settings.tasks) {
      for (const [place, task] of tasks.entries()) yield [CASE, task.id, { place, task }];
      yield [PLAN, '', { targets: tasks.length, practice: 0 }];
    }
    for (const [key, made] of journal.all('try')) yield [OUTPUT, key, made];
  },
};

/** The journal keeps what each agent did, not its marks, so grades are always made afresh. */
export function readAgentRun({ run }: StoredRun<AgentTypes>): AgentRun {
  const repeats = run.repeats.map(
    (tries, repeat) =>
      new Map(
        run.cases.flatMap(({ id, task }) => {
          const made = tries.get(id);
          return made ? [[id, { ...made, repeat, grade: gradeTry(task, made) }] as const] : [];
        }),
      ),
  );
  const results = run.cases.map(({ id, task }) => ({ task, tries: repeats.flatMap((tries) => tries.get(id) ?? []) }));
  return { ...run, repeats, results };
}
