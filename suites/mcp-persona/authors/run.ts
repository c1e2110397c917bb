import { z } from 'zod';
import { CASE, OUTPUT } from '../../../engine/records.js';
import type { Storage, StoredRun } from '../../../engine/storage.js';
import type { Endpoint } from '../../../src/models/types.js';
import type { BenchmarkRun } from '../../../src/runs/benchmark-run.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Finish } from '../agents/agent.js';
import type { AgentSettings } from '../run/run.js';
import type { Placement } from '../servers/fleet.js';
import type { Call } from '../world/world.js';
import { type AuthorsTask, authorsTask } from './files.js';
import { type Verdict, verdict } from './judge.js';
import { JUDGE, type JudgeSetup, VERDICT, verdictsIn } from './judging.js';
import type { AuthorsRunScores } from './scores.js';
import type { Needs } from './servers.js';
import type { Staged } from './setup.js';

/** A task less its checkpoints. */
export type Request = Placement & Pick<AuthorsTask, 'instruction' | 'context'>;

export type AuthorsTry = Finish & { calls: readonly Call[] };

export interface JudgedTry extends AuthorsTry {
  repeat: number;
  /** For each checkpoint; undefined where it is not judged. */
  verdicts: (Verdict | undefined)[];
}

interface Placed {
  readonly id: string;
  readonly place: number;
  readonly task: AuthorsTask;
}

export interface AuthorsRun extends BenchmarkRun<AgentSettings, Placed, JudgedTry> {
  results: { task: AuthorsTask; tries: JudgedTry[] }[];
  needs: Needs;
}

export interface AuthorsTypes {
  /** Its `apps` are all its servers. */
  settings: AgentSettings;
  setup: {
    settings: AgentSettings;
    staged: Staged;
    endpoint: Endpoint;
    judge?: JudgeSetup;
    templates: Templates;
    guide?: string;
    agentTimeout: number;
  };
  case: Placed;
  input: Request;
  output: AuthorsTry;
  run: AuthorsRun;
  scores: AuthorsRunScores;
}

/** A program that broke gave no result, whatever it had done by then. */
export const isBroken = ({ ending }: Finish): boolean => ending === 'crashed' || ending === 'timed-out';

export const authorsStorage: Storage<AuthorsTypes> = {
  settings: () => z.object({ agent: z.object({ model: z.string() }), repeats: z.number().int().positive() }),
  shapes: () => ({
    [CASE]: z.object({ place: z.number(), task: authorsTask }),
    [OUTPUT]: z.object({
      calls: z.array(z.object({ tool: z.string(), output: z.string(), isError: z.boolean() })),
      answer: z.string(),
      ending: z.string(),
    }),
    [VERDICT]: verdict,
  }),
  flags: { tasks: 'the tasks', apps: '--servers or --app', shard: '--shard' },
  optionsOf: ({ repeats, rounds, tools, distractors, language, shard }) => ({
    repeats,
    rounds,
    tools,
    distractors,
    language,
    shard,
  }),
  nameParts: ({ settings }) => ['agent-servers', settings.agent.model],
  free: () => [JUDGE],
  order: (a, b) => a.place - b.place,
};

export function readAuthorsRun({ run, plan, journal }: StoredRun<AuthorsTypes>): AuthorsRun {
  const { judge, verdictOn } = verdictsIn(journal);
  const repeats = run.repeats.map(
    (tries, repeat) =>
      new Map(
        run.cases.flatMap(({ id, task }) => {
          const made = tries.get(id);
          if (!made) return [];
          const broken: Verdict | undefined =
            judge && isBroken(made) ? { score: 0, reason: 'The program gave no result.' } : undefined;
          const verdicts = task.gt.map((_, index) => broken ?? verdictOn({ target: id, repeat, index }));
          return [[id, { ...made, repeat, verdicts }] as const];
        }),
      ),
  );
  const results = run.cases.map(({ id, task }) => ({ task, tries: repeats.flatMap((tries) => tries.get(id) ?? []) }));
  const isOpen = results.some(({ tries }) => tries.some(({ verdicts }) => verdicts.includes(undefined)));
  const { needs } = plan.about as { needs: Needs };
  return { ...run, repeats, results, needs, judge, awaitsJudge: judge && isOpen };
}
