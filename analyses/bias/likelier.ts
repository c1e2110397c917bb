import type { AnswerSet } from '../../src/scoring/answer-set.js';

/** Draws that should give this many unlikelier answers give a tenth of them or fewer about once in 2,000 runs. */
const FEWEST_EXPECTED = 10;
const MOST_SHARE = 0.1;

/** Whether a simulator gives far fewer of the unlikelier answers than draws from its own probabilities would. */
export function takesLikelier({ predictions }: Pick<AnswerSet, 'predictions'>): boolean {
  let [given, expected] = [0, 0];
  for (const { answers, probabilities = {} } of predictions.values()) {
    for (const [key, chance] of Object.entries(probabilities)) {
      if (typeof answers[key] !== 'boolean' || chance === 0.5) continue;
      expected += Math.min(chance, 1 - chance);
      given += Number(answers[key] !== chance > 0.5);
    }
  }
  return expected >= FEWEST_EXPECTED && given <= MOST_SHARE * expected;
}
