// Worlds in which people choose from slates by a known law, and simulators that each get one part of it wrong.
// It imports nothing, so that tests can give it the source's `seeded` and the benchmarks the built one.

const CATEGORIES = ['sport', 'world', 'money', 'food', 'travel', 'music'];
const START = Date.UTC(2024, 0, 1);
const MINUTE = 60_000;

/** `several`: each option is taken or not by itself. `uneven`: a few users make most choices. */
export const WORLDS = {
  'one of 8': { size: 8 },
  'any of 8, uneven activity': { size: 8, several: true, uneven: true },
  'one of 40': { size: 40 },
};

/** How much each thing pulls people. Popularity is that of the moment, so the rich get richer. */
const LAW = {
  first: 0.4,
  place: -0.5,
  popularity: 0.35,
  taste: 1,
  price: -0.3,
  quality: 1,
  repeat: 0.5,
  quirk: 0,
  level: 0,
};

/** `forms` are the figures, any of which names its fault. */
export const SIMULATORS = {
  perfect: { law: {} },
  'favours the first item': { law: { first: 1.2 }, forms: ['first'] },
  'favours the top of the list': { law: { place: -1.7 }, forms: ['position'] },
  'favours popular items': { law: { popularity: 0.9 }, forms: ['popularity'] },
  'ignores popularity and quality': { law: { popularity: 0, quality: 0 }, forms: ['popularity'] },
  'repeats itself': { law: { repeat: 2.5 }, forms: ['repeats'] },
  'prefers dear items': { law: { price: 0.3 }, forms: ['quantity'] },
  'has favourites of its own': { law: { quirk: 1 }, forms: ['items', 'levels'] },
  'takes too many': { law: { level: 0.6 }, forms: ['count'], needsSeveral: true },
};

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

function chancesUnder(law, { options, popularity, repeats, tastes }, several) {
  const mean = popularity.reduce((sum, count) => sum + Math.log1p(count), 0) / options.length;
  const scores = options.map(
    (item, place) =>
      law.first * Number(place === 0) +
      (law.place * place) / (options.length - 1) +
      law.popularity * (Math.log1p(popularity[place]) - mean) +
      law.taste * tastes[item.category] +
      law.price * Math.log(item.price / 20) * 2 +
      law.quality * item.quality +
      law.repeat * Number(repeats.includes(place)) +
      law.quirk * item.quirk,
  );
  if (several) return scores.map((score) => 1 / (1 + Math.exp(2 - law.level - score)));
  const total = scores.reduce((sum, score) => sum + Math.exp(score), 0);
  return scores.map((score) => Math.exp(score) / total);
}

function drawnFrom(chances, several, random) {
  if (several) return [...chances.keys()].filter((place) => random() < chances[place]);
  let left = random();
  const place = chances.findIndex((chance) => {
    left -= chance;
    return left < 0;
  });
  return [Math.max(0, place)];
}

const answerOf = (ids) => (ids.length === 1 ? ids[0] : JSON.stringify(ids.toSorted()));

export function createChoiceWorld(seeded, { size, several = false, uneven = false }, users, seed, perUser = 20) {
  const random = seeded('choice world', size, users, seed);
  const items = Array.from({ length: Math.max(150, 4 * size) }, (_, number) => ({
    id: `a${number}`,
    category: CATEGORIES[number % CATEGORIES.length],
    price: Math.round(20 * Math.exp(0.5 * normal(random))) + 1,
    quality: 0.4 * normal(random),
    quirk: normal(random),
  }));
  const people = Array.from({ length: users }, (_, number) => ({
    user: `u${number}`,
    tastes: Object.fromEntries(CATEGORIES.map((category) => [category, 0.8 * normal(random)])),
    taken: new Set(),
    turns: uneven ? Math.ceil(0.6 * perUser * Math.exp(normal(random))) : perUser,
  }));
  const turns = people.flatMap((person) => Array.from({ length: person.turns }, () => ({ person, order: random() })));
  const counts = new Map();
  const slates = turns
    .sort((a, b) => a.order - b.order)
    .map(({ person: { user, tastes, taken } }, turn) => {
      const offered = new Set();
      while (offered.size < size) offered.add(items[Math.floor(random() * items.length)]);
      const options = [...offered];
      const slate = {
        ...{ id: `${user}:${turn}`, user, tastes, options, time: START + turn * MINUTE },
        popularity: options.map(({ id }) => counts.get(id) ?? 0),
        repeats: [...options.keys()].filter((place) => taken.has(options[place])),
      };
      const chances = chancesUnder(LAW, slate, several);
      const picks = drawnFrom(chances, several, random);
      for (const item of picks.map((place) => options[place])) {
        taken.add(item);
        counts.set(item.id, (counts.get(item.id) ?? 0) + 1);
      }
      return { ...slate, chances, picks };
    });

  const question = {
    ...{ key: 'clicked', kind: 'choice', label: 'clicked', text: 'Which?', action: 'clicked', component: 'choice' },
    ...{ truth: { action: 'clicked', field: 'value' }, slate: 'slate', several, none: several, order: 'shown' },
    fields: [{ key: 'category', role: 'category' }, { key: 'price' }],
  };
  const named = ({ options }, places) => answerOf(places.map((place) => options[place].id));
  const cases = slates.map((slate, index) => ({
    ...{ id: slate.id, user: slate.user, index, weight: 1, pastSize: 0, questions: [question] },
    scene: { scenario: 'log', time: slate.time, timeText: '', precision: 'second', context: { slate: slate.options } },
    truth: { clicked: named(slate, slate.picks) },
  }));
  // The floor here is a guess.
  const forecasts = new Map(
    slates.map(({ id, popularity, repeats, chances }) => {
      const even = chances.reduce((sum, chance) => sum + chance, 0) / size;
      return [id, { questions: {}, choices: { clicked: { chances: chances.map(() => even), popularity, repeats } } }];
    }),
  );

  /** What a simulator states and draws for each slate. */
  function said(name) {
    const luck = seeded('choice simulator', name, seed);
    return slates.map((slate) => {
      const chances = chancesUnder({ ...LAW, ...SIMULATORS[name].law }, slate, several);
      return { slate, chances, picks: drawnFrom(chances, several, luck) };
    });
  }

  return {
    slates,
    said,
    answersOf: (name) => ({
      ...{ questions: [question], cases, forecasts },
      predictions: new Map(
        said(name).map(({ slate, chances, picks }) => [
          slate.id,
          { answers: { clicked: named(slate, picks) }, chances: { clicked: chances } },
        ]),
      ),
    }),
    /** The log, with a row for each option. */
    *lines() {
      yield 'user,time,page,position,item,category,price,clicked';
      for (const [page, { user, time, options, picks }] of slates.entries())
        for (const [place, { id, category, price }] of options.entries())
          yield [user, time / 1000, page, place + 1, id, category, price, Number(picks.includes(place))].join();
    },
  };
}
