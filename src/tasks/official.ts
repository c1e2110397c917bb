import { createHash } from 'node:crypto';
import { at, groupBy } from '../base/collections.js';
import type { Manifest } from '../store/types.js';
import type { Outline } from '../trace/event.js';
import { hasTag, type Protocol } from './protocol.js';
import { type PythonRandom, pythonRandom } from './python-random.js';
import type { DatedPeriods, Selection } from './selection.js';
import { inSplit } from './split.js';

const NOISE = ['noise', 'official_noise'];
const MOST_USERS = 200;
const FEWEST_TEST_EVENTS = 30;
const FEWEST_EVENTS_IN_A_FOLDER = 60;
const MOST_BUCKETS = 10;

/** The authors compare times with dates as text, so of a period's last day only events with no time of day are in it. */
function within([first, last]: readonly [string, string]): (event: Outline) => boolean {
  const [start, end] = [Date.parse(first), Date.parse(last)];
  return ({ time, precision }) => time >= start && (time < end || (time === end && precision === 'day'));
}

/** OmniBehavior as its authors' code runs it, faults included, so that scores compare with theirs. */
export function officialProtocol({ source }: Manifest, selection: Selection, periods: DatedPeriods): Protocol {
  const inHistory = within(periods.history);
  const inTest = within(periods.test);
  const fewestEvents = source.folder ? FEWEST_EVENTS_IN_A_FOLDER : 0;
  const offsets = new Map(Object.entries(source.seedOffsets ?? {}));
  const isKept = (event: Outline): boolean => !hasTag(event, NOISE);
  const atMost = (users: string[], count: number): string[] =>
    users.length > count ? pythonRandom(selection.seed).sample(users, count) : users;

  return {
    leftOut: NOISE,
    needs: `an event in ${periods.history.join('..')} and ${FEWEST_TEST_EVENTS} with enough context in ${periods.test.join('..')}${source.folder ? `, and ${fewestEvents} in all` : ''}`,
    pick(user, outline) {
      const tests = outline.filter((event) => inTest(event) && !event.tags.includes('bare'));
      if (outline.length < fewestEvents || tests.length < FEWEST_TEST_EVENTS || !outline.some(inHistory))
        return undefined;
      const random = pythonRandom(selection.seed + (offsets.get(user) ?? hashedOffset(user)));
      const count = selection.targets === 'all' ? tests.length : selection.targets;
      return sample(tests.filter(isKept), count, random).map(({ index }) => ({ index, weight: 1 }));
    },
    candidates: (users) => users,
    async choose(users, qualifies) {
      const qualified: string[] = [];
      for (const user of users) if (await qualifies(user)) qualified.push(user);
      const isWanted = (user: string): boolean => inSplit(user, selection.split);
      if (selection.users === undefined) return atMost(qualified, MOST_USERS).filter(isWanted);
      return atMost(qualified.filter(isWanted), selection.users);
    },
    history: (timeline) => timeline.filter((event) => inHistory(event) && isKept(event)),
    entering: (timeline) => timeline.filter((event) => (inHistory(event) || inTest(event)) && isKept(event)),
    isBefore: (event, target) => event.index < target.index,
    adapt(question) {
      if (question.official === 'unasked') return undefined;
      return question.official === 'unscored' ? { ...question, component: undefined } : question;
    },
    asks: ({ official }, event, known) =>
      known && (typeof official !== 'object' || event.tags.includes(official.askedIf)),
  };
}

function hashedOffset(user: string): number {
  return Number(createHash('sha256').update(user).digest().readBigUInt64BE() % 1_000_000_000n);
}

function sample(events: readonly Outline[], count: number, random: PythonRandom): Outline[] {
  if (events.length <= count) return [...events];
  const buckets = Math.min(MOST_BUCKETS, Math.floor(events.length / 2), count);
  const size = Math.floor(events.length / buckets);
  const picked = Array.from({ length: buckets }, (_, place) => {
    const bucket = events.slice(place * size, place === buckets - 1 ? undefined : (place + 1) * size);
    const quota = Math.floor(count / buckets) + (place < count % buckets ? 1 : 0);
    return bucket.length <= quota ? bucket : sampleBucket(bucket, quota, random);
  });
  return picked.flat().sort((a, b) => a.index - b.index);
}

/** Visits the scenarios in a ring, and takes an event of high value from each about half of the time. */
function sampleBucket(bucket: readonly Outline[], quota: number, random: PythonRandom): Outline[] {
  const isHigh = (event: Outline): boolean => event.tags.includes('high_value');
  const ring = [...groupBy(bucket, (event) => event.scenario).values()].map((events) => [
    events.filter(isHigh),
    events.filter((event) => !isHigh(event)),
  ]);
  random.shuffle(ring);
  const picked: Outline[] = [];
  for (let place = 0; picked.length < quota; place %= ring.length) {
    const pools = at(ring, place).filter((pool) => pool.length > 0);
    if (pools.length === 0) {
      ring.splice(place, 1);
      continue;
    }
    const pool = at(pools, pools.length === 2 && random.random() >= 0.5 ? 1 : 0);
    picked.push(...pool.splice(random.below(pool.length), 1));
    place += 1;
  }
  return picked;
}
