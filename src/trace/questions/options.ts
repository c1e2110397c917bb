// What a choice is among, and how its answers are written.
import { isObject, type Json, type JsonObject } from '../../base/json.js';
import type { Event } from '../event.js';

/** An option's id, or its fields with the id among them. */
export type Option = string | (JsonObject & { id: string });

/** Where a choice's options come from: a fixed set, or a field of each scene. */
export interface Offer {
  options?: readonly string[] | undefined;
  slate?: string | undefined;
}

/** Whether users may take more than one option, and whether they may take none. */
export interface Count {
  several: boolean;
  none: boolean;
}

export const idOf = (option: Option): string => (typeof option === 'string' ? option : option.id);

export const fieldIn = (option: Option, key: string): Json | undefined =>
  typeof option === 'string' || !Object.hasOwn(option, key) ? undefined : option[key];

/** The slate that holds what was taken, in an event that offered nothing else. No scene has it. */
export const takenField = (slate: string): string => `${slate}_taken`;

const isOption = (value: Json): value is Option =>
  typeof value === 'string' || (isObject(value) && typeof value.id === 'string');

function optionFrom(value: Json): Option {
  return isObject(value) ? { ...value, id: String(value.id) } : String(value);
}

function optionsIn(value: Json | undefined): readonly Option[] {
  if (!Array.isArray(value)) return [];
  return value.every(isOption) ? value : value.map(optionFrom);
}

/** In the order that they are shown. */
export function optionsOf({ options, slate }: Offer, { context }: Pick<Event, 'context'>): readonly Option[] {
  return options ?? optionsIn(slate === undefined ? undefined : context[slate]);
}

export const idsOf = (offer: Offer, shown: Pick<Event, 'context'>): string[] => optionsOf(offer, shown).map(idOf);

/** The options that an answer names, with their fields where the event has them. */
export function optionsNamed(offer: Offer, shown: Pick<Event, 'context'>, answer: string): Option[] {
  const lone = offer.slate === undefined ? [] : optionsIn(shown.context[takenField(offer.slate)]);
  const known = lone.length > 0 ? lone : optionsOf(offer, shown);
  return picksIn(answer).map((id) => known.find((option) => idOf(option) === id) ?? id);
}

/** An answer is one value in any table: a lone id, or else a JSON list of ids. */
export function answerOf(ids: readonly string[]): string {
  const [first = '', ...others] = new Set(ids);
  return others.length === 0 && /^[^[]/.test(first) ? first : JSON.stringify([...new Set(ids)].sort());
}

export function picksIn(answer: string): string[] {
  if (!answer.startsWith('[')) return answer ? [answer] : [];
  try {
    return (JSON.parse(answer) as Json[]).map(String);
  } catch {
    return [answer];
  }
}

/** The places of an answer's picks among some ids. Undefined if it names another. */
export function placesOf(answer: string, ids: readonly string[]): number[] | undefined {
  const places = picksIn(answer).map((id) => ids.indexOf(id));
  return places.includes(-1) ? undefined : places;
}
