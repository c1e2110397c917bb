// A large table's arrays, seen as the rows and the series that every metric and check reads.

import { at, once } from '../../../src/base/collections.js';
import { changed, type List, picked, viewOf } from '../../../src/base/lists.js';
import { sceneFields } from '../../../src/scoring/floor/fields.js';
import type { Graded, Row } from '../../../src/scoring/grade.js';
import { poolName } from '../../../src/scoring/verdict/answer-series.js';
import type { Fields, Pair, Series } from '../../../src/scoring/verdict/series.js';
import type { Scene } from '../../../src/trace/event.js';
import { isSkewed } from '../../../src/trace/scale.js';
import { isRate, kindOf, wordsIn } from '../../../src/trace/taxonomy.js';
import { ARM_FIELD } from '../plan.js';
import type { Cells, LargeTable } from './columns.js';

/** No question of a table is graded by its scene. */
const NO_SCENE = {} as Scene;

/** As a small table's: it rests on the user, the item, the arm and the turn, so two simulators' tables pair. */
function idsOf({ users, items, arms }: LargeTable, { user, item, arm }: Cells): (row: number) => string {
  const turns = new Int32Array(user.length);
  for (let row = 0; row < turns.length; row++) {
    const isAgain = user[row] === user[row - 1] && item?.[row] === item?.[row - 1] && arm?.[row] === arm?.[row - 1];
    turns[row] = isAgain ? at(turns, row - 1) + 1 : 1;
  }
  const named = (names: readonly string[], places?: Int32Array): ((row: number) => string) => {
    const encoded = names.map(encodeURIComponent);
    return (row) => (places && encoded[at(places, row)]) ?? '';
  };
  const [itemAt, armAt] = [named(items, item), named(arms, arm)];
  return (row) => `${users[at(user, row)]}:${itemAt(row)}/${armAt(row)}/${turns[row]}`;
}

function fieldsOf({ items, arms }: LargeTable, { item, arm }: Cells): ((row: number) => Fields) | undefined {
  if (!item && !arm) return undefined;
  const levels = arms.map((name) => sceneFields({ context: { arm: name } }, { fields: [ARM_FIELD] }).arm);
  return (row) => {
    const fields: Record<string, string | number> = {};
    const shown = item && items[item[row] as number];
    const level = arm && levels[arm[row] as number];
    if (shown !== undefined) fields.item = shown;
    if (level !== undefined) fields.arm = level;
    return fields;
  };
}

function splitBy<T>(all: List<T>, answers: Cells['answer']): { given: List<T>; skipped: List<T> } {
  if (!answers.includes(Number.NaN)) return { given: all, skipped: [] };
  const places = new Int32Array(answers.length).map((_, row) => row);
  const having = (isSkipped: boolean): List<T> =>
    picked(
      all,
      places.filter((row) => Number.isNaN(answers[row]) === isSkipped),
    );
  return { given: having(false), skipped: having(true) };
}

/** Only a comparison reads ids, and making one for each reading of a row would be most of the work of scoring. */
export function gradedIn(table: LargeTable, { withIds }: { withIds: boolean }): Graded[] {
  const { users } = table;
  return table.asked.map(({ question, rows: length, isChance }, place) => {
    const cells = at(table.cells, place);
    const { user, occasion, truth, answer, probability } = cells;
    const { key, kind, component } = question;
    const idAt = withIds ? idsOf(table, cells) : undefined;
    const fieldsAt = fieldsOf(table, cells);
    const grade = isRate(question) ? undefined : kindOf(question).grade;
    const rows = viewOf(length, (row): Row => {
      const real = truth[row] as number;
      const simulated = answer[row] as number;
      return {
        id: idAt ? idAt(row) : '',
        user: users[user[row] as number] as string,
        weight: 1,
        truth: real,
        answer: simulated,
        probability: probability?.[row],
        credit: grade?.(question, { truth: real, answer: simulated, target: { scene: NO_SCENE } }).credit,
      };
    });
    const pairs = viewOf(length, (row): Pair => {
      const isGiven = !Number.isNaN(answer[row]);
      return {
        id: idAt ? idAt(row) : '',
        user: users[user[row] as number] as string,
        occasion: occasion[row],
        weight: 1,
        truth: truth[row] as number,
        answer: isGiven ? answer[row] : undefined,
        chance: isGiven ? probability?.[row] : undefined,
        fields: fieldsAt?.(row),
      };
    });
    const series = once(
      (): Series => ({
        ...{ key, component, pairs, label: wordsIn(question.label, 'en'), isApart: isChance },
        type: isRate(question) ? 'flag' : isSkewed(question) ? 'skewed' : 'amount',
        pools: isRate(question) ? [poolName('positive')] : [],
      }),
    );
    const { given, skipped } = splitBy(rows, answer);
    const unanswered = changed(skipped, ({ id, user }) => ({ id, user }));
    return { key, kind, component, needsJudge: false, rows: given, unanswered, series };
  });
}
