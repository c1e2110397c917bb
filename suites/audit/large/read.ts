import type { DuckDBDoubleVector } from '@duckdb/node-api';
import { at, sumBy } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import type { Feedback } from '../../../src/base/feedback.js';
import { seeded } from '../../../src/base/random.js';
import { counted, withCommas } from '../../../src/base/strings.js';
import { quoted } from '../../../src/scoring/verdict/words.js';
import type { Database } from '../../../src/store/database.js';
import { literals } from '../../../src/store/sql.js';
import type { OpenTable } from '../../../src/store/tables/small.js';
import { requireColumn } from '../../../src/store/tables/table.js';
import { isRate } from '../../../src/trace/taxonomy.js';
import { amountQuestion, flagQuestion, noChance, unlikeTheOthers, unreadWarning, type Written } from '../questions.js';
import { type AuditColumns, leftOutNotice, noAnswers, readAnswerRows } from '../read.js';
import { type Asked, emptyCells, type LargeTable } from './columns.js';
import { FORM, typedRows } from './typed-rows.js';

/** The sort spills to disk past this, and the arrays that it fills take as much again. */
const MEMORY = '400MiB';
/** The checks keep several totals for each user on each question, whatever the number of rows behind them. */
const MOST_TOTALS = 2_000_000;

/** What one question's rows hold. The first four are the earliest lines that are so. */
interface Tally {
  faulty: number | null;
  text: number | null;
  word: number | null;
  beyondChance: number | null;
  name: string;
  lines: number;
  rows: number;
  texts: number;
  areFlags: boolean;
  hasChances: boolean;
}

function talliesOf(db: Database, typed: string): Promise<Tally[]> {
  const isGiven = `real_form <> ${FORM.none}`;
  return db.query<Tally>(`SELECT question AS name, count(*) AS lines, count_if(${isGiven}) AS rows,
      min(line) FILTER (is_faulty) AS faulty, count_if(real_form = ${FORM.text}) AS texts,
      min(line) FILTER (real_form = ${FORM.text}) AS text, min(line) FILTER (real_form = ${FORM.word}) AS word,
      min(line) FILTER (${isGiven} AND (simulated < 0 OR simulated > 1)) AS "beyondChance",
      bool_and(real = 0 OR real = 1) AS "areFlags",
      coalesce(bool_or(${isGiven} AND simulated > 0 AND simulated < 1), false) AS "hasChances"
    FROM ${typed} GROUP BY question ORDER BY question`);
}

/** Makes a table of a column's names and their places, and gives the names. */
async function namesIn(db: Database, column: string): Promise<string[]> {
  await db.run(`CREATE TABLE ${column}_places AS SELECT ${column}, (row_number() OVER (ORDER BY ${column}) - 1)::INTEGER AS ${column}_place
    FROM (SELECT DISTINCT ${column} FROM answers WHERE ${column} IS NOT NULL)`);
  const names: string[] = [];
  for await (const chunk of db.chunks(`SELECT ${column} FROM ${column}_places ORDER BY ${column}_place`))
    names.push(...(chunk.getColumnValues(0) as string[]));
  return names;
}

/**
 * Deals the sorted rows out to their questions. A user's rows with one item and arm are one occasion, and a question's
 * second answer there goes with the others' second. Gives the table, and the answers that could not be read.
 */
async function filled(db: Database, outline: Omit<LargeTable, 'cells' | 'occasions'>) {
  const parts = outline.asked.map((asked) => ({
    cells: emptyCells(asked, outline),
    isFlag: isRate(asked.question),
    random: seeded('audit', asked.question.key),
    filled: 0,
    next: 0,
  }));
  const unread = { count: 0, line: Number.POSITIVE_INFINITY };
  const last = { user: -1, item: -1, arm: -1 };
  let [first, occasions] = [0, 0];
  const places = ['who', 'item', 'arm', 'question'].map((column) => `coalesce(${column}_place, -1)`);
  const values = [...places, 'line', 'real', 'simulated', 'simulated_form'].map((value) => `${value}::DOUBLE`);
  const sql = `SELECT ${values.join(', ')} FROM answers JOIN who_places USING (who) JOIN question_places USING (question)
    LEFT JOIN item_places USING (item) LEFT JOIN arm_places USING (arm) ORDER BY ${places.slice(0, 3).join(', ')}, line`;
  for await (const chunk of db.chunks(sql)) {
    const vectors = values.map((_, index) => chunk.getColumnVector(index) as DuckDBDoubleVector);
    for (let row = 0, { rowCount } = chunk; row < rowCount; row++) {
      const cell = (index: number): number => (vectors[index] as DuckDBDoubleVector).getItem(row) ?? Number.NaN;
      const [user, item, arm, form] = [cell(0), cell(1), cell(2), cell(7)];
      if (user !== last.user || item !== last.item || arm !== last.arm) first = occasions;
      last.user = user;
      last.item = item;
      last.arm = arm;
      const part = at(parts, cell(3));
      const { cells } = part;
      const place = part.filled++;
      part.next = Math.max(part.next, first) + 1;
      occasions = Math.max(occasions, part.next);
      cells.user[place] = user;
      if (cells.item) cells.item[place] = item;
      if (cells.arm) cells.arm[place] = arm;
      cells.occasion[place] = part.next - 1;
      cells.truth[place] = cell(5);
      const isUnread = form === FORM.text || (form === FORM.word && !part.isFlag);
      const given = isUnread ? Number.NaN : cell(6);
      cells.answer[place] = given;
      if (cells.probability) {
        // Every row has a draw, so two simulators get the same ones whatever they skip.
        const draw = part.random();
        cells.probability[place] = given;
        if (!Number.isNaN(given)) cells.answer[place] = Number(draw < given);
      }
      if (!isUnread) continue;
      unread.count += 1;
      unread.line = Math.min(unread.line, cell(4));
    }
  }
  return { table: { ...outline, occasions, cells: parts.map(({ cells }) => cells) }, unread };
}

/** Reads the yes-or-no questions and the amounts of a table that has too many rows to hold as objects. */
export async function readLargeTable(
  opened: OpenTable,
  columns: AuditColumns,
  { onNotice }: Feedback,
): Promise<{ table: LargeTable; warnings: string[] }> {
  const { space, table: file } = opened;
  const { db } = space;
  if (columns.slate !== undefined)
    throw new InputError(
      `${file.name} has over a million rows, which is the limit with --slate. Audit some of its users.`,
    );
  await db.run(`SET memory_limit = '${MEMORY}'`);
  const typed = await typedRows(opened, columns);
  const all = await talliesOf(db, typed);

  const only = (line: number): string => `(SELECT * FROM ${file.from} WHERE line = ${line})`;
  /** With its answers as they are written, for a message. */
  async function rowAt(line: number): Promise<Written> {
    const [real, simulated] = [columns.real, columns.simulated].map((name) => requireColumn(file, name).sql);
    const found = await db.query<Written>(`SELECT ${real} AS real, ${simulated} AS simulated FROM ${only(line)}`);
    return { ...at(found, 0), place: file.placeOf(line) };
  }
  const [faulty] = all.flatMap((tally) => tally.faulty ?? []).sort((a, b) => a - b);
  // The reader of small tables has the words for each fault.
  if (faulty !== undefined) await readAnswerRows({ space, table: { ...file, from: only(faulty) } }, columns, {});
  const given = all.filter(({ rows }) => rows > 0);
  if (given.length === 0) throw noAnswers(file.name, columns);
  const leftOut = sumBy(all, ({ lines, rows }) => lines - rows);
  if (leftOut > 0) onNotice?.(leftOutNotice(leftOut));

  const isInWords = ({ texts, rows }: Tally): boolean => texts > rows / 2;
  const [inWords, tallies] = [given.filter(isInWords), given.filter((tally) => !isInWords(tally))];
  if (tallies.length === 0)
    throw new InputError(
      `${file.name} has over a million rows, which is the limit for answers in words. Audit some of its users.`,
    );
  const asked: Asked[] = [];
  for (const { name, rows, text, word, areFlags, hasChances, beyondChance } of tallies) {
    const odd = text ?? (areFlags ? null : word);
    if (odd !== null) throw unlikeTheOthers(await rowAt(odd), name);
    const question = areFlags ? flagQuestion(name) : amountQuestion(name, [0]);
    if (areFlags && beyondChance !== null) throw noChance(await rowAt(beyondChance), question);
    asked.push({ question, rows, isChance: areFlags && hasChances });
  }

  await db.run(`CREATE VIEW answers AS SELECT * FROM ${typed}
    WHERE real_form <> ${FORM.none} AND NOT list_contains(${literals(inWords.map(({ name }) => name))}, question)`);
  const users = await namesIn(db, 'who');
  if (users.length * tallies.length > MOST_TOTALS) {
    const [{ totals = 0 } = {}] = await db.query<{ totals: number }>(
      'SELECT count(*) AS totals FROM (SELECT DISTINCT who, question FROM answers)',
    );
    if (totals > MOST_TOTALS)
      throw new InputError(
        `${file.name} has ${withCommas(totals)} different pairs of a user and a question, and the limit is ${withCommas(MOST_TOTALS)}. Audit some of its users, or some of its questions.`,
      );
  }
  await namesIn(db, 'question');
  const { table, unread } = await filled(db, {
    ...{ users, asked },
    items: await namesIn(db, 'item'),
    arms: await namesIn(db, 'arm'),
  });
  // An amount's range and its tail are known only now.
  for (const [place, each] of asked.entries())
    if (!isRate(each.question)) each.question = amountQuestion(at(tallies, place).name, at(table.cells, place).truth);
  const [firstInWords] = inWords;
  const warnings = [
    firstInWords &&
      `Left out ${counted(inWords.length, 'question')} that people answered in words, such as ${quoted(firstInWords.name)}. Those are read only in a table of up to a million rows.`,
    unread.count > 0 && unreadWarning(unread.count, await rowAt(unread.line)),
  ];
  return { table, warnings: warnings.filter((warning) => typeof warning === 'string') };
}
