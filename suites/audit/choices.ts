// Choices in a table: rows that share a slate, or answers in words that come from a small set.
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { withCommas } from '../../src/base/strings.js';
import { quoted } from '../../src/store/tables/table.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { answerOf } from '../../src/trace/questions/options.js';
import type { AnswerRow } from './read.js';

/** The field of a scene that lists its options. */
export const SLATE = 'slate';

const MOST_OPTIONS = 30;
/** Each option was given this often on average. Free text seldom repeats. */
const FEWEST_REPEATS = 5;
const LONGEST_OPTION = 120;

const plain = (answer: Answer): string =>
  (typeof answer === 'boolean' ? (answer ? 'yes' : 'no') : String(answer))
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[.。]$/, '');

/** The options, where the real answers come from a small set. */
export function fixedSetOf(rows: readonly AnswerRow[]): string[] | undefined {
  const options = [...new Set(rows.map(({ real }) => plain(real)))].sort();
  const isSet = options.length > 1 && options.length <= Math.min(MOST_OPTIONS, rows.length / FEWEST_REPEATS);
  return isSet && options.every(({ length }) => length > 0 && length <= LONGEST_OPTION) ? options : undefined;
}

/** Undefined for words that are none of the options. */
export function optionIn(answer: Answer, options: readonly string[]): string | undefined {
  return options.includes(plain(answer)) ? answerOf([plain(answer)]) : undefined;
}

function slateRow(all: readonly AnswerRow[], statesChances: boolean, saysNo: boolean): AnswerRow {
  const rows = all.toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const options = rows.map(({ item }, place) => item ?? String(place + 1));
  const twice = rows.find((_, place) => options.indexOf(at(options, place)) !== place);
  if (twice)
    throw new InputError(
      `${twice.place}: ${quoted(twice.item ?? '')} is in its slate twice. Keep one row, or tell the slates apart.`,
    );
  const odd = rows.find(({ real }) => ![0, 1].includes(Number(real)));
  if (odd)
    throw new InputError(
      `${odd.place}: the real answer is ${quoted(String(odd.real))}. In a slate, give yes or no: whether the option was taken.`,
    );
  const wrong = rows.find(({ simulated }) => typeof simulated === 'number' && (simulated < 0 || simulated > 1));
  if (wrong)
    throw new InputError(
      `${wrong.place}: the simulated answer is ${wrong.simulated}. In a slate, give 0 or 1, or a chance between them.`,
    );
  const picked = (side: 'real' | 'simulated'): string =>
    answerOf(options.filter((_, place) => Number(at(rows, place)[side]) === 1));
  const slate = { ...at(rows, 0), item: undefined, options, real: picked('real') };
  const unread = rows.find(({ simulated }) => typeof simulated === 'string');
  if (unread) return { ...slate, place: unread.place, simulated: unread.simulated, isUnread: true };
  // Where a column marks only what was taken, a blank slate is an answer too.
  if (saysNo && rows.every(({ simulated }) => simulated === undefined)) return slate;
  if (!statesChances) return { ...slate, simulated: picked('simulated') };
  return {
    ...slate,
    simulated: undefined,
    chances: rows.map(({ simulated }) => (simulated === undefined ? undefined : Number(simulated))),
  };
}

/** One row for each slate. Its answers name the options that were taken. */
export function slateRows(rows: readonly AnswerRow[], { onNotice }: Feedback): AnswerRow[] {
  return [...groupBy(rows, ({ question }) => question).values()].flatMap((own) => {
    const given = own.map(({ simulated }) => Number(simulated));
    const statesChances = given.some((value) => value > 0 && value < 1);
    const saysNo = given.some((value) => value < 1);
    const slates = [...groupBy(own, ({ user, slate, arm }) => JSON.stringify([user, slate, arm])).values()];
    if (sumBy(slates, ({ length }) => Number(length > 1)) === 0)
      throw new InputError(
        `${at(own, 0).place}: no slate has two options. Name the column that a user's rows share in --slate.`,
      );
    const lone = slates.filter(({ length }) => length === 1).flat();
    if (lone[0])
      onNotice?.(`Slates with one option are left out: ${withCommas(lone.length)}, such as ${lone[0].place}.`);
    return slates.filter(({ length }) => length > 1).map((slate) => slateRow(slate, statesChances, saysNo));
  });
}
