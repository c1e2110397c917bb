import { at, remembered } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import type { Tallies, Tally } from '../trace/crowd.js';
import { type Event, endOf, PRECISION_MS } from '../trace/event.js';
import type { Question, Taxonomy } from '../trace/taxonomy.js';
import type { Database } from './database.js';
import { type Key, keyOf, type RunningTotals, runningTotals } from './running-totals.js';
import { literal, literals } from './sql.js';
import type { Dataset } from './types.js';

export interface CrowdSource extends Pick<Dataset, 'people' | 'timeline'> {
  db: Database;
  taxonomy: Taxonomy;
  /** SQL for one user's events. */
  rowsOf(user: string): Promise<string>;
}

const HOUR_MS = 3_600_000;
const SPANS = Object.entries(PRECISION_MS).map(([name, span]) => `WHEN '${name}' THEN ${span}`);
const ENDED = `(epoch_ms(time) + CASE time_precision ${SPANS.join(' ')} END)`;

/** What the totals are kept by. */
const GROUPINGS = {
  rates: `'' AS key, ceil(${ENDED} / ${HOUR_MS}) * ${HOUR_MS} AS ended`,
  items: `item AS key, ${ENDED} AS ended`,
};
type Grouping = keyof typeof GROUPINGS;

// The others' totals are everyone's less the user's own. Sums of fractions would keep a trace of the user in their
// rounding, so a number is cut into three whole numbers, whose sums are exact for 500 million events.
const LIMB = 2 ** 24;
const DECIMALS = 1e7;

function amountsOf(question: Question): string[] {
  const outcome = `outcomes[${literal(question.key)}]`;
  const count = `(${outcome} IS NOT NULL)::INTEGER`;
  if (question.kind === 'binary') return [count, outcome];
  const value = `least(greatest(coalesce(${outcome}, 0), -${LIMB ** 2}), ${LIMB ** 2})`;
  return [
    count,
    `trunc(${value} / ${LIMB})`,
    `trunc(${value}) % ${LIMB}`,
    `round((${value} - trunc(${value})) * ${DECIMALS})`,
  ];
}

function talliesOf(questions: readonly Question[], everyone?: Float64Array, own?: Float64Array): Tallies {
  if (!everyone) return {};
  const tallies: [string, Tally][] = [];
  const others = own ? everyone.map((total, index) => total - at(own, index)) : everyone;
  let column = 0;
  const next = (): number => at(others, column++);
  for (const { key, kind } of questions) {
    const count = next();
    const sum = kind === 'binary' ? next() : next() * LIMB + next() + next() / DECIMALS;
    if (count > 0) tallies.push([key, { count, sum }]);
  }
  return Object.fromEntries(tallies);
}

export function openCrowds(source: CrowdSource): Pick<Dataset, 'crowd' | 'close'> {
  const { db, taxonomy } = source;
  const questions = taxonomy.scenarios.flatMap((scenario) => scenario.questions).filter(({ kind }) => kind !== 'text');
  const amounts = questions.flatMap(amountsOf);
  const shared = new Map<string, Promise<RunningTotals>>();

  function totalsOf(
    events: string,
    grouping: Grouping,
    without: readonly string[],
    memoryBytes?: number,
  ): Promise<RunningTotals> {
    const rows = `
      SELECT ${GROUPINGS[grouping]}, outcomes FROM ${events}
      WHERE key IS NOT NULL AND NOT list_has_any(tags, ${literals(without)})`;
    return runningTotals(db, rows, amounts, memoryBytes);
  }

  async function strangerOf(user: string, without: readonly string[], seed: number): Promise<Event[]> {
    const people = await source.people();
    if (people.every(({ id }) => id === user)) return [];
    for (let attempt = 0; ; attempt++) {
      const { id } = at(people, Math.floor(drawFor('stranger', seed, user, attempt) * people.length));
      if (id !== user)
        return (await source.timeline(id)).filter(({ tags }) => !tags.some((tag) => without.includes(tag)));
    }
  }

  const crowd: Dataset['crowd'] = (user, { without, seed }) => {
    const pairs = new Map<Grouping, Promise<[RunningTotals, RunningTotals]>>();
    const keys = new Map<string, Key>();
    let stranger: Promise<Event[]> | undefined;

    async function others(grouping: Grouping, name: string, time: number): Promise<Tallies> {
      const [everyone, own] = await remembered(pairs, grouping, () =>
        Promise.all([
          remembered(shared, JSON.stringify([grouping, without]), () => totalsOf('events', grouping, without)),
          source.rowsOf(user).then((rows) => totalsOf(rows, grouping, without, Infinity)),
        ]),
      );
      const key = remembered(keys, name, () => keyOf(name));
      return talliesOf(questions, everyone.upTo(key, time), own.upTo(key, time));
    }

    return (time) => ({
      rates: () => others('rates', '', time),
      item: (item, before = time) => others('items', item, Math.min(before, time)),
      async stranger() {
        stranger ??= strangerOf(user, without, seed);
        return (await stranger).filter((event) => endOf(event) <= time);
      },
    });
  };

  function close(): void {
    for (const totals of shared.values()) totals.then((opened) => opened.close()).catch(() => {});
  }

  return { crowd, close };
}
