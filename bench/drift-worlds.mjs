// Worlds whose drift is known. Each user holds 10 topics, and one gives way to a new one every `everyDays` days.
import { readingsOf } from '../dist/analyses/data/day-pairs.js';
import { fadingOf, userFading } from '../dist/analyses/data/fading.js';
import { seeded } from '../dist/src/base/random.js';

const TOPICS = 10;
const DAYS = 90;

/** By name: the events of an active day. */
export const SIZES = {
  1: () => 1,
  3: () => 3,
  30: () => 30,
  'from 1 to 30, growing': (day) => 1 + Math.floor((29 * day) / DAYS),
};

/** `binge` is the chance that an event is on the day's own pick of the user's topics. */
export const WORLDS = {
  steady: {},
  'steady, with daily binges': { binge: 0.7 },
  'a new topic every 14 days': { everyDays: 14 },
  'a new topic every 7 days': { everyDays: 7 },
};

/** Days `gap` apart share `1 − gap / (10 everyDays)` of their topics, on average. The gaps are weighed by their number. */
export function trueDrift({ everyDays = Number.POSITIVE_INFINITY }) {
  const shared = (from, to) => {
    let [sum, pairs] = [0, 0];
    for (let gap = from; gap <= to; gap++) {
      sum += (DAYS - gap) * Math.max(0, 1 - gap / (TOPICS * everyDays));
      pairs += DAYS - gap;
    }
    return sum / pairs;
  };
  return 1 - shared(29, 56) / shared(1, 7);
}

function engagementsOf({ everyDays = Number.POSITIVE_INFINITY, binge = 0 }, sizeOn, random) {
  const phase = random();
  const engagements = [];
  for (let day = 0; day < DAYS; day++) {
    if (random() < 0.4) continue;
    const draw = () => `topic${Math.floor(phase + day / everyDays) + Math.floor(random() * TOPICS)}`;
    const pick = draw();
    for (let event = 0; event < sizeOn(day); event++) {
      const category = random() < binge ? pick : draw();
      engagements.push({ day, category, keywords: [`${category} ${Math.floor(random() * 5)}`] });
    }
  }
  return engagements;
}

function usersOf(world, size, users, seed) {
  return Array.from({ length: users }, (_, user) =>
    engagementsOf(WORLDS[world], SIZES[size], seeded('drift world', world, size, seed, user)),
  );
}

export function fadingIn(...world) {
  return fadingOf(usersOf(...world).map((engagements, user) => userFading(String(user), engagements)));
}

/** The paper's figure in the same world. */
export function jaccardIn(...world) {
  const values = usersOf(...world).flatMap((engagements) => readingsOf(engagements, [], seeded(0)).get('drift'));
  return values.reduce((sum, value) => sum + value) / values.length;
}
