import { quantileSorted } from 'simple-statistics';
import { remembered, sumBy } from '../../src/base/collections.js';
import { shorten } from '../../src/base/strings.js';
import type { Figure } from '../../src/simulators/figures.js';
import { quarterOfDay } from '../../src/simulators/tracking/tracker.js';
import { writtenIn } from '../../src/trace/content.js';
import type { Event } from '../../src/trace/event.js';
import { isAmount, type Question, type Taxonomy } from '../../src/trace/taxonomy.js';

const MOST_AMOUNTS = 500;
const FEWEST_AMOUNTS = 4;
const MOST_MESSAGES = 4;
const LONGEST_MESSAGE = 160;

/** A user's hours, their usual amounts, and the last things that they wrote. */
export interface Routine {
  add(event: Event): void;
  hours(): Figure[];
  quantiles(questions: readonly Question[]): Extract<Figure, { kind: 'quantiles' }>[];
  /** Newest first. */
  words(questions: readonly Question[]): Figure[];
}

export function createRoutine(taxonomy: Taxonomy): Routine {
  const quarters = [0, 0, 0, 0];
  const amounts = new Map<string, number[]>();
  const messages = new Map<string, string[]>();
  const telling = new Map(
    taxonomy.scenarios.map(({ key, questions }) => [
      key,
      questions.filter((question) => isAmount(question) || question.kind === 'text'),
    ]),
  );
  return {
    add(event) {
      const quarter = quarterOfDay(event.time);
      if (event.precision !== 'day') quarters[quarter] = (quarters[quarter] ?? 0) + 1;
      for (const question of telling.get(event.scenario) ?? []) {
        const amount = isAmount(question) ? event.outcomes[question.key] : undefined;
        if (amount !== undefined) remembered(amounts, question.key, () => []).push(amount);
        const text = writtenIn(event, question);
        if (!text) continue;
        const latest = new Set([shorten(text, LONGEST_MESSAGE), ...(messages.get(question.key) ?? [])]);
        messages.set(question.key, [...latest].slice(0, MOST_MESSAGES));
      }
    },
    hours() {
      const total = sumBy(quarters, (count) => count);
      return total > 0 ? [{ kind: 'hours', shares: quarters.map((count) => count / total) }] : [];
    },
    quantiles: (questions) =>
      questions.flatMap(({ key }) => {
        const sorted = [...Float64Array.from((amounts.get(key) ?? []).slice(-MOST_AMOUNTS)).sort()];
        if (sorted.length < FEWEST_AMOUNTS) return [];
        const of = (share: number): number => quantileSorted(sorted, share);
        return [{ kind: 'quantiles', question: key, low: of(0.25), median: of(0.5), high: of(0.75), top: of(0.9) }];
      }),
    words: (questions) =>
      questions.flatMap(({ key }) => (messages.get(key) ?? []).map((text) => ({ kind: 'words', question: key, text }))),
  };
}
