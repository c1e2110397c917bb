// Upworthy and Hillstrom from end to end, through the command. Each simulator is a small regression, fitted on a part of
// the data that is then left out. Usage: node bench/experiments-real.mjs DATA_FOLDER OUT_FOLDER
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../dist/src/base/collections.js';
import { jsonLines } from '../dist/src/base/json.js';
import { drawn, seeded } from '../dist/src/base/random.js';
import { readTable } from '../dist/src/store/tables/small.js';

const [data, out] = process.argv.slice(2).map((path) => resolve(path));
mkdirSync(out, { recursive: true });
const bin = join(import.meta.dirname, '../bin/omni.js');
const save = (name, text) => writeFileSync(join(out, name), text);

function omni(line) {
  console.log(`\n$ omni ${line}`);
  execFileSync(process.execPath, [bin, ...line.split(' ')], { cwd: out, stdio: 'inherit' });
}

async function rowsOf(file, texts, numbers) {
  const kinds = Object.fromEntries([
    ...texts.map((name) => [name, 'text']),
    ...numbers.map((name) => [name, 'number']),
  ]);
  return (await readTable(join(data, file), kinds)).rows.map(({ cells }) => cells);
}

/** Ridge regression on features that are there or not, by coordinate descent. */
function fit(examples, penalty) {
  const left = examples.map(({ value }) => value);
  const holders = groupBy(
    examples.flatMap(({ features }, place) => features.map((feature) => ({ feature, place }))),
    ({ feature }) => feature,
  );
  const weights = new Map();
  for (let round = 0; round < 30; round++) {
    for (const [feature, own] of holders) {
      const old = weights.get(feature) ?? 0;
      const weight = own.reduce((sum, { place }) => sum + left[place] + old, 0) / (own.length + penalty);
      for (const { place } of own) left[place] -= weight - old;
      weights.set(feature, weight);
    }
  }
  return weights;
}

/** Writes a plug-in that states `base` plus the weights of its features as the chance. */
function saveSimulator(name, question, featuresOf, weights, base) {
  save(
    name,
    `const weights = new Map(${JSON.stringify([...weights])});
const featuresOf = ${featuresOf};
export default {
  stateless: true,
  answer({ person, target }) {
    const sum = featuresOf(target.scene.context, person.profile).reduce((all, each) => all + (weights.get(each) ?? 0), ${base});
    return { probabilities: { ${question}: Math.min(1, Math.max(0, sum)) } };
  },
};
`,
  );
}

async function upworthy() {
  const texts = ['test', 'headline', 'image', 'excerpt'];
  const rows = await rowsOf('upworthy/arms.csv', texts, [
    'test_week',
    'suspect_randomisation',
    'impressions',
    'clicks',
  ]);
  const varies = (arms, field) => new Set(arms.map((arm) => arm[field])).size > 1;
  const tests = [...groupBy(rows, ({ test }) => test).values()]
    .filter((arms) => !arms[0].suspect_randomisation && varies(arms, 'headline'))
    .filter((arms) => !varies(arms, 'image') && !varies(arms, 'excerpt'))
    .sort((a, b) => a[0].test_week - b[0].test_week);
  const [earlier, later] = [tests.slice(0, tests.length / 2), tests.slice(tests.length / 2)];
  const featuresOf = ({ headline }) => [
    ...new Set(
      String(headline)
        .toLowerCase()
        .match(/[a-z']+|\d+|[?!]/g),
    ),
    `length ${Math.round(String(headline).length / 15)}`,
  ];
  const examples = earlier.flatMap((arms) => {
    const rates = arms.map(({ clicks, impressions }) => clicks / impressions);
    const mean = rates.reduce((a, b) => a + b) / rates.length;
    return arms.map((arm, place) => ({ features: featuresOf(arm), value: rates[place] - mean }));
  });
  saveSimulator('words.mjs', 'clicked', featuresOf, fit(examples, 50), 0.015);
  save('readers.csv', `user,reads\n${Array.from({ length: 10 }, (_, user) => `r${user},news`).join('\n')}\n`);
  const table = (some) =>
    jsonLines(some.flat().map(({ test, headline, impressions, clicks }) => ({ test, headline, impressions, clicks })));
  save('past.jsonl', table(later.slice(0, -1)));
  save('next.jsonl', table(later.slice(-1)));
  const run = 'experiment run readers.csv --flags clicked --fields headline --model ./words.mjs';
  omni(`${run} --arms past.jsonl --out past`);
  omni('experiment backtest past.jsonl --study test --trials impressions --successes clicks --run past --out backtest');
  omni(`${run} --arms next.jsonl --record backtest --out next`);
  // The ceiling on every sound test of headlines alone. The predictions play no part in it.
  const pooled = [...groupBy(tests.flat(), ({ test, headline }) => `${test} ${headline}`).values()].map((same) => {
    const total = (key) => same.reduce((sum, arm) => sum + arm[key], 0);
    return { test: same[0].test, impressions: total('impressions'), clicks: total('clicks'), flat: 0.01 };
  });
  save('all.jsonl', jsonLines(pooled));
  omni('experiment backtest all.jsonl --study test --trials impressions --successes clicks --predicted flat --out all');
}

async function hillstrom() {
  const known = ['recency', 'history_segment', 'mens', 'womens', 'zip_code', 'newbie', 'channel'];
  const rows = await rowsOf('hillstrom/hillstrom.csv', [...known, 'segment'], ['visit']);
  const people = drawn(
    rows.map((row, user) => ({ ...row, user })),
    rows.length,
    seeded('hillstrom'),
  );
  const [taught, held] = [people.slice(0, 32_000), people.slice(32_000)];
  const featuresOf = ({ email }, profile) => [
    email,
    ...profile.split('\n').flatMap((line) => [line, `${email} ${line}`]),
  ];
  const profileOf = (person) => known.map((name) => `${name.replaceAll('_', ' ')}: ${person[name]}`).join('\n');
  const examples = taught.map((person) => ({
    features: featuresOf({ email: person.segment }, profileOf(person)),
    value: person.visit - 0.15,
  }));
  saveSimulator('shopper.mjs', 'visit', featuresOf, fit(examples, 200), 0.15);
  const arms = ['No E-Mail', 'Mens E-Mail', 'Womens E-Mail'];
  save('emails.json', JSON.stringify(arms.map((name) => ({ name, scene: { email: name } }))));
  const simulated = held.slice(0, 6000);
  save('customers.jsonl', jsonLines(simulated));
  save(
    'pilot.jsonl',
    jsonLines(simulated.slice(0, 1500).map(({ user, segment, visit }) => ({ user, arm: segment, visit }))),
  );
  const counts = arms.map((arm) => {
    const own = held.filter(({ segment }) => segment === arm);
    return { study: 'emails', arm, customers: own.length, visits: own.filter(({ visit }) => visit).length };
  });
  save('results.jsonl', jsonLines(counts));
  console.log(counts);
  omni(
    `experiment run customers.jsonl --arms emails.json --flags visit --profile ${known} --model ./shopper.mjs --out emails`,
  );
  omni('estimate emails --truth pilot.jsonl');
  omni('experiment backtest results.jsonl --study study --trials customers --successes visits --run emails --out one');
}

await upworthy();
await hillstrom();
