// How often the check of choices is right, in worlds whose true law is known. Its figures are in docs/choices.md.
import { parseArgs } from 'node:util';
import { seeded } from '../dist/src/base/random.js';
import { choiceSeriesIn } from '../dist/src/scoring/verdict/choice-series.js';
import { totalsOf } from '../dist/src/scoring/verdict/totals.js';
import { verdictOf } from '../dist/src/scoring/verdict/verdict.js';
import { createChoiceWorld, SIMULATORS, WORLDS } from './choice-worlds.mjs';

const { values } = parseArgs({
  options: {
    users: { type: 'string', default: '30,100' },
    seeds: { type: 'string', default: '10' },
    from: { type: 'string', default: '1' },
    perfect: { type: 'boolean', default: false },
  },
});
const [seeds, from] = [values.seeds, values.from].map(Number);
const sizes = values.users.split(',').map(Number);
const names = values.perfect ? ['perfect'] : Object.keys(SIMULATORS);

const results = [];
for (const users of sizes) {
  for (const shape of Object.values(WORLDS)) {
    for (let seed = from; seed < from + seeds; seed++) {
      const world = createChoiceWorld(seeded, shape, users, seed);
      for (const name of names.filter((each) => shape.several || !SIMULATORS[each].needsSeveral)) {
        const { finding, faults } = verdictOf(totalsOf(choiceSeriesIn(world.answersOf(name)))).checks.choices;
        results.push({
          users,
          name,
          finding,
          isNamed: faults.some(({ form }) => SIMULATORS[name].forms?.includes(form)),
        });
      }
    }
  }
}

function line(title, name, test) {
  const cells = sizes.map((users) => {
    const own = results.filter((result) => result.users === users && result.name === name);
    return `${own.filter(test).length} of ${own.length}`;
  });
  console.log(`| ${title} | ${cells.join(' | ')} |`);
}

console.log(
  `| Simulator | ${sizes.map((users) => `${users} users`).join(' | ')} |\n|${'---|'.repeat(sizes.length + 1)}`,
);
line('Perfect: given a fault', 'perfect', ({ finding }) => finding === 'fault');
line('Perfect: called fit', 'perfect', ({ finding }) => finding === 'close');
for (const name of names.slice(1))
  line(`${name[0].toUpperCase()}${name.slice(1)}: named`, name, ({ isNamed }) => isNamed);
const passed = results.filter(({ name, finding }) => name !== 'perfect' && finding === 'close').length;
if (!values.perfect)
  console.log(
    `\nA faulty simulator was called fit ${passed} times in ${results.filter(({ name }) => name !== 'perfect').length}.`,
  );
