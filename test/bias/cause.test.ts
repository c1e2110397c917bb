import { expect, test } from 'vitest';
import { biasOf } from '../../analyses/bias/study.js';
import { activitySection } from '../../reports/bias/actions.js';
import type { Random } from '../../src/base/random.js';
import { casesOf, sheetOf } from './sheets.js';

// People borrow 25% of the time. Each simulator states one chance of that, and answers by its own rule.
const cases = casesOf(40, 40).map((each) => ({ ...each, questions: each.questions.slice(0, 1) }));

test.each<[string, number, (random: Random) => boolean, string, RegExp]>([
  ['draws from a chance that is too high', 0.7, (random) => random() < 0.7, 'higher', /stated\.$/],
  ['says yes against its own chance', 0.25, () => true, 'higher', /stated\.$/],
  ['draws from the right chance', 0.25, (random) => random() < 0.25, 'none', /stated\.$/],
  ['takes the likelier answer of a right chance', 0.25, () => false, 'lower', /likelier one, and that makes most/],
  ['takes the likelier answer of a wrong chance', 0.9, () => true, 'higher', /likelier one, but .* stays with draws/],
])('the cause that is given for a simulator that %s', (_, chance, answer, finding, text) => {
  const bias = biasOf(
    sheetOf(cases, (_, random) => ({ answers: { borrowed: answer(random) }, probabilities: { borrowed: chance } })),
  );
  const { blocks } = activitySection({ ...bias, run: 'a', model: 'm', synthetic: true, complete: true });
  expect(bias.overall.positive?.finding).toMatch(finding === 'none' ? /none|unclear/ : finding);
  expect(blocks.find((block) => block.kind === 'text')?.text).toMatch(text);
});
