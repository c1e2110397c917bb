import { z } from 'zod';
import { CASE, OUTPUT } from '../../engine/records.js';
import type { Storage, StoredRun } from '../../engine/storage.js';
import { ENDINGS } from '../../src/dialogue/dialogue.js';
import { verdict } from '../mcp-persona/authors/judge.js';
import { JUDGE, VERDICT, verdictsIn } from '../mcp-persona/authors/judging.js';
import { isForJudge, questionsOn } from './judge.js';
import { type DialogueRun, type Graded, lapsesOf, outcomeOf } from './outcome.js';
import type { DialogueScores } from './scores.js';
import type { DialogueSetup } from './setup.js';
import type { DialogueSettings, PlacedTask, Played, Scene } from './types.js';

/** The journal's types of record for each try's name, and for each move of a dialogue under that name. */
export const SESSION = 'session';
export const MOVE = 'move';

export interface DialogueTypes {
  settings: DialogueSettings;
  setup: DialogueSetup;
  case: PlacedTask;
  input: Scene;
  output: Played;
  run: DialogueRun;
  scores: DialogueScores;
}

export const dialogueStorage: Storage<DialogueTypes> = {
  settings() {
    const named = z.object({ model: z.string() });
    return z.object({
      model: named,
      agent: named,
      repeats: z.int().positive(),
      data: z.object({ synthetic: z.boolean() }),
    });
  },
  shapes() {
    const turns = z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.string() }));
    const role = z.object({ details: z.record(z.string(), z.string()), examples: z.array(z.string()) });
    return {
      [CASE]: z.object({ place: z.number(), role, opening: turns }),
      [OUTPUT]: z.object({ turns, ended: z.enum(ENDINGS), reason: z.string() }),
      [SESSION]: z.string(),
      [MOVE]: z.union([z.string(), z.object({ reason: z.string() }), z.object({ content: z.string() })]),
      [VERDICT]: verdict,
    };
  },
  flags: {
    tasks: 'the tasks, --persona or --examples',
    'model.model': '--model',
    'agent.model': '--agent',
    apps: '--servers or --app',
    shard: '--shard',
  },
  optionsOf: ({ repeats, turns, language, shard }) => ({ repeats, turns, language, shard }),
  nameParts: ({ settings }) => ['dialogue', settings.model.model, settings.agent.model],
  free: ({ model, agent }) => [
    JUDGE,
    SESSION,
    ...([model, agent].every((each) => each.model.startsWith('baseline:')) ? [OUTPUT, MOVE] : []),
  ],
  order: (a, b) => a.place - b.place,
};

export function readDialogueRun({ run, journal }: StoredRun<DialogueTypes>): DialogueRun {
  const { judge, verdictOn } = verdictsIn(journal);
  const agentReports = run.repeats.some((tries) => [...tries.values()].some(({ reported }) => reported !== undefined));
  let awaitsJudge = false;
  function graded(task: PlacedTask, played: Played, repeat: number): Graded {
    const verdicts =
      judge && isForJudge(task)
        ? questionsOn(task, played).map((_, index) => verdictOn({ target: task.id, repeat, index }))
        : undefined;
    awaitsJudge ||= verdicts?.includes(undefined) === true;
    return {
      ...played,
      repeat,
      outcome: outcomeOf(task, played, { verdicts, agentReports }),
      lapses: lapsesOf(task, played),
    };
  }
  const repeats = run.repeats.map(
    (tries, repeat) =>
      new Map(
        run.cases.flatMap((task) => {
          const played = tries.get(task.id);
          return played ? [[task.id, graded(task, played, repeat)] as const] : [];
        }),
      ),
  );
  const dialogues = run.cases.flatMap((task) =>
    repeats.flatMap((tries) => tries.get(task.id) ?? []).map((each) => ({ ...each, task })),
  );
  return { ...run, repeats, dialogues, judge, awaitsJudge };
}
