// A rollout as tables. `steps` has the shape of a log, so its export imports again.
import { remembered } from '../../src/base/collections.js';
import { shellWord } from '../../src/base/strings.js';
import type { Database } from '../../src/store/database.js';
import { createQuestions, createTable } from '../../src/store/views.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import { picksIn } from '../../src/trace/questions/options.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { cellOf, type Question, questionsIn } from '../../src/trace/taxonomy.js';
import { paired } from './paired.js';
import { questionsAt } from './steps.js';
import type { RolloutRun } from './types.js';

const OWN = { session: 'VARCHAR', user: 'VARCHAR', step: 'INTEGER', time: 'TIMESTAMP', scenario: 'VARCHAR' };
const TYPES = { flag: 'BOOLEAN', number: 'DOUBLE', text: 'VARCHAR' };

/** Gives each field and each action a column. SQL ignores letter case, and a field may be named `step`. */
function namer(): (sort: 'scene' | 'action', name: string) => string {
  const [names, taken] = [new Map<string, string>(), new Set([...Object.keys(OWN), LEAVES])];
  return (sort, name) =>
    remembered(names, `${sort} ${name}`, () => {
      let free = name;
      while (taken.has(free.toLowerCase()) && !(sort === 'action' && name === LEAVES)) free = `${sort}_${free}`;
      taken.add(free.toLowerCase());
      return free;
    });
}

/** A choice whose options have flags of their own is told by those. */
const hasColumn = ({ truth }: Question): boolean => !('flags' in truth);

function layoutOf({ taxonomy, rollouts }: RolloutRun) {
  const nameOf = namer();
  const questions = questionsIn(taxonomy).filter(hasColumn);
  const outcomes = questions.map((question) => [
    nameOf('action', question.action),
    isChoice(question) && question.slate ? 'JSON' : TYPES[cellOf(question)],
  ]);
  const fields = new Map<string, string>();
  for (const { steps } of rollouts.values()) {
    for (const [key, value] of steps.flatMap(({ scene }) => Object.entries(scene.context))) {
      const type =
        typeof value === 'object'
          ? 'JSON'
          : typeof value !== 'number'
            ? 'VARCHAR'
            : Number.isSafeInteger(value)
              ? 'BIGINT'
              : 'DOUBLE';
      const before = fields.get(key) ?? type;
      const both = [before, type];
      fields.set(
        key,
        before === type ? type : both.includes('JSON') ? 'JSON' : both.includes('VARCHAR') ? 'VARCHAR' : 'DOUBLE',
      );
    }
  }
  const scene = [...fields].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, type]) => [nameOf('scene', key), type]);
  return {
    nameOf,
    questions,
    columns: { ...OWN, ...Object.fromEntries([...scene, ...outcomes]) } as Record<string, string>,
  };
}

/** Makes the views of a rollout that users query, and gives their names, the main one first. */
export async function createRolloutViews(db: Database, run: RolloutRun): Promise<string[]> {
  const { taxonomy, settings } = run;
  const { nameOf, columns } = layoutOf(run);
  const { sessions } = paired(run);
  function* steps(): Iterable<object> {
    for (const { id, user, free } of sessions) {
      for (const [step, { scene, answers }] of (run.rollouts.get(id)?.steps ?? []).entries()) {
        const fields = Object.entries(scene.context).map(([key, value]) => [nameOf('scene', key), value]);
        const outcomes = questionsAt(scene, taxonomy)
          .filter(hasColumn)
          .map((question) => {
            const answer = answers[question.key];
            return [
              nameOf('action', question.action),
              isChoice(question) && question.slate && answer !== undefined ? picksIn(String(answer)) : answer,
            ];
          });
        yield {
          ...{
            session: id,
            user,
            step: step + 1,
            time: new Date(scene.time).toISOString().slice(0, -1),
            scenario: scene.scenario,
          },
          ...Object.fromEntries([...fields, ...outcomes]),
          [LEAVES]: free[step]?.[LEAVES] === 1,
        };
      }
    }
  }
  await createTable(db, 'steps', columns, steps());
  await createTable(
    db,
    'sessions',
    {
      session: 'VARCHAR',
      user: 'VARCHAR',
      weight: 'DOUBLE',
      steps: 'INTEGER',
      ended: 'VARCHAR',
      real_steps: 'INTEGER',
      real_left: 'BOOLEAN',
    },
    sessions.map(({ id, user, weight, real, free, ended }) => ({
      ...{ session: id, user, weight, steps: free.length, ended },
      ...{ real_steps: real.length, real_left: real.at(-1)?.[LEAVES] === 1 },
    })),
  );
  await createQuestions(db, taxonomy, settings.data.language);
  return ['steps', 'sessions', 'questions'];
}

/** The flags that import the export of `steps`. Each session is a timeline, since one user's can overlap. */
export function importFlags(run: RolloutRun): string[] {
  const { nameOf, questions, columns } = layoutOf(run);
  const plain = questions.filter((question) => !isChoice(question));
  const listOf = (cell: keyof typeof TYPES): string =>
    [
      ...new Set(plain.filter((question) => cellOf(question) === cell).map(({ action }) => nameOf('action', action))),
    ].join();
  const choice = questions.find(isChoice);
  const item = run.taxonomy.scenarios
    .flatMap((scenario) => (scenario.item ? nameOf('scene', scenario.item) : []))
    .find((name) => name in columns);
  const flags = {
    ...{ session: 'session', time: 'time', scenario: 'scenario', item, hide: 'user,step' },
    ...{ flags: listOf('flag'), amounts: listOf('number'), texts: listOf('text') },
    ...{ slate: choice?.slate && nameOf('scene', choice.slate), choice: choice && nameOf('action', choice.action) },
  };
  return [...Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : [])), '--synthetic'];
}

export function importCommand(run: RolloutRun): string {
  return `omni export ${shellWord(run.folder)} --out simulated.csv\nomni import simulated.csv ${importFlags(run).map(shellWord).join(' ')} --out simulated`;
}
