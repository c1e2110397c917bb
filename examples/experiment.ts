import { writeFileSync } from 'node:fs';
import { runExperiment } from 'omni-eval';

const arms = ['small', 'large'].map((layout) => ({ name: layout, scene: { layout } }));
writeFileSync('arms.json', JSON.stringify(arms));

const { scores } = await runExperiment({
  data: 'sample:feed',
  arms: 'arms.json',
  question: 'clicked',
  users: 20,
  targets: 2,
  report: false,
  out: 'layouts',
});
// The interval covers the choice of users, and not the simulator's error. A backtest gives one that covers both.
for (const { arm, effect, interval } of scores?.effects ?? [])
  console.log(`${arm} changes clicks by`, effect, interval);
