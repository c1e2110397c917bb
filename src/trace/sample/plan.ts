import { between, pick } from '../../base/random.js';
import { PRECISION_MS } from '../event.js';
import { around, normal, weighted } from './draws.js';
import type { Feed, Material, Subject, Topic } from './material.js';
import { type Actor, chooseSubject } from './person.js';

/** What will be shown and when, before anything is done with it. */
export interface Slot {
  /** Milliseconds since the first day began. */
  time: number;
  scenario: Feed | 'service';
  topic: Topic;
  subject: Subject;
  /** Set on the steps toward a purchase. */
  errand?: { brand: string; step: 'look' | 'cart' | 'buy' };
}

const HOUR = 3_600_000;
/** A search is the user's own choice; an ad is barely aimed. */
const FOCUS: Readonly<Record<Feed, number>> = { video: 0.7, live: 0.9, ads: 0.35, shop: 0.8, search: 1.8 };
const SECONDS_APART: Readonly<Record<Feed, number>> = { video: 50, live: 240, ads: 30, shop: 45, search: 40 };

export function dayOf(slot: Pick<Slot, 'time'>): number {
  return Math.floor(slot.time / PRECISION_MS.day);
}

function visitTime({ hours, random }: Actor, day: number): number {
  const hour = (pick(hours, random) + 0.5 + 0.7 * normal(random) + 24) % 24;
  return day * PRECISION_MS.day + hour * HOUR;
}

/** Something catches their eye, they look into it for days, and often they buy. Some purchases end in a complaint. */
function errand(actor: Actor, { topics, phrases, settings }: Material): Slot[] {
  const { random } = actor;
  const start = between(0, settings.days - 3, random);
  const span = Math.min(around(5, 0.6, random), 20);
  const about = chooseSubject(actor, topics, start, 1.4);
  const brand = pick(phrases.brands, random);
  const step = (scenario: Slot['scenario'], day: number, kind: 'look' | 'cart' | 'buy' = 'look'): Slot => ({
    ...about,
    scenario,
    time: visitTime(actor, start + day),
    errand: { brand, step: kind },
  });
  const during = (): number => between(0, span - 1, random);
  const slots = [step(random() < 0.75 ? 'video' : 'live', 0), step('search', Math.min(1, span - 1))];
  for (let looks = between(0, 3, random); looks > 0; looks--) {
    slots.push(step(pick(['video', 'video', 'live', 'ads', 'search', 'shop'] as const, random), during()));
  }
  if (random() < 0.75) slots.push(step('shop', between(Math.floor(span / 2), span - 1, random), 'cart'));
  if (random() < 0.72) {
    slots.push(step('shop', span, 'buy'));
    if (random() < 0.6) slots.push(step('service', span + between(3, 8, random)));
  }
  return slots;
}

/** One sitting: a run of events, which mostly stays in a scenario. */
function visit(actor: Actor, { topics, settings }: Material, day: number): Slot[] {
  const { random } = actor;
  const feeds = Object.keys(settings.scenarioShares) as Feed[];
  const share = (feed: Feed): number => settings.scenarioShares[feed] * (feed === actor.haunt ? 2.5 : 1);
  let time = visitTime(actor, day);
  let scenario = weighted(feeds, share, random);
  return Array.from({ length: around(2 + actor.events / 700, 0.6, random) }, () => {
    if (random() < 0.5) scenario = weighted(feeds, share, random);
    const slot = { time, scenario, ...chooseSubject(actor, topics, day, FOCUS[scenario]) };
    time += 1000 * around(SECONDS_APART[scenario] * actor.patience, 0.6, random);
    return slot;
  });
}

/** Exactly `actor.events` slots, in time order. */
export function planOf(actor: Actor, material: Material): Slot[] {
  const { days } = material.settings;
  const inRange = (slot: Slot): boolean => dayOf(slot) < days;
  const errands = Math.ceil(Math.min(actor.events / 25, 2 + 0.3 * actor.spending * Math.sqrt(actor.events)));
  const slots = Array.from({ length: errands }, () => errand(actor, material).filter(inRange)).flat();
  const busyness = Array.from({ length: days }, (_, day) => ({ day, weight: Math.exp(0.5 * normal(actor.random)) }));
  // Real exports begin with a few strays from before their first day.
  if (actor.events >= 1000) slots.push(...visit(actor, material, -2).slice(0, 3));
  while (slots.length < actor.events) {
    const { day } = weighted(busyness, ({ weight }) => weight, actor.random);
    slots.push(...visit(actor, material, day).filter(inRange));
  }
  return slots.slice(0, actor.events).sort((a, b) => a.time - b.time);
}
