// Simulators that state chances and quantiles, in worlds whose law is known. It prints the table of docs/replies.md.
// Usage: node bench/stated.mjs [WORLDS] [USERS] [FIRST SEED]
import { fitFloor, followFloor } from '../dist/src/scoring/floor/model.js';
import { contrast } from '../dist/src/scoring/measure.js';
import { seriesIn } from '../dist/src/scoring/verdict/answer-series.js';
import { skillOf } from '../dist/src/scoring/verdict/skill.js';
import { totalsOf } from '../dist/src/scoring/verdict/totals.js';
import { verdictOf } from '../dist/src/scoring/verdict/verdict.js';
import { createActor } from '../dist/src/simulators/action/acting.js';
import { readReply } from '../dist/src/simulators/language/read-reply.js';
import { AMOUNTS, createStatedWorld, SIMULATORS } from './stated-world.mjs';

const [worlds = 10, users = 200, from = 1001] = process.argv.slice(2).map(Number);
const names = Object.keys(SIMULATORS);

const found = names.map(() => []);
for (let seed = from; seed < from + worlds; seed++) {
  const answersOf = createStatedWorld({ fitFloor, followFloor, createActor, readReply }, users, seed);
  for (const [place, name] of names.entries()) {
    const series = seriesIn(await answersOf(name));
    const [skill, verdict] = [skillOf(series).measure, verdictOf(totalsOf(series))];
    const total = (key, side) =>
      series.find((each) => each.key === key).pairs.reduce((sum, pair) => sum + pair[side], 0);
    const ratios = AMOUNTS.map((key) => total(key, 'answer') / total(key, 'truth'));
    const isBelow = place > 0 && contrast(found[0].at(-1).skill, skill).interval[0] > 0;
    found[place].push({ skill, verdict, ratios, isBelow });
    if (place === 0) for (const check of verdict.faults) console.error(`Seed ${seed}: ${verdict.checks[check].text}`);
  }
}

const count = (runs, test) => `${runs.filter(test).length} of ${worlds}`;
const mean = (runs, of, digits) => (runs.reduce((sum, run) => sum + of(run), 0) / worlds).toFixed(digits);
const columns = ['Simulator', 'Skill', 'Clearly below the first', 'Has a fault', ...AMOUNTS.map((key) => `\`${key}\``)];
console.log(`| ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length)}`);
for (const [place, runs] of found.entries()) {
  const figures = [
    mean(runs, ({ skill }) => skill.value, 1),
    place === 0 ? '' : count(runs, ({ isBelow }) => isBelow),
    count(runs, ({ verdict }) => verdict.faults.length > 0),
    ...AMOUNTS.map((_, amount) => mean(runs, ({ ratios }) => ratios[amount], 2)),
  ];
  console.log(`| ${[names[place], ...figures].join(' | ')} |`);
}
