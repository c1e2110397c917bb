// How often a race finds the best of 12 settings, and for what share of the grid. Usage: node bench/race.mjs [WORLDS]
import { fieldOf, runRace } from '../dist/analyses/race.js';
import { onUsers } from '../dist/analyses/sweep.js';
import { compareRuns } from '../dist/engine/compare.js';
import { seeded } from '../dist/src/base/random.js';
import { fitFloor, followFloor } from '../dist/src/scoring/floor/model.js';
import { omniBehavior } from '../dist/suites/omnibehavior/benchmark.js';
import { raceIn } from './race-worlds.mjs';

const worlds = Number(process.argv[2] ?? 30);
const core = {
  seeded,
  fitFloor,
  followFloor,
  fieldOf,
  runRace,
  onUsers,
  compare: (runs) => compareRuns(omniBehavior, runs),
};
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log(
  '| Step in variance | The race finds the best | The whole grid does | Mean share asked | Largest |\n|---|---|---|---|---|',
);
for (const step of process.argv[3]?.split(',').map(Number) ?? [0.3, 0.1]) {
  const results = [];
  for (let seed = 1; seed <= worlds; seed++) {
    const { isGridRight, ...result } = await raceIn(core, { users: 200, step, seed });
    results.push({ ...result, isGridRight: isGridRight() });
  }
  const count = (key) => `${results.filter((result) => result[key]).length} of ${worlds}`;
  const shares = results.map(({ share }) => share);
  const mean = shares.reduce((sum, share) => sum + share) / worlds;
  console.log(
    `| ${[step, count('isRight'), count('isGridRight'), percent(mean), percent(Math.max(...shares))].join(' | ')} |`,
  );
}
