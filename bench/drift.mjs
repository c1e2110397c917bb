// Lasting drift beside the paper's figure, in worlds whose drift is known. Usage: node bench/drift.mjs [TRIALS] [USERS]
import { fadingIn, jaccardIn, SIZES, trueDrift, WORLDS } from './drift-worlds.mjs';

const [trials, users] = [Number(process.argv[2] ?? 100), Number(process.argv[3] ?? 30)];
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log(
  '| World | Events a day | Truth | Lasting drift | Called drifting | Interval holds the truth | 1 − Jaccard |',
);
console.log('|---|---|---|---|---|---|---|');
for (const [world, planted] of Object.entries(WORLDS)) {
  const truth = trueDrift(planted);
  for (const size of Object.keys(SIZES)) {
    const found = Array.from({ length: trials }, (_, seed) => fadingIn(world, size, users, seed).lasting);
    const mean = (read) => percent(found.reduce((sum, each) => sum + Number(read(each)), 0) / trials);
    const figures = [
      mean(({ value }) => value),
      mean(({ finding }) => finding === 'drifting'),
      mean(({ interval }) => interval[0] <= truth && truth <= interval[1]),
      jaccardIn(world, size, users, 0).toFixed(2),
    ];
    console.log(`| ${[world, size, percent(truth), ...figures].join(' | ')} |`);
  }
}
