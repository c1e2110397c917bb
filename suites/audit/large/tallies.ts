// A question's many rows as few weighted ones. A metric that reads only what they share gives the same figure on them.

import { at } from '../../../src/base/collections.js';
import { type List, viewOf } from '../../../src/base/lists.js';
import type { Row } from '../../../src/scoring/grade.js';
import { stretchesOf } from '../../../src/scoring/verdict/series.js';
import type { Cells } from './columns.js';

/** For each user who was answered for, one row of their mean truth and their mean answer. */
export function meansByUser({ user, truth, answer }: Cells, users: readonly string[]): Row[] {
  return stretchesOf(user).flatMap(([start, end]) => {
    let [count, truths, answers] = [0, 0, 0];
    for (let row = start; row < end; row++) {
      if (Number.isNaN(answer[row])) continue;
      count += 1;
      truths += truth[row] as number;
      answers += answer[row] as number;
    }
    const own = { id: '', user: at(users, at(user, start)), weight: 1, truth: truths / count, answer: answers / count };
    return count > 0 ? [own] : [];
  });
}

/** For a yes-or-no question: a row for each user, truth and answer. */
export function byOutcome({ user, truth, answer }: Cells, users: readonly string[]): List<Row> {
  const stretches = stretchesOf(user);
  const counts = new Int32Array(4 * stretches.length);
  stretches.forEach(([start, end], place) => {
    for (let row = start; row < end; row++) {
      if (!Number.isNaN(answer[row]))
        (counts[4 * place + 2 * (truth[row] as number) + (answer[row] as number)] as number)++;
    }
  });
  const names = stretches.map(([start]) => at(users, at(user, start)));
  const met = counts.map((_, cell) => cell).filter((cell) => counts[cell]);
  return viewOf(met.length, (place) => {
    const cell = met[place] as number;
    return {
      id: '',
      user: names[cell >> 2] as string,
      weight: counts[cell] as number,
      truth: (cell >> 1) & 1,
      answer: cell & 1,
    };
  });
}

/** The same for everyone together. */
export function pooled(outcomes: List<Row>): Row[] {
  const rows = [0, 1].flatMap((truth) => [0, 1].map((answer) => ({ id: '', user: '', weight: 0, truth, answer })));
  for (const { weight, truth, answer } of outcomes) at(rows, 2 * truth + answer).weight += weight;
  return rows.filter(({ weight }) => weight > 0);
}

/** For some of a question's rows, whoever's they are: a row for each stated chance and truth, from the least chance up. */
export function byChance(truths: Cells['truth'], probabilities: Float64Array): List<Row> {
  // A chance is never negative, so its sign can carry the truth through a plain sort.
  const signed = new Float64Array(probabilities.length);
  let [end, noes] = [0, 0];
  for (let row = 0; row < signed.length; row++) {
    const chance = Math.abs(probabilities[row] as number);
    if (Number.isNaN(chance)) continue;
    signed[end++] = truths[row] ? chance : -chance;
    if (!truths[row]) noes += 1;
  }
  signed.subarray(0, end).sort();
  const chances: number[] = [];
  const weights: number[] = [];
  for (let yes = noes, no = noes - 1; yes < end || no >= 0; ) {
    const takesYes = no < 0 || (yes < end && (signed[yes] as number) < -(signed[no] as number));
    const chance = signed[takesYes ? yes++ : no--] as number;
    if (Object.is(chances.at(-1), chance)) (weights[weights.length - 1] as number)++;
    else weights[chances.push(chance) - 1] = 1;
  }
  return viewOf(chances.length, (place) => {
    const chance = chances[place] as number;
    return {
      id: '',
      user: '',
      weight: weights[place] as number,
      truth: Number(chance > 0 || Object.is(chance, 0)),
      answer: 0,
      probability: Math.abs(chance),
    };
  });
}
