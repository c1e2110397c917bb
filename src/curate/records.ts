import { remembered } from '../base/collections.js';
import { isObject, type Json } from '../base/json.js';
import { rewriteJson } from '../store/exact-json.js';
import { fieldsOf } from '../trace/content.js';
import { ownChoices } from '../trace/questions/choice.js';
import { takenField } from '../trace/questions/options.js';
import { scenarioOf, type Taxonomy } from '../trace/taxonomy.js';
import { detailUnder, findDetails, isDetailKey } from './details/find.js';
import { type DetailKind, placeholderOf } from './details/spans.js';
import { CODE_KEY, DIGITS, mentionsOf } from './mentions.js';
import { pseudonymOf } from './pseudonyms.js';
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
type Curator = (user: string, json: string, scenario?: string) => { json: string; changes: Changes };

type Parts = Record<string, Json | undefined>;

/** Where in a record a value stands. */
interface Place {
  part: 'context' | 'actions' | 'profile' | 'extra';
  /** The field of OCR or ASR text that it is in. */
  transcript?: string | undefined;
  /** The nearest key above it that marks a detail, as `address` does for `address.line1`. */
  under?: string;
}

/** Rules read these, so they must stay as they are. Any other role may be a speaker's name. */
const PLAIN_ROLE = /^\s*(?:user|assistant|agent|system)\s*$/i;
/** `rewriteJson` hands over an integer above 2^53 as its digits, behind a mark. */
const isLongNumber = (value: string): boolean => value.startsWith('\ufdd0');
const KEYS_KEPT = 10_000;

export function curatorOf(steps: RecordSteps): Curator {
  const { taxonomy, ids, salt } = steps;
  const mentions = ids && mentionsOf(ids, salt);
  const rulesAlone = { details: steps.details, clean: false };
  const plainKeys = new Set<string>();
  const roles = new Map<string, Map<string, boolean>>();
  const isTranscript = (scenario: string, key: string): boolean =>
    remembered(
      remembered(roles, scenario, () => new Map()),
      key,
      () => fieldsOf({ [key]: 1 }, scenarioOf(taxonomy, scenario))[0]?.field.role === 'transcript',
    );

  let user = '';
  let isEvent = false;
  let changes: Changes;

  function personIn(value: string | number, key: string): string | undefined {
    const person = mentions?.inField(user, key, value);
    if (person) changes.mentions++;
    return person;
  }

  function detailIn(value: string | number, key: string, { part, under }: Place): DetailKind | undefined {
    if (!steps.details) return undefined;
    // On a user's own record a bare `name` is theirs. On an event it is a thing's.
    const own = !isEvent && /^name$/i.test(key) ? 'full_name' : key;
    const named = detailUnder(own, value) ?? (under === undefined ? undefined : detailUnder(under, value));
    // No simulator reads a hidden field, so a number there goes if it has a detail's shape.
    const isNumber = typeof value === 'number' || isLongNumber(value);
    return (
      named ?? (isNumber && part === 'extra' && !CODE_KEY.test(key) ? findDetails(`${value}`)[0]?.kind : undefined)
    );
  }

  function textOf(value: string, transcript?: string): string {
    const own = mentions?.inText(user, value) ?? value;
    if (own !== value) changes.mentions++;
    const text = curateText(own, transcript !== undefined, steps, changes);
    if (transcript && steps.clean)
      changes.transcripts.push({ field: transcript, before: value.length, after: text.length });
    return text;
  }

  function leaf(value: string | number, key: string, place: Place): Json {
    // An action's number is an outcome, such as `follow: 1`, unless its key says that it is an id.
    const isOutcome = place.part === 'actions' && DIGITS.test(String(value)) && !CODE_KEY.test(key);
    const person = isOutcome ? undefined : personIn(value, key);
    if (person) return person;
    const kind = detailIn(value, key, place);
    if (kind) {
      changes.details.push(kind);
      return placeholderOf(kind);
    }
    // A long product id passes a card's check one time in ten.
    if (typeof value === 'number' || (DIGITS.test(value) && (CODE_KEY.test(key) || isLongNumber(value)))) return value;
    return textOf(value, place.transcript);
  }

  /** A key can be data too, as in a map of contacts. One that is a detail gets a name of its own, so that keys stay apart. */
  function keyOf(name: string, parent: string): string {
    const person = personIn(name, parent);
    if (person || plainKeys.has(name)) return person ?? name;
    const before = changes.details.length;
    curateText(name, false, rulesAlone, changes);
    if (changes.details.length > before) return pseudonymOf(salt, 'item', name);
    if (plainKeys.size < KEYS_KEPT) plainKeys.add(name);
    return name;
  }

  function walk(value: Json | undefined, key: string, place: Place): Json | undefined {
    if (typeof value === 'string' || typeof value === 'number') return leaf(value, key, place);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => walk(each, key, place) ?? null);
    const parts = value as Parts;
    const inner = isDetailKey(key) ? { ...place, under: key } : place;
    for (const name of Object.keys(parts)) {
      const given = parts[name];
      const isStructure =
        place.part === 'actions' &&
        (name === 'type' ? key === 'actions' : name === 'role' && PLAIN_ROLE.test(String(given)));
      if (isStructure) continue;
      const renamed = keyOf(name, key);
      if (renamed !== name) delete parts[name];
      parts[renamed] = walk(given, name, inner);
    }
    return value;
  }

  /** An item that holds a detail or a user's id gets a name of its own, so that items stay apart. */
  function itemOf(item: string, key: string): string {
    const person = personIn(item, key);
    if (person) return person;
    const isCode = DIGITS.test(item) && (key === '' || CODE_KEY.test(key) || /item|product/i.test(key));
    const found: Found = { details: [] };
    const holdsDetail =
      (steps.details && detailUnder(key, item)) ||
      (!isCode && curateText(mentions?.inText(user, item) ?? item, false, steps, found) !== item);
    if (found.harm) changes.harm = found.harm;
    if (!holdsDetail) return item;
    changes.items++;
    return pseudonymOf(salt, 'item', item);
  }

  /**
   * An option's id is an item, in a slate and in the action that names it, or the two would no longer match. This
   * takes the ids out, so that no other rule meets them, and gives the steps that put them back, curated.
   */
  function withoutOptionIds({ context, actions }: Parts, scenario: string): (() => void)[] {
    const idOf = (id: Json): Json => (typeof id === 'string' ? itemOf(id, '') : Array.isArray(id) ? id.map(idOf) : id);
    const takeOut = (holder: unknown, key: string): (() => void)[] => {
      const given = isObject(holder) ? holder[key] : undefined;
      if (given === undefined) return [];
      (holder as Parts)[key] = null;
      return [() => Object.assign(holder as Parts, { [key]: idOf(given) })];
    };
    return ownChoices(scenarioOf(taxonomy, scenario)).flatMap(({ slate, truth }) => {
      if (slate === undefined || 'flags' in truth) return [];
      const offered = [slate, takenField(slate)].flatMap((key) => {
        const options = isObject(context) ? context[key] : undefined;
        const hasFields = Array.isArray(options) && options.some(isObject);
        return hasFields ? options.flatMap((option) => takeOut(option, 'id')) : takeOut(context, key);
      });
      const taken = Array.isArray(actions)
        ? actions.filter((each) => isObject(each) && each.type === truth.action)
        : [];
      return [...offered, ...taken.flatMap((action) => takeOut(action, truth.field))];
    });
  }

  function rewrite(record: Parts & { item?: string | null; context?: Parts }, scenario: string | undefined): Parts {
    const { context = {} } = record;
    const itemKey = scenario === undefined ? undefined : scenarioOf(taxonomy, scenario).item;
    const item = record.item ? itemOf(record.item, itemKey ?? '') : undefined;
    const putBack = scenario === undefined ? [] : withoutOptionIds(record, scenario);
    for (const key of Object.keys(context)) {
      const transcript = scenario && isTranscript(scenario, key) ? `${scenario}.${key}` : undefined;
      if (key === itemKey && item !== undefined) context[key] = item === record.item ? context[key] : item;
      else context[key] = walk(context[key], key, { part: 'context', transcript });
    }
    if (item !== undefined) record.item = item;
    for (const part of ['profile', 'actions', 'extra'] as const) record[part] = walk(record[part], part, { part });
    for (const step of putBack) step();
    return record;
  }

  return (owner, json, scenario) => {
    [user, isEvent] = [owner, scenario !== undefined];
    changes = { details: [], mentions: 0, items: 0, transcripts: [] };
    return { json: rewriteJson(json, (parsed) => rewrite(parsed as Parts, scenario)), changes };
  };
}
