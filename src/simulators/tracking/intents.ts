import { shorten } from '../../base/strings.js';
import { keywordsOf } from '../../base/words.js';
import { contentOf, writtenIn } from '../../trace/content.js';
import { type Event, PRECISION_MS } from '../../trace/event.js';
import type { Question, Scenario } from '../../trace/taxonomy.js';
import type { Figure } from '../figures.js';

const LAPSE_MS = 14 * PRECISION_MS.day;
const MOST_OPEN = 12;
const LONGEST_TEXT = 80;
/** A conversion closes an intent when it has this share of the intent's words. */
const SAME_THING = 0.5;

interface Intent {
  question: string;
  text: string;
  words: readonly string[];
  item: string | undefined;
  time: number;
}

/** Searches and carts that no purchase has followed, in any scenario, newest first. A list is never changed. */
export type Intents = readonly Intent[];

function overlap(intent: Intent, item: string | undefined, words: readonly string[]): number {
  if (item !== undefined && item === intent.item) return 1;
  let shared = 0;
  for (const word of intent.words) if (words.includes(word)) shared += 1;
  return shared / (intent.words.length || 1);
}

const isLive = (intent: Intent, time: number): boolean => time - intent.time <= LAPSE_MS;

/** The questions of a scenario that open an intent, and then those that close one. */
export const funnelOf = ({ questions }: Scenario): Question[] =>
  ['intent', 'conversion'].flatMap((stage) => questions.filter(({ funnel }) => funnel === stage));

/** The intents that are open after an event. `funnel` is its scenario's. */
export function intentsAfter(
  before: Intents,
  event: Event,
  { scenario, funnel }: { scenario: Scenario; funnel: readonly Question[] },
  words: readonly string[],
): Intents {
  const { item, time } = event;
  let open = before;
  for (const question of funnel) {
    const written = writtenIn(event, question);
    if (written === undefined && event.outcomes[question.key] !== 1) continue;
    if (question.funnel === 'conversion') {
      open = open.filter((intent) => overlap(intent, item, words) < SAME_THING);
      continue;
    }
    const text = shorten(written ?? (contentOf(event, scenario, ['title']).trim() || item || ''), LONGEST_TEXT);
    if (!text) continue;
    const others = open.filter((intent) => intent.text !== text);
    open = [{ question: question.key, text, words: keywordsOf(text), item, time }, ...others].slice(0, MOST_OPEN);
  }
  return open;
}

/** The largest share of an open intent's words that a scene has. */
export function intentMatch(
  open: Intents,
  { item, time }: Pick<Event, 'item' | 'time'>,
  words: readonly string[],
): number {
  let best = 0;
  for (const intent of open) if (isLive(intent, time)) best = Math.max(best, overlap(intent, item, words));
  return best;
}

export const intentFigures = (open: Intents, time: number): Figure[] =>
  open
    .filter((intent) => isLive(intent, time))
    .map((intent) => ({
      kind: 'intent',
      question: intent.question,
      text: intent.text,
      daysAgo: Math.round((time - intent.time) / PRECISION_MS.day),
    }));
