import { resolve } from 'node:path';
import { groupBy, remembered } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { drawn, seeded } from '../../src/base/random.js';
import { shorten } from '../../src/base/strings.js';
import { readTable } from '../../src/store/tables/small.js';
import { profileOf } from './memories.js';
import { blindOrder, type Pair, type PairSet } from './pairs.js';
import type { Voted } from './votes.js';

/** The place of each choice in a pair's counts. */
const VOTES = new Map<string, 0 | 1 | 2>([
  ['a', 0],
  ['answer_a', 0],
  ['b', 1],
  ['answer_b', 1],
  ['tie', 2],
  ['same', 2],
  ['both', 2],
  ['neither', 2],
]);

/** A spreadsheet runs a cell that starts like a formula, and a list that starts with a dash is one. */
function csvCell(text: string): string {
  return `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

/** A spreadsheet with a row for each pair and an empty `choice`. Nothing in it, its order included, shows a label. */
export function ballotOf({ personas }: PairSet, pairs: readonly Pair[]): string {
  const inOrder = pairs.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const mixed = drawn(inOrder, Infinity, seeded('ballot'));
  // A reader then has to take in each persona only once.
  const rows = [...groupBy(mixed, ({ persona }) => persona).values()]
    .flat()
    .map((pair) => [pair.id, profileOf(personas.get(pair.persona) ?? ''), pair.question, ...blindOrder(pair), '']);
  const lines = [['pair', 'persona', 'question', 'answer_a', 'answer_b', 'choice'], ...rows].map((row) =>
    row.map(csvCell).join(','),
  );
  // Without the byte-order mark, Excel garbles Chinese.
  return `\uFEFF${lines.join('\r\n')}\r\n`;
}

/** Counts the votes in filled ballots. A file is one person's, unless it has a `rater` column. */
export async function readBallots(
  files: readonly string[],
  { name, pairs }: PairSet,
  feedback: Feedback,
): Promise<{ voted: Voted[]; raters: number }> {
  const counts = new Map(pairs.map(({ id }): [string, [number, number, number]] => [id, [0, 0, 0]]));
  const seen = new Map<string, Set<string>>();
  for (const file of files) {
    const { rows } = await readTable(
      file,
      { pair: 'text', choice: 'text', rater: 'id' },
      { ...feedback, required: ['pair', 'choice'], aliases: { choice: ['vote'], rater: ['annotator'] } },
    );
    for (const {
      place,
      cells: { pair = '', choice = '', rater = resolve(file) },
    } of rows) {
      const word = choice.normalize('NFKC').trim().toLowerCase().replace(' ', '_');
      if (!word || word === 'skip') continue;
      const [votes, side] = [counts.get(pair.toLowerCase()), VOTES.get(word)];
      if (!votes)
        throw new InputError(
          `${place}: ${name} has no pair "${shorten(pair, 40)}". Name the set that the ballot was made from.`,
        );
      if (side === undefined)
        throw new InputError(`${place}: the choice "${shorten(choice, 40)}" is not A, B or tie. Correct it.`);
      const own = remembered(seen, rater, () => new Set<string>());
      if (own.has(pair.toLowerCase())) {
        throw new InputError(
          `${place}: one person voted twice on ${pair}. Give each their own file, or add a rater column.`,
        );
      }
      own.add(pair.toLowerCase());
      votes[side] += 1;
    }
  }
  const voted = pairs.map((pair): Voted => {
    const [a, b, ties] = counts.get(pair.id) ?? [0, 0, 0];
    return { pair, votes: [a, b], ties };
  });
  return { voted, raters: seen.size };
}
