import { pick, type Random } from '../../../src/base/random.js';
import { CALENDAR_GOALS } from './calendar-goals.js';
import { CHAT_GOALS } from './chat-goals.js';
import { CHAT_LINKS } from './chat-links.js';
import { FACT_LINKS } from './fact-links.js';
import { NOTE_GOALS, SOCIAL_GOALS } from './item-goals.js';
import { ITEM_LINKS } from './item-links.js';
import { MAIL_GOALS } from './mail-goals.js';
import { PEOPLE_LINKS } from './people-links.js';
import { type Goal, goal, type Link, type Port } from './steps.js';

/** The dependency graph: one step leads to another where it gives what the other needs. */
const LINKS: readonly Link[] = [...PEOPLE_LINKS, ...CHAT_LINKS, ...ITEM_LINKS, ...FACT_LINKS];

export const WRITE_GOALS: readonly Goal[] = [
  ...CHAT_GOALS,
  ...CALENDAR_GOALS,
  ...MAIL_GOALS,
  ...NOTE_GOALS,
  ...SOCIAL_GOALS,
];

export const QUESTION: Goal = goal({ name: 'ask', needs: ['fact'] }, (_, { item, phrase }) => ({
  sentence: `Tell me ${phrase}.`,
  asks: item,
}));

const MAX_LINKS = 6;

/** A path through the graph that ends at a port, found by walking back from it. Undefined at a dead end. */
export function samplePath(port: Port, random: Random, after: readonly Link[] = []): Link[] | undefined {
  // Only people recur on a path: "the latest email from the sender of the latest email" is nothing that anyone says.
  const recurs = port !== 'person' && port !== 'name' && after.some((link) => link.gives === port);
  const choices = recurs ? [] : LINKS.filter((link) => link.gives === port && !after.includes(link));
  if (choices.length === 0 || after.length >= MAX_LINKS) return undefined;
  const link = pick(choices, random);
  return link.needs ? samplePath(link.needs, random, [link, ...after]) : [link, ...after];
}

/** The ways from a person to each other form of the same person, for errands that share one. */
export const FROM_PERSON: Partial<Record<Port, readonly Link[]>> = {
  person: [],
  address: linksNamed('address'),
  account: linksNamed('full-name', 'account-by-name'),
};

function linksNamed(...names: readonly string[]): Link[] {
  return names.flatMap((name) => LINKS.filter((link) => link.name === name));
}
