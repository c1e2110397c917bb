// Figures that are right in themselves, and would mislead without their other half.
import { expect, it } from 'vitest';
import { estimateReal } from '../../analyses/estimate.js';
import { paperDifferences } from '../../analyses/paper.js';
import { agreementOf } from '../../analyses/rank.js';
import { scoreAnswers, scoreRun } from '../../analyses/scores.js';
import { scoresReport } from '../../reports/run/scores.js';
import { answersOf, casesOf, marksOf, questions, rowOf, runOf } from './sheets.js';

const cases = casesOf(12, 4);
const run = runOf('own', cases, answersOf(cases, 0.5));

it('says that a shard or a split is not the whole, and keeps the parameters sent', () => {
  const settings = { ...run.settings, shard: { index: 2, count: 4 }, split: 'train' } as const;
  const sent = { simulator: [{ temperature: 0.1 }] } as never;
  const scores = scoreRun({ ...run, settings, sent });
  expect(scoresReport(scores).notices.join(' ')).toContain('shard 2 of 4; the train split');
  expect(scores.sent).toEqual(sent);
  expect(scoreRun(run).subject!.part).toBeUndefined();
});

it('lists every setting that moves the targets or the past from the paper’s', () => {
  const settings = {
    ...run.settings,
    protocol: 'official',
    seed: 1,
    scenarios: ['songs'],
    sameScenario: true,
  } as const;
  expect(paperDifferences([{ ...run, settings }]).join(' ')).toMatch(/seed is 1.*Only targets.*own scenario.*periods/);
});

it('gives no floor to a score that holds a judged question', () => {
  const mixed = questions.map((each) => (each.key === 'remark' ? { ...each, component: 'taste' } : each));
  const predictions = new Map(
    [...run.predictions].map(([id, each]) => [id, { ...each, marks: { remark: marksOf(9) } }]),
  );
  const { floors } = scoreAnswers({ questions: mixed, cases, predictions }, { floors: run.floors });
  expect(Object.keys(floors)).toEqual(['time', 'behavior']);
});

it('shares a win among groups that really tie', () => {
  const items = ['a', 'b', 'c', 'd'];
  const rows = cases.flatMap(({ user }) =>
    items.map((id, place) => rowOf(user, 0, 0, { id, probability: place / 1e5 })),
  );
  const groupOf = new Map(items.map((item) => [item, item]));
  const { pick, pickWins, groups } = agreementOf('liked', rows, { groupOf, minUsers: 5, isRate: true })!;
  expect([pick, pickWins, groups[0]!.name]).toEqual(['d', 0.25, 'd']);
});

it('sets scenes against the first that a real user saw', () => {
  const occasions = cases.flatMap(({ user, truth }) =>
    ['unseen', 'a', 'b'].map((group) => ({
      user,
      weight: 1,
      group,
      asked: ['liked'],
      truth: group === 'unseen' ? undefined : truth,
    })),
  );
  const { differences } = estimateReal(occasions, questions.slice(0, 1), ['unseen', 'a', 'b']);
  expect(differences).toMatchObject([{ group: 'b', less: 'a', estimate: 0 }]);
});
