// A world whose chances and quantiles are known, and simulators that state them and draw nothing. A like needs a click, a
// share needs a like, a dislike needs no click, a comment is likelier with a like, and no time is spent without a click.
import { errorFunction } from 'simple-statistics';
import { seeded } from '../dist/src/base/random.js';
import { normal } from './worlds.mjs';

export const FLAGS = ['clicked', 'liked', 'shared', 'disliked', 'commented'];
/** One is 0 with no click, one is mostly 0 for no reason that a flag tells, and one has five steps and goes with the first. */
export const AMOUNTS = ['seconds', 'spent', 'stars'];

const GENRES = 12;
const START = 1_700_000_000;
const logistic = (logit) => 1 / (1 + Math.exp(-logit));
const below = (z) => (1 + errorFunction(z / Math.SQRT2)) / 2;

function lawOf(user, genre, seed) {
  const trait = (name) => normal(seeded('trait', seed, user, name));
  const keen = 0.7 * trait('level') + 0.8 * trait(genre);
  return {
    click: logistic(keen - 0.7),
    like: logistic(0.5 * keen - 1 + 0.6 * trait('like')),
    share: logistic(-1 + 0.5 * trait('share')),
    dislike: logistic(-2.5 - 0.5 * keen),
    comment: [-3.5, -1].map((logit) => logistic(logit + 0.6 * trait('comment'))),
    watch: 2.5 + 0.4 * keen + 0.3 * trait('watch'),
    spend: logistic(keen - 1.5),
    stars: 3.2 + 0.6 * keen,
  };
}

function drawn(law, random) {
  const clicked = random() < law.click;
  const liked = clicked && random() < law.like;
  const mood = normal(random);
  return {
    ...{ clicked, liked, shared: liked && random() < law.share, disliked: !clicked && random() < law.dislike },
    commented: random() < law.comment[Number(liked)],
    seconds: clicked ? Math.ceil(10 * Math.exp(law.watch + 0.5 * liked + 0.7 * mood)) / 10 : 0,
    spent: random() < law.spend ? Math.ceil(Math.exp(3 + 0.5 * normal(random))) : 0,
    stars: Math.min(5, Math.max(1, Math.round(law.stars + 0.6 * mood + 0.8 * normal(random)))),
  };
}

/** The least values at which a distribution reaches 10, 50 and 90%. */
function quantilesOf(upTo) {
  return [0.1, 0.5, 0.9].map((level) => {
    let [low, high] = [0, 512];
    if (upTo(0) >= level) return 0;
    while (high - low > 4e-3) {
      if (upTo((low + high) / 2) < level) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    return Number(high.toFixed(2));
  });
}

function truthOf({ click, like, share, dislike, comment, watch, spend, stars }) {
  const liked = click * like;
  const watched = (most, shift) => below((Math.log(most) - watch - shift) / 0.7);
  return {
    probabilities: {
      ...{ clicked: click, liked, shared: liked * share, disliked: (1 - click) * dislike },
      commented: (1 - liked) * comment[0] + liked * comment[1],
    },
    quantiles: {
      seconds: quantilesOf((most) => 1 - click + (click - liked) * watched(most, 0) + liked * watched(most, 0.5)),
      spent: quantilesOf((most) => 1 - spend + spend * below((Math.log(Math.floor(most)) - 3) / 0.5)),
      stars: quantilesOf((most) => (most < 1 ? 0 : most >= 5 ? 1 : below(Math.floor(most) + 0.5 - stars))),
    },
  };
}

/** No two rows have the same time. */
export function rowsOf(users, events, seed) {
  const random = seeded('rows', seed);
  return Array.from({ length: users * events }, (_, place) => {
    const [user, genre] = [`u${place % users}`, `g${Math.floor(GENRES * random())}`];
    return { user, time: START + 60 * place, genre, ...drawn(lawOf(user, genre, seed), random) };
  });
}

const mapped = (values, change) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));
const withOdds = (change) => (chance) => logistic(change(Math.log(chance / (1 - chance))));

export const SIMULATORS = {
  'The true chances and quantiles': (law) => truthOf(law),
  'Overconfident: twice the log odds, half the spread': (law) => {
    const { probabilities, quantiles } = truthOf(law);
    return {
      probabilities: mapped(
        probabilities,
        withOdds((logit) => 2 * logit),
      ),
      quantiles: mapped(quantiles, (each) => each.map((value) => (value + each[1]) / 2)),
    };
  },
  'True chances, half the spread': (law) => {
    const { probabilities, quantiles } = truthOf(law);
    return { probabilities, quantiles: mapped(quantiles, (each) => each.map((value) => (value + each[1]) / 2)) };
  },
  'Hyperactive: twice the odds of a click': (law) =>
    truthOf({ ...law, click: withOdds((logit) => logit + Math.LN2)(law.click) }),
};

export const statedBy = (name, seed, user, genre) => SIMULATORS[name](lawOf(user, genre, seed));

/** A reply in the form that the built-in prompts ask for. Its own answer is a yes from a chance of a quarter. */
export function replyOf({ probabilities, quantiles }) {
  return {
    ...mapped(probabilities, (chance) => ({ answer: chance > 0.25, chance })),
    ...mapped(quantiles, ([p10, p50, p90]) => ({ p10, p50, p90 })),
  };
}

const question = (key, kind, more) => ({ key, label: key, text: key, action: key, kind, component: kind, ...more });
const QUESTIONS = [
  ...FLAGS.map((key) =>
    question(key, 'binary', { truth: { action: [key] }, polarity: key === 'disliked' ? 'negative' : 'positive' }),
  ),
  ...AMOUNTS.map((key) => question(key, 'number', { truth: { action: key, fields: ['value'] }, min: 0 })),
];
const TAXONOMY = { scenarios: [{ key: 'log', fields: [{ key: 'genre', role: 'category' }], questions: QUESTIONS }] };
const [EVENTS, TARGETS] = [90, 30];

/**
 * Gives a simulator's replies, read and drawn as in a run, beside their truths. `core` holds `fitFloor`, `followFloor`,
 * `readReply` and `createActor`, from the build or from the source.
 */
export function createStatedWorld(core, users, seed) {
  const events = rowsOf(users, EVENTS, seed).map(({ user, time, genre, ...truth }, place) => {
    const scene = { scenario: 'log', time: 1000 * time, precision: 'second', context: { genre } };
    return {
      ...scene,
      user,
      scene,
      truth,
      tags: [],
      index: Math.floor(place / users),
      outcomes: mapped(truth, Number),
    };
  });
  const timelines = Array.from({ length: users }, (_, place) => events.filter((_, at) => at % users === place));
  // As in a dataset, a user's crowd leaves out their own quarter of the users.
  const crowds = [0, 1, 2, 3].map((fold) => ({
    group: Symbol('peers'),
    before: {},
    peers: events.filter((_, place) => (place % users) % 4 !== fold).map((event) => ({ user: event.user, event })),
  }));
  const floor = core.fitFloor(TAXONOMY, timelines.slice(0, 100));
  const forecasts = new Map();
  const cases = timelines.flatMap((timeline, place) => {
    const forecast = core.followFloor(floor);
    return timeline.slice(-TARGETS).map(({ user, index, scene, truth }) => {
      const target = { id: `${user}:${index}`, user, index, scene, truth, weight: 1, questions: QUESTIONS };
      forecasts.set(target.id, forecast(target, timeline.slice(0, index)));
      return { ...target, crowd: crowds[place % 4] };
    });
  });

  const act = core.createActor({ seed, action: 'drawn' });
  return async (name) => {
    const [predictions, known] = [new Map(), new Map()];
    for (const target of cases) {
      const { user, scene, crowd } = target;
      const place = `${user} ${scene.context.genre}`;
      if (!known.has(place)) known.set(place, JSON.stringify(replyOf(statedBy(name, seed, user, scene.context.genre))));
      const said = core.readReply({ text: known.get(place) }, QUESTIONS, true, { chances: true });
      const count = Math.floor(0.75 * users) * target.index;
      crowd.before[count] ??= crowd.peers.slice(0, count);
      const peers = async () => ({ group: crowd.group, size: crowd.before[count].length, events: crowd.before[count] });
      predictions.set(target.id, await act(said, { target, crowd: { peers }, recall: { events: [] }, repeat: 0 }));
    }
    return { taxonomy: TAXONOMY, questions: QUESTIONS, cases, forecasts, predictions };
  };
}
