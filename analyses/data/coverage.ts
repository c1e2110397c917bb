import { groupBy, remembered, sumBy } from '../../src/base/collections.js';
import type { Feedback } from '../../src/base/feedback.js';
import type { Estimate } from '../../src/scoring/inference.js';
import { meanOf, withInterval } from '../../src/scoring/measure.js';
import { PAPER } from '../../src/scoring/paper.js';
import type { Dataset } from '../../src/store/types.js';
import { type About, aboutOf, checkScenarios } from './about.js';
import { type Engagement, eachUsersInterests, type InterestReader, type Scope, type Sources } from './interests.js';
import { engaged, NOT_NOISE } from './sql.js';

/** Percentages of a user's interests, averaged over users. */
export interface ScenarioCoverage {
  scenario: string;
  /** Revealed by this scenario and those before it in the order. */
  cumulative: Estimate;
  /** What it adds, averaged over all orders: its Shapley value. These sum to 100. */
  share: Estimate;
  /** Revealed by it alone, and by no other. */
  alone: Estimate;
  only: Estimate;
  /** Revealed by as many scenarios as its place in the order, averaged over every choice of them. */
  anyOrder: Estimate;
}

export interface Coverage {
  study: 'coverage';
  data: About;
  /** Those with any interest. */
  users: number;
  order: readonly string[];
  isPaperOrder: boolean;
  /** The engaged events that gave an interest, by scenario. */
  events: Record<string, number>;
  sources: Sources;
  categories: ScenarioCoverage[];
  keywords: ScenarioCoverage[];
}

/** A share of one user's interests, all found in the scenarios at these places of the order. */
interface Overlap {
  places: readonly number[];
  share: number;
}

/** The given order; else the paper's where the data has its scenarios; else from the fewest engaged events up. */
export async function coverageOrder(dataset: Dataset, given?: readonly string[]): Promise<readonly string[]> {
  const { taxonomy } = dataset.manifest;
  if (given) return checkScenarios('--order', given, dataset);
  const { order } = PAPER.interestCoverage;
  if (order.every((key) => taxonomy.scenarios.some((scenario) => scenario.key === key))) return order;
  const rows = await dataset.query<{ scenario: string }>(
    `SELECT scenario FROM events WHERE ${NOT_NOISE} AND ${engaged(taxonomy)} GROUP BY 1 ORDER BY count(*), 1`,
  );
  return rows.map(({ scenario }) => scenario);
}

function overlapsOf(
  engagements: readonly Engagement[],
  order: readonly string[],
  interestsOf: (engagement: Engagement) => readonly string[],
): Overlap[] {
  const found = new Map<string, Set<number>>();
  for (const engagement of engagements) {
    const place = order.indexOf(engagement.scenario);
    for (const interest of interestsOf(engagement)) remembered(found, interest, () => new Set<number>()).add(place);
  }
  const groups = groupBy(found.values(), (places) => [...places].sort((a, b) => a - b).join());
  return Array.from(groups, ([key, same]) => ({ places: key.split(',').map(Number), share: same.length / found.size }));
}

/** The chance that `taken` of `all` scenarios, chosen at random, hold one of the `holding` that show an interest. */
function chanceOfMeeting(holding: number, taken: number, all: number): number {
  let missing = 1;
  for (let draw = 0; draw < taken; draw++) missing *= Math.max(0, all - holding - draw) / (all - draw);
  return 1 - missing;
}

function coverageFrom(byUser: ReadonlyMap<string, Overlap[]>, order: readonly string[]): ScenarioCoverage[] {
  const users = [...byUser].filter(([, overlaps]) => overlaps.length > 0);
  const mean = (credit: (places: readonly number[]) => number | boolean): Estimate =>
    withInterval(
      meanOf(users, {
        cluster: ([user]) => user,
        value: ([, overlaps]) => 100 * sumBy(overlaps, ({ places, share }) => share * Number(credit(places))),
        max: 100,
      }),
    );
  // With every scenario added, coverage is whole by definition, and has no sampling error.
  const exact = (estimate: Estimate, whole: boolean): Estimate => (whole ? { ...estimate, interval: null } : estimate);
  return order.map((scenario, place) => {
    const [last, sole] = [place === order.length - 1, order.length === 1];
    return {
      scenario,
      cumulative: exact(
        mean((places) => places.some((other) => other <= place)),
        last,
      ),
      // Over all orders, each scenario that shows an interest is equally often the first to.
      share: exact(
        mean((places) => Number(places.includes(place)) / places.length),
        sole,
      ),
      alone: exact(
        mean((places) => places.includes(place)),
        sole,
      ),
      only: exact(
        mean((places) => places.includes(place) && places.length === 1),
        sole,
      ),
      anyOrder: exact(
        mean((places) => chanceOfMeeting(places.length, place + 1, order.length)),
        last,
      ),
    };
  });
}

/** How much of each user's interests each scenario reveals. The scope's scenarios are the order. */
export async function studyCoverage(scope: Scope, read: InterestReader, feedback: Feedback = {}): Promise<Coverage> {
  const order = scope.scenarios;
  const categories = new Map<string, Overlap[]>();
  const keywords = new Map<string, Overlap[]>();
  const events = new Map(order.map((scenario) => [scenario, 0]));
  const sources = await eachUsersInterests(scope, read, feedback, (user, engagements) => {
    categories.set(
      user,
      overlapsOf(engagements, order, ({ category }) => [category]),
    );
    keywords.set(
      user,
      overlapsOf(engagements, order, (engagement) => engagement.keywords),
    );
    for (const { scenario } of engagements) events.set(scenario, (events.get(scenario) ?? 0) + 1);
  });
  return {
    study: 'coverage',
    data: aboutOf(scope),
    users: categories.size,
    order,
    isPaperOrder: order.join() === PAPER.interestCoverage.order.join(),
    events: Object.fromEntries(events),
    sources,
    categories: coverageFrom(categories, order),
    keywords: coverageFrom(keywords, order),
  };
}
