// What the crowd's regression is told of a scene. Its constants are round numbers, chosen on train splits.

import { at, sumBy } from '../../base/collections.js';
import type { Event, Scene } from '../../trace/event.js';
import { logistic, logitOf, scaleOf, toScale } from '../../trace/scale.js';
import { isLeaving, leavingIn, openSession } from '../../trace/sessions.js';
import { isAmount, isNumeric, isRate, type Question, type Scenario } from '../../trace/taxonomy.js';
import { SIGNALS } from '../tracking/signals.js';
import type { Terms } from '../tracking/terms.js';
import { type OwnForecast, ownForecast } from './own-forecast.js';
import type { Pattern } from './patterns.js';

/** A question is told of this many of its scenario's, so that a wide table stays quick. */
const MOST_RELATED = 8;
const UNTOLD = [0, 0, 0, 0];
/** How unsure the first weights are. */
const VARIANCE = { constant: 0.3, own: 0.1, related: 0.01, flag: 1 };
/** In events' worth. A rate's is divided by its variance, since a rare action takes more events to tell. */
const DOUBT = { rate: 0.7, amount: 4, newness: 4, item: 1.5, itemFirmly: 20, few: 3 };
/** Before anything is learnt: the trust in the user's own forecast, and in a rate of theirs far above the crowd's. */
const FIRST_TRUST = { moved: 0.8, keen: 0.5 };
/** Of the user's events with the same flags, only the newest are read. */
const MOST_ALIKE = 40;
const LEAST_CHANCE = 1e-5;
const SESSION = { gapMs: 1_800_000, justNowMs: 120_000, mostEvents: 30, fadeSeconds: 600 };
const SHORT_PAUSES_SECONDS = [20, 60, 200];

/** What is expected before anything is learnt, and the values that may move it. Both are in the question's unit. */
export interface Features {
  offset: number;
  values: Float32Array;
  /** How many of the last values tell of the event's flags. */
  flagged?: number;
}

export interface Description {
  /** By question. */
  features: Map<string, Features>;
  /** What the scene may share with other users' scenes: its categories, its other fields and its circumstances. */
  terms: string[];
}

/** How a scene follows from the user's own events. */
interface Setting {
  /** The log of the seconds since the last of them. */
  pause: number | undefined;
  /** From 1 just after it, to 0 long after. */
  freshness: number;
  session: readonly Event[];
  justNow: readonly Event[];
  /** The last time that they met this item. */
  before: Event | undefined;
}

const SLAB_VALUES = 2 ** 12;
let slab = new Float32Array(0);

/** Cut from a larger array, since one with memory of its own costs more than its values, in time and in bytes. */
function joined(...parts: ArrayLike<number>[]): Float32Array {
  const length = sumBy(parts, (part) => part.length);
  if (slab.length < length) slab = new Float32Array(Math.max(SLAB_VALUES, length));
  const values = slab.subarray(0, length);
  slab = slab.subarray(length);
  let place = 0;
  for (const part of parts) for (let index = 0; index < part.length; index++) values[place++] = part[index] as number;
  return values;
}

const unitOf = (question: Question): number => scaleOf(question).unit;

const relatedIn = ({ questions }: Scenario): Question[] => questions.filter(isNumeric).slice(0, MOST_RELATED);

export function firstVariances(scenario: Scenario, { values, flagged = 0 }: Features): number[] {
  const related = relatedIn(scenario).length * UNTOLD.length;
  return [
    VARIANCE.constant,
    ...Array<number>(values.length - 1 - related - flagged).fill(VARIANCE.own),
    ...Array<number>(related).fill(VARIANCE.related),
    ...Array<number>(flagged).fill(VARIANCE.flag),
  ];
}

function settingOf({ time, item }: Scene, past: readonly Event[]): Setting {
  const last = past.at(-1);
  const pause = last && Math.log1p(Math.max(0, time - last.time) / 1000);
  const session: Event[] = [];
  for (const event of past.slice(-SESSION.mostEvents).reverse()) {
    if ((session.at(-1)?.time ?? time) - event.time > SESSION.gapMs) break;
    session.push(event);
  }
  return {
    pause,
    freshness: pause === undefined ? 0 : logistic(Math.log(SESSION.fadeSeconds) - pause),
    session,
    justNow: session.filter((event) => time - event.time < SESSION.justNowMs),
    before: item === undefined ? undefined : past.findLast((event) => event.item === item),
  };
}

/** The crowd's level, and the user's once it is drawn toward that by as much as their few events ask. */
function levelsOf({ question, rate: { lifetime, crowd }, level }: OwnForecast): { usual: number; firm: number } {
  const { count } = lifetime;
  if (isAmount(question)) {
    const usual = crowd ? toScale(question, crowd.mean) : level;
    return { usual, firm: (count * level + DOUBT.amount * usual) / (count + DOUBT.amount) };
  }
  const usual = ((crowd ? crowd.count * crowd.mean : 0) + 0.5) / ((crowd?.count ?? 0) + 1);
  // A small crowd's rate is worth no more than its events.
  const doubt = Math.min(DOUBT.rate / (usual * (1 - usual)), (crowd?.count ?? 0) + 1);
  const firm = (count * lifetime.mean + doubt * usual) / (count + doubt);
  return { usual: logitOf(usual, LEAST_CHANCE), firm: logitOf(firm, LEAST_CHANCE) };
}

/** How far other users' record on the item lies from their usual one. */
function itemLead({ question, rate: { item, crowd } }: OwnForecast, doubt: number): number {
  if (!item || !crowd) return 0;
  const share = item.count / (item.count + doubt);
  if (isAmount(question)) return share * (toScale(question, item.mean) - toScale(question, item.usual));
  const usual = Math.min(0.99, Math.max(0.01, crowd.mean));
  return logitOf(usual + share * (item.mean - usual)) - logitOf(usual);
}

/** How far some of the user's events lie from a level. */
function leadOf(question: Question, events: readonly Event[], level: number): number {
  const scale = scaleOf(question);
  let count = 0;
  let sum = 0;
  for (const { outcomes } of events) {
    const outcome = outcomes[scale.key];
    if (outcome === undefined) continue;
    count += 1;
    sum += scale.to(outcome);
  }
  if (scale.isAmount) return (sum - count * level) / (count + DOUBT.few);
  const chance = logistic(level);
  return (sum - count * chance) / (count * chance * (1 - chance) + 1);
}

/** A question's own values, and those that it tells the others. */
function valuesOf(forecast: OwnForecast, { freshness, session, justNow, before }: Setting) {
  const { question, value, level, signals, rate } = forecast;
  const unit = unitOf(question);
  const { usual, firm } = levelsOf(forecast);
  const start = isAmount(question) ? level : firm + FIRST_TRUST.keen * Math.max(0, level - firm);
  const lead = (events: readonly Event[]): number => leadOf(question, events, isAmount(question) ? level : firm) / unit;
  const person = (firm - usual) / unit;
  const moved = (value - level) / unit;
  const lately = (at(signals, SIGNALS.indexOf('recent')) + at(signals, SIGNALS.indexOf('latest'))) / unit;
  const item = itemLead(forecast, DOUBT.item) / unit;
  const newness = DOUBT.newness / (DOUBT.newness + rate.lifetime.count);
  const own = signals.map((signal) => signal / unit);
  own.push(person, (level - firm) / unit, (person * Math.abs(person)) / 2, newness, person * newness, person ** 2 / 2);
  own.push(moved, moved * newness, moved * freshness, lately * freshness, lead(session), lead(justNow));
  own.push(item, itemLead(forecast, DOUBT.itemFirmly) / unit, (item * Math.abs(item)) / 2, item * person);
  own.push(before ? 4 * lead([before]) : 0);
  return {
    key: question.key,
    offset: start / unit + FIRST_TRUST.moved * moved,
    own,
    told: [person, lately, item, moved],
  };
}

/**
 * Leaving, as it looked before this session. Every step of it so far is a no, which would read as a habit of staying,
 * and keep a simulated user there for ever.
 */
function beforeSession(forecast: OwnForecast, open: readonly Event[]): OwnForecast {
  const { question, rate } = forecast;
  const count = Math.max(0, rate.lifetime.count - open.filter(({ outcomes }) => question.key in outcomes).length);
  const mean = count > 0 ? Math.min(1, (rate.lifetime.count * rate.lifetime.mean) / count) : 0;
  const { crowd, item } = rate;
  return ownForecast(question, { kind: 'rate', question: question.key, lifetime: { count, mean }, crowd, item });
}

/** Where the log marks sessions: how deep the user is in this one, and how each question has gone in it. */
function visitOf(scenario: Scenario, forecasts: readonly OwnForecast[], open: readonly Event[]) {
  const leads = relatedIn(scenario).map((question) => {
    const forecast = forecasts.find((each) => each.question.key === question.key);
    return forecast && !isLeaving(question) ? leadOf(question, open, levelsOf(forecast).firm) / unitOf(question) : 0;
  });
  return {
    values: [2 * Number(open.length === 0), 2 * Number(open.length === 1), Math.log2(1 + open.length), ...leads],
    terms: [`step ${Math.round(2 * Math.log2(1 + open.length))}`],
  };
}

/** `past` is the user's own events, as far as they are known. */
export function describe(
  scene: Scene,
  scenario: Scenario,
  { categories, sizes }: Terms,
  forecasts: readonly OwnForecast[],
  past: readonly Event[],
): Description {
  const setting = settingOf(scene, past);
  const { pause, freshness } = setting;
  const fame = Math.log1p(Math.max(0, ...forecasts.map(({ rate }) => rate.item?.count ?? 0)));
  const open = leavingIn(scenario) && openSession(past);
  const parts = forecasts.map((forecast) =>
    open && isLeaving(forecast.question)
      ? valuesOf(beforeSession(forecast, open), { ...setting, session: [], justNow: [], before: undefined })
      : valuesOf(forecast, setting),
  );
  const shared = [fame, fame > 0 ? 2 : 0, (pause ?? 0) / 4, freshness];
  for (const seconds of SHORT_PAUSES_SECONDS)
    shared.push(pause === undefined ? 0 : 2 * logistic(2 * (Math.log(seconds) - pause)));
  const visit = open ? visitOf(scenario, forecasts, open) : { values: [], terms: [] };
  shared.push(...visit.values);
  for (const { key } of relatedIn(scenario)) shared.push(...(parts.find((part) => part.key === key)?.told ?? UNTOLD));
  return {
    features: new Map(parts.map(({ key, offset, own }) => [key, { offset, values: joined([1], own, shared) }])),
    terms: [
      ...new Set(categories.map((category) => `is ${category}`)),
      ...sizes.flatMap((size) => [`has ${size}`, `${fame > 0 ? 'known' : 'new'} with ${size}`]),
      ...visit.terms,
      `fame ${Math.round(fame)}`,
      `after ${pause === undefined ? 'nothing' : Math.round(pause)}`,
    ],
  };
}

/**
 * An amount's features once the event's flags are known. `alike` is the user's own events with the same flags: a harsh
 * rater differs from others in their noes, and a generous one in their yeses.
 */
export function givenFlags(
  question: Question,
  scenario: Scenario,
  { offset, values }: Features,
  pattern: Pattern,
  alike: readonly Event[] = [],
): Features {
  const unit = unitOf(question);
  const newest = alike.slice(-MOST_ALIKE).filter(({ outcomes }) => outcomes[question.key] !== undefined);
  const trust = newest.length / (newest.length + DOUBT.few);
  const added = [trust, leadOf(question, newest, offset * unit) / unit];
  for (const flag of scenario.questions.filter(isRate).keys())
    added.push(Number(pattern.includes(flag)), pattern.includes(flag) ? trust : 0);
  return { offset, values: joined(values, added), flagged: added.length };
}
