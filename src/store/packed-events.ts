import { at } from '../base/collections.js';
import type { Event, Outline } from '../trace/event.js';
import { parseExact } from './exact-json.js';

/**
 * How rows of events leave DuckDB. Its client converts cell by cell, which is slow, so each column of a hundred events
 * comes as one text, for JSON.parse to take apart.
 */
export interface Packing<T> {
  /** Aggregates of the columns of `events`. Group them by `PACK`, within a user. */
  readonly columns: string;
  unpack(pack: Pack): T[];
}

export type Pack = Readonly<Record<string, unknown>>;

export const PACK = 'event_index // 100';

const packed = (columns: Record<string, string>): string =>
  Object.entries(columns)
    .map(([name, json]) => `string_agg(${json}, ',') AS packed_${name}`)
    .join(', ');

function cells<T>(pack: Pack, name: string, parse: (text: string) => unknown = JSON.parse): T[] {
  return parse(`[${pack[`packed_${name}`]}]`) as T[];
}

const OUTLINE_COLUMNS = {
  index: 'event_index',
  scenario: 'to_json(scenario)',
  time: 'epoch_ms(time)',
  precision: 'to_json(time_precision)',
  tags: 'to_json(tags)',
};

export const OUTLINES: Packing<Outline> = {
  columns: packed(OUTLINE_COLUMNS),
  unpack(pack) {
    const scenarios = cells<string>(pack, 'scenario');
    const times = cells<number>(pack, 'time');
    const precisions = cells<Event['precision']>(pack, 'precision');
    const tags = cells<string[]>(pack, 'tags');
    return cells<number>(pack, 'index').map((index, place) => ({
      index,
      scenario: at(scenarios, place),
      time: at(times, place),
      precision: at(precisions, place),
      tags: at(tags, place),
    }));
  },
};

export const EVENTS: Packing<Event> = {
  columns: packed({
    ...OUTLINE_COLUMNS,
    text: 'to_json(time_text)',
    item: `coalesce(to_json(item), 'null')`,
    context: 'context',
    actions: 'actions',
    outcomes: 'to_json(outcomes)',
  }),
  unpack(pack) {
    const texts = cells<string>(pack, 'text');
    const items = cells<string | null>(pack, 'item');
    const contexts = cells<Event['context']>(pack, 'context', parseExact);
    const actions = cells<Event['actions']>(pack, 'actions', parseExact);
    const outcomes = cells<Event['outcomes']>(pack, 'outcomes');
    return OUTLINES.unpack(pack).map(({ index, scenario, time, precision, tags }, place) => ({
      index,
      scenario,
      time,
      timeText: at(texts, place),
      precision,
      tags,
      item: items[place] ?? undefined,
      context: at(contexts, place),
      actions: at(actions, place),
      outcomes: at(outcomes, place),
    }));
  },
};

/** One user's packs as their events, in order. */
export function unpacked<T extends Outline>(packing: Packing<T>, packs: readonly Pack[]): T[] {
  const events: T[] = [];
  for (const pack of packs) events.push(...packing.unpack(pack));
  return events.sort((a, b) => a.index - b.index);
}
