import { at, groupBy, remembered } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Tallies } from '../trace/crowd.js';
import { type Event, endOf, PRECISION_MS } from '../trace/event.js';
import { isChoice } from '../trace/questions/choice.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import type { Database } from './database.js';
import { optionTotals, othersOptions } from './option-totals.js';
import { type PeerSample, samplePeers } from './peers.js';
import { keyOf, type RunningTotals, runningTotals } from './running-totals.js';
import { literal, literals } from './sql.js';
import type { Strangers } from './strangers.js';
import { type TallyRow, tallyRow } from './tallies.js';
import type { CrowdOptions, Dataset } from './types.js';

interface CrowdSource extends Pick<Dataset, 'timeline'> {
  db: Database;
  taxonomy: Taxonomy;
  strangers: Strangers;
  /** Sorted by id. */
  users: readonly { id: string; events: number }[];
}

const HOUR_MS = 3_600_000;
const SPANS = Object.entries(PRECISION_MS).map(([name, span]) => `WHEN '${name}' THEN ${span}`);
const END = `(epoch_ms(time) + CASE time_precision ${SPANS.join(' ')} END)`;

/** What totals are kept by, and when an event starts to count: in SQL for everyone, and again for one user. */
const GROUPINGS = {
  rates: {
    sql: `'' AS key, ceil(${END} / ${HOUR_MS}) * ${HOUR_MS} AS ended`,
    key: (): string => '',
    ended: (event: Event): number => Math.ceil(endOf(event) / HOUR_MS) * HOUR_MS,
  },
  items: { sql: `item AS key, ${END} AS ended`, key: (event: Event) => event.item, ended: endOf },
};
type Grouping = keyof typeof GROUPINGS;

function includedSql({ without, historyShare }: CrowdOptions): string {
  const kept = `FROM events WHERE NOT list_has_any(tags, ${literals(without)})`;
  if (historyShare === undefined) return kept;
  const cuts = `
    SELECT user_id, time AS cut ${kept}
    QUALIFY row_number() OVER (PARTITION BY user_id ORDER BY time)
      = greatest(1, floor(count(*) OVER (PARTITION BY user_id) * '${Math.min(historyShare, 1)}'::DOUBLE + 1e-9))`;
  return `FROM (${kept}) JOIN (${cuts}) USING (user_id) WHERE time <= cut`;
}

function included(events: readonly Event[], { without, historyShare }: CrowdOptions): Event[] {
  const kept = events.filter(({ tags }) => !tags.some((tag) => without.includes(tag)));
  const cut = kept[Math.max(1, Math.floor(kept.length * (historyShare ?? 1) + 1e-9)) - 1]?.time ?? Infinity;
  return kept.filter(({ time }) => time <= cut);
}

interface Everyone {
  row: TallyRow;
  totals: RunningTotals;
}

/** The others' tallies for one key at any time. The user's own are moved on, or back, from the time last asked for. */
function othersOf(
  name: string,
  events: readonly Event[],
  ended: (event: Event) => number,
  { row, totals }: Everyone,
): (time: number) => Tallies {
  const key = keyOf(name);
  const own = new Float64Array(row.aggregates.length);
  let counted = 0;
  const rows = events.map((event) => ({ event, end: ended(event) })).sort((a, b) => a.end - b.end);
  return (time) => {
    while (counted < rows.length && at(rows, counted).end <= time) row.add(own, at(rows, counted++).event, 1);
    while (counted > 0 && at(rows, counted - 1).end > time) row.add(own, at(rows, --counted).event, -1);
    const all = totals.upTo(key, time);
    return all ? row.read(all.map((total, index) => total - at(own, index))) : {};
  };
}

export function openCrowds({
  db,
  taxonomy,
  strangers,
  users,
  timeline,
}: CrowdSource): Pick<Dataset, 'crowd' | 'close'> {
  const shared = new Map<string, Promise<Everyone>>();
  const ofOptions = new Map<string, Promise<RunningTotals>>();
  const samples = new Map<string, Promise<PeerSample>>();

  async function everyone(grouping: Grouping, options: CrowdOptions): Promise<Everyone> {
    let { scenarios } = taxonomy;
    if (grouping === 'items') {
      const found = await db.query<{ scenario: string }>('SELECT DISTINCT scenario FROM events WHERE item IS NOT NULL');
      scenarios = scenarios.filter(({ key }) => found.some(({ scenario }) => scenario === key));
    }
    const row = tallyRow(scenarios);
    const rows = `SELECT ${GROUPINGS[grouping].sql}, outcomes FROM (${includedSql(options)}) WHERE key IS NOT NULL`;
    return { row, totals: await runningTotals(db, rows, row.aggregates) };
  }

  async function strangerOf(user: string, options: CrowdOptions): Promise<(time: number) => Event[]> {
    const id = strangers.of(user, options.seed);
    const events = id === undefined ? [] : included(await timeline(id), options);
    const ends = events.map(endOf);
    return (time) => events.filter((_, place) => (ends[place] as number) <= time);
  }

  async function lookupOf(
    events: readonly Event[],
    grouping: Grouping,
    options: CrowdOptions,
  ): Promise<(key: string, time: number) => Tallies> {
    const name = JSON.stringify([grouping, options.without, options.historyShare]);
    const all = await remembered(shared, name, () => everyone(grouping, options));
    const own = groupBy(included(events, options), GROUPINGS[grouping].key);
    const others = new Map<string, (time: number) => Tallies>();
    return (key, time) =>
      remembered(others, key, () => othersOf(key, own.get(key) ?? [], GROUPINGS[grouping].ended, all))(time);
  }

  async function optionsLookup(events: readonly Event[], key: string, options: CrowdOptions) {
    const scenario = taxonomy.scenarios.find(({ questions }) => questions.some((each) => each.key === key));
    const question = scenario?.questions.filter(isChoice).find((each) => each.key === key);
    if (!scenario || !question) throw new InputError(`There is no choice "${key}". Name the key of one.`);
    const rows = `SELECT ${END} AS ended, time_precision, context, actions, outcomes FROM (${includedSql(options)}) WHERE scenario = ${literal(scenario.key)}`;
    const name = JSON.stringify([key, options.without, options.historyShare]);
    const totals = await remembered(ofOptions, name, () => optionTotals(db, question, rows));
    return othersOptions(
      question,
      totals,
      included(events, options).filter((event) => event.scenario === scenario.key),
    );
  }

  function peersOf(options: CrowdOptions): Promise<PeerSample> {
    const read = async (user: string) => {
      const own = await timeline(user);
      return { events: included(own, options), crowdAt: crowd(user, own, options) };
    };
    const name = JSON.stringify([options.without, options.historyShare]);
    return remembered(samples, name, () => samplePeers(users, taxonomy, read));
  }

  const crowd: Dataset['crowd'] = (user, own, options) => {
    const lookups = new Map<Grouping, ReturnType<typeof lookupOf>>();
    const tallies = async (grouping: Grouping, key: string, time: number): Promise<Tallies> =>
      (await remembered(lookups, grouping, () => lookupOf(own, grouping, options)))(key, time);
    const choices = new Map<string, ReturnType<typeof optionsLookup>>();
    let stranger: ReturnType<typeof strangerOf> | undefined;
    // Plug-ins pass `before`, so a value that is no number must not widen the cut.
    const cut = (time: number, before = time): number => (Number.isNaN(Number(before)) ? time : Math.min(before, time));
    return (time) => ({
      rates: () => tallies('rates', '', time),
      item: (item, before) => tallies('items', item, cut(time, before)),
      options: async (key, ids, before) =>
        (await remembered(choices, key, () => optionsLookup(own, key, options)))(ids, cut(time, before)),
      async stranger() {
        stranger ??= strangerOf(user, options);
        return (await stranger)(time);
      },
      peers: async () => (await peersOf(options))(user, time),
    });
  };

  function close(): void {
    for (const opening of shared.values()) opening.then(({ totals }) => totals.close()).catch(() => {});
    for (const opening of ofOptions.values()) opening.then((totals) => totals.close()).catch(() => {});
  }

  return { crowd, close };
}
