// The built-in simulator's own audit on held-out users, and its log loss beside a rival's on the same targets.
//
//     node bench/adaptive.mjs DATA PREDICTIONS [SPLIT]
//
// DATA is any dataset. The figures in the docs are of MovieLens (grouplens.org/datasets/movielens) and KuaiRand
// (kuairand.com), each through `omni import --preset`. PREDICTIONS has a line `{id, probabilities}` for each target that
// `omni targets DATA --split test` lists, from any rival. Another run's predictions.jsonl will do.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluate } from '../dist/api/index.js';
import { groupBy, sumBy } from '../dist/src/base/collections.js';
import { loadEvaluation } from '../dist/suites/omnibehavior/benchmark.js';
import { scratchFolder } from './tools.mjs';

const [data, rivalFile, split = 'test'] = process.argv.slice(2);
if (!rivalFile) throw new Error('Usage: node bench/adaptive.mjs DATA PREDICTIONS [SPLIT]');
const lines = readFileSync(rivalFile, 'utf8').trim().split('\n');
const rival = new Map(lines.map((line) => JSON.parse(line)).map((entry) => [entry.id, entry]));

const { folder, scores } = await evaluate({ data, split, out: join(scratchFolder(), 'run'), report: false });
const run = loadEvaluation(folder);
const users = [...groupBy(run.cases, ({ user }) => user).values()];
const { headline, checks, personMatch } = scores.verdict;
console.log(`${users.length} users, ${run.cases.length} targets. ${headline}`);
console.log(Object.entries(checks).map(([name, { finding }]) => `${name}: ${finding}`));
console.log('skill', scores.skill, scores.intervals.skill, 'person match', personMatch);

/** A weighted mean over targets, with half the width of its 95% interval over users. */
function meanOf(valueIn) {
  const weight = sumBy(run.cases, (each) => each.weight);
  const mean = sumBy(run.cases, (each) => each.weight * valueIn(each)) / weight;
  const squares = sumBy(users, (own) => sumBy(own, (each) => each.weight * (valueIn(each) - mean)) ** 2);
  return { mean, reach: (2 * Math.sqrt((squares * users.length) / (users.length - 1))) / weight };
}

const flags = run.questions.filter(({ kind }) => kind === 'binary').map(({ key }) => key);
console.log('| Question | `adaptive` | Rival | Gap |\n|---|---|---|---|');
for (const keys of [...flags.map((key) => [key]), ...(flags.length > 1 ? [flags] : [])]) {
  const lossOf = (predictions) => (each) =>
    sumBy(keys, (key) => {
      const chance = predictions.get(each.id).probabilities[key];
      return -Math.log(each.truth[key] ? chance : 1 - chance) / keys.length;
    });
  const [ours, theirs] = [lossOf(run.predictions), lossOf(rival)];
  const { mean, reach } = meanOf((each) => ours(each) - theirs(each));
  const [a, b, gap, low, high] = [meanOf(ours).mean, meanOf(theirs).mean, mean, mean - reach, mean + reach].map(
    (value) => value.toFixed(4),
  );
  console.log(`| ${keys.length > 1 ? 'mean' : keys[0]} | ${a} | ${b} | ${gap} (${low} to ${high}) |`);
}
