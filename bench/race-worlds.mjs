// Twelve settings in a world of bench/worlds.mjs. Each knows the true law, with noise on every logit, so the best is
// the one with the least. `core` has what that file needs, with `fieldOf`, `runRace`, `onUsers` and `compare`.
import { createWorld, normal, sampled } from './worlds.mjs';

const SETTINGS = 12;
const logit = (chance) => Math.log(chance / (1 - chance));

/** It keeps the odds right on average only roughly, as a real simulator does. */
const noisy = (spread) => ({
  answer({ law, random }) {
    const { watch, ...chances } = law();
    const moved = Object.entries(chances).map(([name, chance]) => [
      name,
      1 / (1 + Math.exp(-logit(chance) - spread * normal(random))),
    ]);
    return sampled({ ...Object.fromEntries(moved), watch }, random);
  },
});

/** `step` is the variance that each setting adds to the one before it. The names hide the order. */
export async function raceIn(core, { users, step, seed }) {
  const world = createWorld(core, 'plain', users, seed);
  const runs = Array.from({ length: SETTINGS }, (_, place) => {
    const name = `setting ${(place * 5 + seed) % SETTINGS}`;
    const answers = world.answersOf(name, noisy(Math.sqrt(step * place)));
    const settings = { data: { name: 'world' }, protocol: 'strict', simulator: { model: name }, memory: 'none', seed };
    const rest = { floors: {}, shown: new Map(), notes: [], warnings: [], complete: true };
    return { ...answers, ...rest, name, folder: name, settings, repeats: [answers.predictions] };
  });
  const asked = new Set();
  function ask(names, some) {
    const cut = runs.filter(({ name }) => names.includes(name)).map((run) => core.onUsers(run, some, true));
    for (const { name, cases } of cut) for (const { id } of cases) asked.add(`${name} ${id}`);
    return core.compare(cut);
  }
  const field = core.fieldOf(
    runs[0].cases.map(({ user }) => user),
    seed,
  );
  const race = await core.runRace(runs.map(({ name }) => name).sort(), field, async (names, some) => ask(names, some));
  ask(race.finalists, field.heldOut);
  return {
    isRight: race.finalists[0] === runs[0].name,
    share: asked.size / (SETTINGS * runs[0].cases.length),
    isGridRight: () => core.compare(runs).standings[0].name === runs[0].name,
  };
}
