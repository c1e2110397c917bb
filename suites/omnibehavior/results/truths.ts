import { groupBy, sumBy } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import type { Feedback } from '../../../src/base/feedback.js';
import { readTable } from '../../../src/store/tables/small.js';
import { quoted } from '../../../src/store/tables/table.js';
import type { Answers } from '../../../src/tasks/target.js';
import { cellOf, type Question } from '../../../src/trace/taxonomy.js';

const ALIASES = { user: ['user_id'], scene: ['scene_id', 'arm'] };

/** By user and then by scene: what real users did. Where a user met a scene more than once, it is their mean. */
export async function readTruths(
  file: string,
  run: { users: ReadonlySet<string>; scenes: readonly string[]; questions: readonly Question[] },
  feedback: Feedback,
): Promise<Map<string, Map<string, Answers>>> {
  const { users, scenes, questions } = run;
  const kinds: Record<string, 'id' | 'flag' | 'number' | 'text'> = {
    ...Object.fromEntries(questions.map((question) => [question.key, cellOf(question)])),
    user: 'id',
    scene: 'id',
  };
  const required = scenes.length > 1 ? ['user', 'scene'] : ['user'];
  const { rows } = await readTable(file, kinds, { ...feedback, required, aliases: ALIASES });
  const known = rows.map(({ place, cells }) => {
    const scene = String(cells.scene ?? (scenes.length === 1 ? scenes[0] : ''));
    if (!scenes.includes(scene)) {
      throw new InputError(
        `${place}: ${quoted(scene)} is not a scene of the run. Use: ${scenes.map(quoted).join(', ')}.`,
      );
    }
    return { user: userOf(cells.user, users, place), scene, cells };
  });
  if (!known.some(({ cells }) => questions.some(({ key }) => cells[key] !== undefined))) {
    throw new InputError(
      `${file} has no true answers. Add a column named one of: ${questions.map(({ key }) => key).join(', ')}.`,
    );
  }
  const others = [...new Set(rows.flatMap((row) => Object.keys(row.others)))];
  if (others.length > 0)
    feedback.onNotice?.(`${file}: these columns name no question, and are not read: ${others.join(', ')}.`);
  const meansOf = (own: typeof known): Answers =>
    Object.fromEntries(
      questions.flatMap(({ key }) => {
        const values = own.flatMap(({ cells }) => cells[key] ?? []);
        return values.length > 0 ? [[key, sumBy(values, Number) / values.length]] : [];
      }),
    );
  return new Map(
    [...groupBy(known, ({ user }) => user)].map(([user, own]) => [
      user,
      new Map([...groupBy(own, ({ scene }) => scene)].map(([scene, met]) => [scene, meansOf(met)])),
    ]),
  );
}

/** The users that a table lists. */
export async function readUsers(file: string, users: ReadonlySet<string>, feedback: Feedback): Promise<Set<string>> {
  const { rows } = await readTable(file, { user: 'id' }, { ...feedback, required: ['user'], aliases: ALIASES });
  if (rows.some(({ others }) => Object.keys(others).length > 0)) {
    feedback.onNotice?.(`An evaluation holds its own truths, so only the user column of ${file} is read.`);
  }
  return new Set(rows.map(({ place, cells }) => userOf(cells.user, users, place)));
}

function userOf(cell: unknown, users: ReadonlySet<string>, place: string): string {
  const user = String(cell ?? '');
  if (users.has(user)) return user;
  throw new InputError(
    `${place}: ${quoted(user)} is not a user of the run. Simulate the real users too, or remove the row.`,
  );
}
