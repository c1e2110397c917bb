import { remembered } from '../../base/collections.js';
import type { Event, Scene } from '../../trace/event.js';
import { scaleOf } from '../../trace/scale.js';
import { isNumeric, isRate, type Question } from '../../trace/taxonomy.js';
import type { Figure, Guide, Rate, Topic } from '../figures.js';
import { FIRST_WEIGHTS, type Predictors, signalsOf, weighed } from '../tracking/signals.js';
import { type Terms, termsOf } from '../tracking/terms.js';
import { createTracker, type Evidence, type Tracker } from '../tracking/tracker.js';
import type { Situation, Tools } from '../types.js';

/** Fewer recalled events than this are all used. */
const SHORT_RECALL = 256;

/** What one user's own regression expects on one question. */
export interface OwnForecast extends Predictors {
  question: Question;
  rate: Rate;
  /** A logit, or an amount on its scale. */
  value: number;
  /** The chance from which a yes had the best F1. */
  threshold: number | undefined;
}

export function ownForecast(question: Question, rate: Rate, guide?: Guide, topic?: Topic): OwnForecast {
  const { level, signals } = signalsOf(scaleOf(question), rate, topic);
  const value = weighed({ level, signals }, guide?.weights ?? FIRST_WEIGHTS);
  return { question, rate, level, signals, value, threshold: guide?.threshold };
}

/**
 * Leaves out up to an eighth of a long recall's oldest events, so that it starts at a round index. A sliding window
 * then keeps its start for many targets, and their events are counted once.
 */
function steadied(events: readonly Event[]): readonly Event[] {
  if (events.length < SHORT_RECALL) return events;
  const stride = 2 ** Math.floor(Math.log2(events.length / 8));
  const start = events.findIndex(({ index }, place) => place > stride || index % stride === 0);
  return start > 0 && start <= stride ? events.slice(start) : events;
}

export function figureFor<Kind extends Figure['kind']>(
  figures: readonly Figure[] = [],
  kind: Kind,
  key?: string,
): Extract<Figure, { kind: Kind }> | undefined {
  const isIt = (figure: Figure): figure is Extract<Figure, { kind: Kind }> =>
    figure.kind === kind && (!('question' in figure) || figure.question === key);
  return figures.find(isIt);
}

interface OwnForecaster {
  /** For the target's yes-or-no and number questions. One user's calls must not overlap. */
  forecast(situation: Situation): Promise<OwnForecast[]>;
  leave(user: string): void;
}

/**
 * Forecasts from the figures of a ledger. Where the recall has none, it counts them from the recalled events, so a
 * memory and a budget change its score as they would a language model's.
 */
export function createOwnForecaster({ taxonomy, shownFields }: Pick<Tools, 'taxonomy' | 'shownFields'>): OwnForecaster {
  const knownTerms = new WeakMap<Event | Scene, Terms>();
  const termsFor: typeof termsOf = (shown, scenario) =>
    knownTerms.get(shown) ??
    remembered(knownTerms, shown, () => termsOf(shown, scenario, 'actions' in shown ? shownFields(shown) : undefined));
  /** By user: the last recall's count, to go on from where the next one only adds to it. */
  const counts = new Map<string, { events: readonly Event[]; tracker: Tracker }>();

  async function count({ person, target, recall, crowd }: Situation): Promise<Evidence> {
    const events = steadied(recall.events);
    const last = counts.get(person.id);
    const tracker = last?.events.every((event, place) => event === events[place])
      ? last.tracker
      : createTracker(taxonomy, termsFor);
    await tracker.catchUp(events, crowd);
    const evidence = await tracker.evidence(target, crowd);
    counts.set(person.id, { events, tracker });
    return evidence;
  }

  async function forecast(situation: Situation): Promise<OwnForecast[]> {
    const { target, recall } = situation;
    const forecasts: OwnForecast[] = [];
    let counted: Evidence | undefined;
    for (const question of target.questions.filter(isNumeric)) {
      const { key } = question;
      const given = figureFor(recall.figures, 'rate', key);
      if (!given?.latest) counted ??= await count(situation);
      const figures = given?.latest || !counted ? recall.figures : [...counted.rates, ...counted.guides, counted.topic];
      const rate = figureFor(figures, 'rate', key);
      if (!rate) continue;
      // A summary's rate rests on more events than the recall holds. Its amounts are means, which are not typical.
      const lifetime = isRate(question) && given ? given.lifetime : rate.lifetime;
      const [guide, topic] = [figureFor(figures, 'guide', key), figureFor(figures, 'topic')];
      forecasts.push(ownForecast(question, { ...rate, lifetime }, guide, topic));
    }
    return forecasts;
  }

  return { forecast, leave: (user) => void counts.delete(user) };
}
