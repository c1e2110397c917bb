// Seeded worlds whose true law is known, and simulators with one planted fault each. bench/verdict.mjs and the tests
// pass in `core`: `seeded`, `fitFloor` and `followFloor`, from the build or from the source.

const logistic = (logit) => 1 / (1 + Math.exp(-logit));
const GENRES = ['drama', 'comedy', 'news', 'sport', 'music', 'food'];
const FLAGS = ['clicked', 'liked', 'shared', 'disliked', 'reported'];
const HOUR = 3_600_000;
const TARGETS = 30;
/** What arm B adds to the logit of a click. */
const EFFECT = 0.3;

/** `rare` lowers the logits of the deeper actions, and `unequal` is the spread of the log of a user's events. */
export const WORLDS = {
  plain: { scenarios: ['feed'], rare: 0, unequal: 0, chances: true },
  'rare actions': { scenarios: ['feed'], rare: 1.5, unequal: 0, chances: true },
  'unequal activity': { scenarios: ['feed'], rare: 0, unequal: 1, chances: true },
  'two scenarios': { scenarios: ['feed', 'shop'], rare: 0, unequal: 0.5, chances: true },
  'no chances': { scenarios: ['feed'], rare: 0.5, unequal: 0.5, chances: false },
};

export const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

function taxonomyOf(scenarios) {
  const question = (scenario, name, kind, more) => ({
    key: `${scenario}_${name}`,
    label: name,
    text: name,
    action: name,
    kind,
    component: `${scenario}_${kind}`,
    ...more,
  });
  const polarity = (name) => (['disliked', 'reported'].includes(name) ? 'negative' : 'positive');
  return {
    scenarios: scenarios.map((key) => ({
      key,
      fields: [{ key: 'genre', role: 'category' }, { key: 'arm' }, { key: 'position' }],
      questions: [
        ...FLAGS.map((name) => question(key, name, 'binary', { polarity: polarity(name) })),
        question(key, 'seconds', 'number', { min: 0 }),
      ],
    })),
  };
}

function traitsOf(random) {
  const [click, like, share, dislike, watch] = [0.8, 0.8, 0.7, 0.9, 0.4].map((spread) => spread * normal(random));
  return { click, like, share, dislike, watch, tastes: GENRES.map(() => 0.6 * normal(random)) };
}

/** A like needs a click, a share needs a like, a dislike needs no click, and a report needs a dislike. */
function lawOf(traits, { item, isB, shift }, rare, effect = EFFECT) {
  const taste = traits.tastes[item.genre];
  return {
    click: logistic(-1.4 + shift + traits.click + taste + item.pull + (isB ? effect / 2 : -effect / 2)),
    like: logistic(-1.2 - rare + traits.like + item.quality),
    share: logistic(-1.5 - rare / 2 + traits.share),
    dislike: logistic(-3.6 - rare + traits.dislike - taste),
    watch: 1.8 + traits.watch,
  };
}

const REPORTED = 0.1;

function chancesOf({ click, like, share, dislike }) {
  const disliked = (1 - click) * dislike;
  return { clicked: click, liked: click * like, shared: click * like * share, disliked, reported: disliked * REPORTED };
}

function draw(law, random) {
  const clicked = random() < law.click;
  const liked = clicked && random() < law.like;
  const disliked = !clicked && random() < law.dislike;
  const seconds = Math.round(10 * Math.exp(law.watch + 1.5 * clicked + 0.6 * normal(random))) / 10;
  const [shared, reported] = [liked && random() < law.share, disliked && random() < REPORTED];
  return { clicked, liked, shared, disliked, reported, seconds };
}

function mapped(values, change) {
  const changed = {};
  for (const name in values) changed[name] = change(values[name], name);
  return changed;
}

const keysOf = (scenario) => Object.fromEntries([...FLAGS, 'seconds'].map((name) => [name, `${scenario}_${name}`]));
const KEYS = { feed: keysOf('feed'), shop: keysOf('shop') };

function keyed(scenario, values) {
  const byKey = {};
  for (const name in values) byKey[KEYS[scenario][name]] = values[name];
  return byKey;
}

/** Each user's last half is the test period, and 30 of its events are targets, weighted to stand for it. */
export function createWorld(core, kind, users, seed) {
  const { scenarios, rare, unequal, chances } = WORLDS[kind];
  const random = core.seeded('world', kind, users, seed);
  const taxonomy = taxonomyOf(scenarios);
  const items = Array.from({ length: 40 }, (_, place) => ({
    id: `i${place}`,
    genre: place % GENRES.length,
    pull: 0.6 * normal(random),
    quality: 0.5 * normal(random),
  }));
  const people = Array.from({ length: users }, (_, place) => {
    const traits = traitsOf(random);
    // The more active users click more, so that a verdict that ignored the weights would be wrong.
    const activity = 0.6 * (traits.click / 0.8) + 0.8 * normal(random);
    return { id: `u${place}`, traits, length: Math.max(6, Math.round(80 * Math.exp(unequal * activity))) };
  });

  function timelineOf({ id, traits, length }) {
    const own = core.seeded('timeline', kind, users, seed, id);
    return Array.from({ length }, (_, index) => {
      const place = scenarios.length > 1 && own() < 0.3 ? 1 : 0;
      const shown = { item: items[Math.floor(own() * items.length)], isB: own() < 0.5, shift: -0.5 * place };
      const did = keyed(scenarios[place], draw(lawOf(traits, shown, rare), own));
      const context = { genre: GENRES[shown.item.genre], arm: shown.isB ? 'B' : 'A', position: Math.ceil(20 * own()) };
      const time = Math.floor(((index + own()) / length) * 2000 * HOUR);
      const [scenario, precision, item] = [scenarios[place], 'millisecond', shown.item.id];
      const scene = { scenario, time, precision, item, context };
      return {
        scenario,
        time,
        precision,
        item,
        context,
        index,
        tags: [],
        outcomes: mapped(did, Number),
        scene,
        shown,
        did,
      };
    });
  }

  const panel = people.slice(0, 100).map((person) => timelineOf(person).filter((_, index) => index < 200));
  const floor = core.fitFloor(taxonomy, panel);
  const forecasts = new Map();
  const cases = people.flatMap((person, place) => {
    const timeline = timelineOf(person);
    const forecast = core.followFloor(floor);
    const start = Math.ceil(timeline.length / 2);
    const count = Math.min(TARGETS, timeline.length - start);
    const weight = (timeline.length - start) / count;
    return Array.from({ length: count }, (_, step) => {
      const { index, scene, shown, did } = timeline[start + Math.floor(step * weight)];
      const { questions } = taxonomy.scenarios.find(({ key }) => key === scene.scenario);
      const hidden = { shown, traits: person.traits, stranger: people[(place + 1) % users].traits };
      const target = { id: `${person.id}:${index}`, user: person.id, index, weight, pastSize: index, scene, questions };
      forecasts.set(target.id, forecast(target, timeline.slice(0, index)));
      return { ...target, truth: did, hidden };
    });
  });
  const questions = taxonomy.scenarios.flatMap((scenario) => scenario.questions);

  /** A planted simulator's answers, beside their truths. */
  function answersOf(name, simulator = SIMULATORS[name]) {
    const own = core.seeded('simulator', kind, users, seed, name);
    const predictions = cases.map(({ id, scene, hidden }) => {
      const tools = {
        law: (traits = hidden.traits, effect = EFFECT) => lawOf(traits, hidden.shown, rare, effect),
        anyone: () => people[Math.floor(own() * users)].traits,
        stranger: hidden.stranger,
        random: own,
      };
      const [first, second] = [0, 1].map(() => simulator.answer(tools));
      const probabilities = chances && first.chances ? keyed(scene.scenario, first.chances) : undefined;
      const [answers, again] = [first, second].map((each) => keyed(scene.scenario, each.answers));
      return [id, { answers, probabilities, second: again }];
    });
    return { taxonomy, questions, cases, forecasts, predictions: new Map(predictions) };
  }

  return { answersOf };
}

export const sampled = (law, random) => ({ answers: draw(law, random), chances: chancesOf(law) });

function cut({ law, random }, isYes) {
  const { answers, chances } = sampled(law(), random);
  return { answers: { ...answers, ...mapped(chances, isYes) }, chances };
}

const odds = (chance, factor) => (factor * chance) / (1 + (factor - 1) * chance);
/** About half of each action's best F1, which is where the cut for that F1 lies. */
const F1_CUTS = { clicked: 0.25, liked: 0.12, shared: 0.05, disliked: 0.06, reported: 0.01 };

/** `check` is the one that must name it. */
export const SIMULATORS = {
  perfect: { check: null, answer: ({ law, random }) => sampled(law(), random) },
  'true chances, cut for the best F1': {
    check: 'rates',
    answer: (tools) => cut(tools, (chance, name) => chance > F1_CUTS[name]),
  },
  'true chances, cut at a half': { check: 'rates', answer: (tools) => cut(tools, (chance) => chance > 0.5) },
  'always yes, always 8 seconds': {
    check: 'rates',
    answer: () => ({ answers: { ...mapped(F1_CUTS, () => true), seconds: 8 }, chances: mapped(F1_CUTS, () => 1) }),
  },
  'hyperactive: twice the odds': {
    check: 'rates',
    answer({ law, random }) {
      const { click, like, share, ...rest } = law();
      return sampled({ ...rest, click: odds(click, 2), like: odds(like, 2), share: odds(share, 2) }, random);
    },
  },
  'skips where a yes is unlikely': {
    check: 'rates',
    answer: ({ law, random }) => (law().click < 0.15 ? { answers: {} } : sampled(law(), random)),
  },
  'right rates, drawn apart': {
    check: 'patterns',
    answer: (tools) => cut(tools, (chance) => tools.random() < chance),
  },
  'the population’s law': {
    check: 'people',
    answer({ law, anyone, random }) {
      const crowd = Array.from({ length: 12 }, () => chancesOf(law(anyone())));
      const chances = mapped(crowd[0], (_, name) => crowd.reduce((sum, each) => sum + each[name], 0) / crowd.length);
      return { answers: draw(law(anyone()), random), chances };
    },
  },
  'another user’s law': { check: 'people', answer: ({ law, stranger, random }) => sampled(law(stranger), random) },
  'four times the arm’s effect': {
    check: 'response',
    answer: ({ law, random }) => sampled(law(undefined, 4 * EFFECT), random),
  },
  'the opposite effect': { check: 'response', answer: ({ law, random }) => sampled(law(undefined, -EFFECT), random) },
};
