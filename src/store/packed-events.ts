import type { Event, Outline } from '../trace/event.js';
import { parseExact } from './exact-json.js';
import { withSharedOptions } from './shared-options.js';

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

/** By their JSON. Most actions and outcomes recur, so one frozen value serves every event that has it. */
const shared = new Map<string, unknown>();
const MOST_SHARED = 10_000;
const LONGEST_SHARED = 1000;

export const PACK = 'event_index // 100';

/** A character that no JSON holds. */
const SEPARATOR = '\x1e';

const packed = (columns: Record<string, string>, separator: string): string =>
  Object.entries(columns)
    .map(([name, json]) => `string_agg(${json}, '${separator}') AS packed_${name}`)
    .join(', ');

function cells<T>(pack: Pack, name: string, parse: (text: string) => unknown = JSON.parse): T[] {
  return parse(`[${pack[`packed_${name}`]}]`) as T[];
}

function frozen(value: unknown): unknown {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}

function sharedCells<T>(pack: Pack, name: string): T[] {
  return (pack[`packed_${name}`] as string).split(SEPARATOR).map((json) => {
    let value = shared.get(json);
    if (value === undefined) {
      value = frozen(parseExact(json));
      if (shared.size >= MOST_SHARED) shared.clear();
      // The key is made anew, since a slice would keep its whole pack alive.
      if (json.length <= LONGEST_SHARED) shared.set(Buffer.from(json).toString(), value);
    }
    return value as T;
  });
}

type Kind = [scenario: string, precision: Event['precision'], tags: string[]];

export const OUTLINES: Packing<Outline> = {
  columns: [
    packed({ index: 'event_index', time: 'epoch_ms(time)' }, ','),
    packed({ kind: 'json_array(scenario, time_precision, tags)' }, SEPARATOR),
  ].join(', '),
  unpack(pack) {
    const times = cells<number>(pack, 'time');
    const kinds = sharedCells<Kind>(pack, 'kind');
    return cells<number>(pack, 'index').map((index, place) => {
      const kind = kinds[place] as Kind;
      return { index, scenario: kind[0], time: times[place] as number, precision: kind[1], tags: kind[2] };
    });
  },
};

export const EVENTS: Packing<Event> = {
  columns: [
    OUTLINES.columns,
    packed({ text: 'to_json(time_text)', item: `coalesce(to_json(item), 'null')`, context: 'context' }, ','),
    packed({ actions: 'actions', outcomes: 'to_json(outcomes)' }, SEPARATOR),
  ].join(', '),
  unpack(pack) {
    const texts = cells<string>(pack, 'text');
    const items = cells<string | null>(pack, 'item');
    const contexts = cells<Event['context']>(pack, 'context', parseExact);
    const actions = sharedCells<Event['actions']>(pack, 'actions');
    const outcomes = sharedCells<Event['outcomes']>(pack, 'outcomes');
    return OUTLINES.unpack(pack).map(({ index, scenario, time, precision, tags }, place) => ({
      index,
      scenario,
      time,
      timeText: texts[place] as string,
      precision,
      tags,
      item: items[place] ?? undefined,
      context: withSharedOptions(contexts[place] as Event['context']),
      actions: actions[place] as Event['actions'],
      outcomes: outcomes[place] as Event['outcomes'],
    }));
  },
};

/** One user's packs as their events, in order. */
export function unpacked<T extends Outline>(packing: Packing<T>, packs: readonly Pack[]): T[] {
  const events: T[] = [];
  for (const pack of packs) events.push(...packing.unpack(pack));
  return events.sort((a, b) => a.index - b.index);
}
