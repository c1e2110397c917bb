import type { Grading } from '../../engine/grading.js';
import { groupBy, sumBy } from '../../src/base/collections.js';
import { hashOf } from '../../src/base/hash.js';
import { counted } from '../../src/base/strings.js';
import { judgeKey } from '../../src/runs/several.js';
import type { Graded } from '../../src/scoring/grade.js';
import { coverageOf } from '../../src/scoring/headline.js';
import { markColumn, meanMark } from '../../src/scoring/metric.js';
import type { DialogueRun, Graded as Marked } from './outcome.js';
import { clusterOf, type DialogueSettings, type DialogueTask } from './types.js';

/** Undefined where a dialogue does not count. */
const MARKS: Readonly<Record<string, (dialogue: Marked) => boolean | undefined>> = {
  success: ({ outcome }) => outcome?.success,
  clean_success: ({ outcome, lapses }) => (lapses.length === 0 ? outcome?.success : undefined),
  user_lapses: ({ lapses }) => lapses.length > 0,
};

/** A persona and examples are part of the simulated user, so runs that differ in them still pair by task. */
export function identityOf({ id, role: { goal, details }, opening, context, test }: DialogueTask): string {
  return hashOf([id, goal ?? '', details, opening, context ?? null, test ?? null]);
}

function columnsOf({ cases, dialogues }: DialogueRun): Graded[] {
  const byTask = groupBy(dialogues, ({ task }) => task.id);
  const tasks = cases.map((task) => ({
    id: identityOf(task),
    cluster: clusterOf(task),
    tries: byTask.get(task.id) ?? [],
  }));
  const isDecided = dialogues.some(({ outcome }) => outcome);
  return Object.entries(MARKS).map(([name, markOf]) => {
    const marks = tasks.map(({ tries, ...task }) => {
      const given = tries.flatMap((each) => markOf(each) ?? []);
      return { ...task, mark: given.length > 0 ? (100 * sumBy(given, Number)) / given.length : undefined };
    });
    return markColumn(name, marks, name !== (isDecided ? 'success' : 'user_lapses'));
  });
}

export function describeSettings({ model, agent, ...settings }: DialogueSettings): Record<string, string> {
  const named = ({ model: name, baseUrl: _, ...shaping }: DialogueSettings['model']): string =>
    Object.keys(shaping).length > 0 ? `${name} ${JSON.stringify(shaping)}` : name;
  return {
    User: named(model),
    Agent: named(agent),
    "Agent's prompt": settings.agentSystem?.slice(0, 6) ?? 'none',
    'Tasks, personas and examples': settings.tasks.slice(0, 6),
    Repeats: String(settings.repeats),
    Turns: String(settings.turns),
    Prompts: `${settings.language} (${settings.prompts.slice(0, 6)})`,
  };
}

export const dialogueGrading: Grading<DialogueRun> = {
  nouns: { cluster: 'user', case: 'task', row: 'task' },
  factsOf: (run) => ({
    data: { hash: 'dialogues', synthetic: run.settings.data.synthetic },
    protocol: `judge ${judgeKey(run) ?? 'none'}`,
    details: describeSettings(run.settings),
  }),
  unlike: (first, second) =>
    `${first.name} and ${second.name} do not have the same judge. Run one again with the other's --judge: its dialogues are kept.`,
  raw: (run) => ({
    graded: columnsOf(run),
    repeats: run.repeats,
    coverage: { asked: run.cases.length * run.settings.repeats, answered: run.dialogues.length },
  }),
  // The last that can be measured ranks, so lapses do only where nobody decides success.
  metrics: () => [
    meanMark('user_lapses', { digits: 1, better: 'lower', ranks: true }),
    meanMark('success', { digits: 1, ranks: true }),
    meanMark('clean_success', { digits: 1 }),
  ],
  describe(runs, shared) {
    const differ = (part: 'model' | 'agent'): boolean =>
      new Set(runs.map(({ settings }) => hashOf(settings[part]))).size > 1;
    return {
      subject: `Dialogues, ${counted(coverageOf(shared).answered, 'task')}`,
      notices: [
        differ('model') &&
          (differ('agent')
            ? 'The runs differ in both the user and the agent, so a gap may be the doing of either.'
            : 'The runs differ in their simulated user. A higher success means an easier user, not a more lifelike one: omni dialogue audit tells that.'),
      ],
    };
  },
};
