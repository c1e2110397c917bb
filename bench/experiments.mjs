// Whether the intervals and verdicts of `omni experiment` hold in planted worlds. Usage: node bench/experiments.mjs [TRIALS]
import { backtestWorld, PREDICTORS, REPLIES, runWorld } from './experiment-worlds.mjs';

const trials = Number(process.argv[2] ?? 500);
const percent = (share) => (Number.isNaN(share) ? '' : `${(100 * share).toFixed(1)}%`);
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const head = (...cells) => [cells, cells.map(() => '---')].map((each) => row(...each));

head('The simulator', 'Users × scenes', 'Covers', 'Finds it', 'False effect', 'False segment');
for (const reply of Object.keys(REPLIES)) {
  for (const [users, scenes] of [
    [30, 4],
    [120, 2],
  ]) {
    const found = runWorld({ reply, users, scenes }, trials);
    row(
      reply,
      `${users} × ${scenes}`,
      ...[found.covers, found.found, found.falseEffect, found.falseSegment].map(percent),
    );
  }
}

console.log();
head(
  'Predictor',
  'Studies',
  'Size',
  'Screen',
  'Neither',
  'Covers',
  'With a pilot',
  'Said',
  'Won',
  'Users saved',
  'Earned',
  'Winner',
  'Ceiling',
);
for (const predictor of Object.keys(PREDICTORS)) {
  for (const studies of [12, 60]) {
    const found = backtestWorld({ predictor, studies, noise: 0.03 }, Math.ceil(trials / 20));
    const shares = [...Object.values(found.fits), found.covers, found.joinedCovers, found.said, found.won];
    const users = [found.claimedUsers, found.earnedUsers].map(Math.round);
    row(predictor, studies, ...shares.map(percent), ...users, percent(found.winnerPicked), percent(found.ceiling));
  }
}
