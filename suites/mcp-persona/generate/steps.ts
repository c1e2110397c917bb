import type { JsonObject } from '../../../src/base/json.js';
import type { Random } from '../../../src/base/random.js';
import type { CalendarEvent } from '../apps/calendar.js';
import type { Channel, Message } from '../apps/chat.js';
import type { Contact } from '../apps/contacts.js';
import type { Email } from '../apps/mail.js';
import type { Note } from '../apps/notes.js';
import type { Account, Post } from '../apps/social.js';
import type { Match } from '../tasks/task.js';
import type { Cast } from '../world/cast.js';
import type { Kind, Tree } from '../world/tree.js';

/** A value that a person may ask for, such as a phone number, beside the others of its kind. */
interface Fact {
  /** Of the item that holds it. */
  id: string;
  name?: string;
  value: string;
  rivals: readonly string[];
}

/** What passes from one tool's output to another's input. These are the edges of the dependency graph. */
export interface Ports {
  me: Contact;
  name: Contact;
  phone: Contact;
  address: Contact;
  person: Contact;
  calendar: { id: string };
  eventTitle: CalendarEvent;
  event: CalendarEvent;
  channelName: Channel;
  channel: Channel;
  message: Message;
  ownMessage: Message;
  email: Email;
  draft: Email;
  folder: { id: string };
  note: Note;
  account: Account;
  post: Post;
  ownPost: Post;
  fact: Fact;
}
export type Port = keyof Ports;

export interface Scene {
  tree: Tree;
  cast: Cast;
  random: Random;
}

/** An item, and how a person would refer to it. */
export interface Mention<T> {
  item: T;
  phrase: string;
}

export interface Found<T> extends Mention<T> {
  /** The arguments of the call that finds it. */
  input?: JsonObject;
}

/** One way to come by a value. Without a tool, the person says it outright. */
export interface Link {
  name: string;
  tool?: string;
  needs?: Port;
  gives: Port;
  /** Undefined where its phrase would fit no item, or more than one. */
  fill(scene: Scene, from?: Mention<Ports[Port]>): Found<Ports[Port]> | undefined;
}

export function link<Gives extends Port, Needs extends Port = never>(
  head: { name: string; tool?: string; needs?: Needs; gives: Gives },
  fill: (scene: Scene, from: Mention<Ports[Needs]>) => Found<Ports[Gives]> | undefined,
): Link {
  return { ...head, fill: fill as Link['fill'] };
}

export interface Write {
  input: JsonObject;
  op: 'create' | 'update' | 'delete';
  kind: Kind;
  item?: string;
  fields?: Record<string, Match>;
}

export interface Errand {
  sentence: string;
  /** One or the other. */
  write?: Write;
  asks?: Fact;
}

/** What a chain is for: a write, or with no tool a question. */
export interface Goal {
  name: string;
  tool?: string;
  needs: readonly Port[];
  /** Undefined where the errand would make no sense, such as inviting someone who is already invited. */
  fill(scene: Scene, ...inputs: Mention<Ports[Port]>[]): Errand | undefined;
}

export function goal<const Needs extends readonly Port[]>(
  head: { name: string; tool?: string; needs: Needs },
  fill: (scene: Scene, ...inputs: { [I in keyof Needs]: Mention<Ports[Needs[I]]> }) => Errand | undefined,
): Goal {
  return { ...head, fill: fill as Goal['fill'] };
}

export function onlyOne<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** A new item whose fields equal these, and whose text fields hold those. */
export function creates(kind: Kind, is: JsonObject, has: Record<string, string[]> = {}): Omit<Write, 'input'> {
  const fields: Record<string, Match> = {};
  for (const [field, value] of Object.entries(is)) fields[field] = { is: value ?? null };
  for (const [field, values] of Object.entries(has)) fields[field] = { has: values };
  return { op: 'create', kind, fields };
}

export function updates(
  kind: Kind,
  { id }: { id: string },
  is: JsonObject,
  has?: Record<string, string[]>,
): Omit<Write, 'input'> {
  return { ...creates(kind, is, has), op: 'update', item: id };
}

export function removes(kind: Kind, { id }: { id: string }): Omit<Write, 'input'> {
  return { op: 'delete', kind, item: id };
}
