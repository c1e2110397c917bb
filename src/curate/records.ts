import { remembered } from '../base/collections.js';
import type { Json } from '../base/json.js';
import { rewriteJson } from '../store/exact-json.js';
import { fieldsOf } from '../trace/content.js';
import { scenarioOf, type Taxonomy } from '../trace/taxonomy.js';
import { detailUnder } from './details.js';
import { pseudonymOf } from './pseudonyms.js';
import { placeholderOf, wholeWord } from './spans.js';
import { curateText, type Found, type TextSteps } from './texts.js';

export interface RecordSteps extends TextSteps {
  taxonomy: Taxonomy;
  salt: string;
  /** The ids to replace: everyone in the input, chosen or not. */
  ids?: ReadonlySet<string> | undefined;
}

export interface Changes extends Found {
  /** Users' ids inside the record. */
  mentions: number;
  items: number;
  transcripts: { field: string; before: number; after: number }[];
}

/** A user's or an event's JSON, with every text in it curated, however deep. */
export type Curator = (user: string, json: string, scenario?: string) => { json: string; changes: Changes };

/** Rules read these, so they must stay as they are. */
const STRUCTURE = new Set(['type', 'role']);
const PERSON_KEY = /user|uid|author|owner|buyer|seller|customer|friend|sender|recipient|creator|follow/i;
const ONLY_PERSON = new RegExp(`^(?:${PERSON_KEY.source})$`, 'i');
const CODE_KEY = /(?:^|_|[a-z])(?:id|Id|ID|sku|code)s?$/;
const DIGITS = /^\W{0,2}-?\d+$/;
/** `rewriteJson` hands over an integer above 2^53 as its digits, behind a mark. */
const isLongNumber = (value: string): boolean => value.startsWith('\ufdd0');
/** A shorter id, such as 42, is also a price or an age. */
const SHORTEST_MENTION = 6;

export function curatorOf(steps: RecordSteps): Curator {
  const { taxonomy, ids, salt } = steps;
  const roles = new Map<string, Map<string, boolean>>();
  const isTranscript = (scenario: string, key: string): boolean =>
    remembered(
      remembered(roles, scenario, () => new Map()),
      key,
      () => fieldsOf({ [key]: 1 }, scenarioOf(taxonomy, scenario))[0]?.field.role === 'transcript',
    );

  return (user, json, scenario) => {
    const changes: Changes = { details: [], mentions: 0, items: 0, transcripts: [] };
    const isOwnIdIn = ids && user.length >= SHORTEST_MENTION && json.includes(user);

    /** The new id, where a field names a user. A small number under `user_level` names no one. */
    function personIn(value: string | number, key: string): string | undefined {
      if (!ids || !PERSON_KEY.test(key)) return undefined;
      const isNumber = DIGITS.test(String(value));
      const id = isNumber ? String(value).replace(/^[^\d-]+/, '') : String(value);
      if (!ids.has(id) || (isNumber && !CODE_KEY.test(key) && !ONLY_PERSON.test(key))) return undefined;
      changes.mentions++;
      return pseudonymOf(salt, 'user', id);
    }

    function leaf(value: string | number, key: string, transcript: string | undefined): Json {
      const person = personIn(value, key);
      if (person) return person;
      const kind = steps.details ? detailUnder(key, value) : undefined;
      if (kind && value !== placeholderOf(kind)) {
        changes.details.push(kind);
        return placeholderOf(kind);
      }
      // A long product id passes a card's check one time in ten.
      if (typeof value === 'number' || (DIGITS.test(value) && (CODE_KEY.test(key) || isLongNumber(value))))
        return value;
      const own = ids && isOwnIdIn ? value.replace(new RegExp(wholeWord(user), 'g'), '<USER>') : value;
      if (own !== value) changes.mentions++;
      const text = curateText(own, transcript !== undefined, steps, changes);
      if (transcript && steps.clean)
        changes.transcripts.push({ field: transcript, before: value.length, after: text.length });
      return text;
    }

    function walk(value: Json | undefined, key: string, isAction: boolean, transcript?: string): Json | undefined {
      if (typeof value === 'string' || typeof value === 'number')
        return isAction && STRUCTURE.has(key) ? value : leaf(value, key, transcript);
      if (typeof value !== 'object' || value === null) return value;
      const parts = value as Record<string, Json | undefined>;
      for (const name of Object.keys(parts))
        parts[name] = walk(parts[name], Array.isArray(value) ? key : name, isAction, transcript);
      return value;
    }

    /** An item that is a link or a detail gets a name of its own, so that items stay apart. */
    function itemOf(item: string): string {
      const found: Found = { details: [] };
      if (DIGITS.test(item) || curateText(item, false, { details: steps.details, clean: false }, found) === item)
        return item;
      changes.items++;
      return pseudonymOf(salt, 'item', item);
    }

    const written = rewriteJson(json, (parsed) => {
      const record = parsed as { item?: string | null; context?: Record<string, Json | undefined> } & Record<
        string,
        Json | undefined
      >;
      const { context = {} } = record;
      const itemKey = scenario === undefined ? undefined : scenarioOf(taxonomy, scenario).item;
      const item = record.item ? (personIn(record.item, itemKey ?? '') ?? itemOf(record.item)) : undefined;
      for (const key of Object.keys(context)) {
        if (key === itemKey && item !== undefined) context[key] = item === record.item ? context[key] : item;
        else
          context[key] = walk(
            context[key],
            key,
            false,
            scenario && isTranscript(scenario, key) ? `${scenario}.${key}` : undefined,
          );
      }
      if (item !== undefined) record.item = item;
      for (const part of ['profile', 'actions', 'extra']) record[part] = walk(record[part], part, part === 'actions');
      return record;
    });
    return { json: written, changes };
  };
}
