import { remembered } from '../../base/collections.js';
import type { Answer } from '../../tasks/target.js';
import { keywordsOf } from '../../text/words.js';
import { contentOf } from '../../trace/content.js';
import type { Event, Scene } from '../../trace/event.js';
import { scenarioOf } from '../../trace/taxonomy.js';
import { createHabits } from '../habits.js';
import { optionsOf } from '../options.js';
import type { SimulatorFactory } from '../types.js';
import { STOCK_WORDS } from './simple.js';

/** The weight that an event keeps with each later one. */
const FADE = 0.98;
/** How many events' worth of doubt there is about a user's rate, and about a topic's effect on it. */
const DOUBT = 4;

interface Seen {
  terms: readonly string[];
  outcome: number;
}

/** Predicts each event from those before it, and then the scene from them all. */
function forecasts(seen: readonly Seen[], terms: readonly string[], prior: number): number[] {
  const surprises = new Map<string, { count: number; sum: number }>();
  const recent = { count: 0, sum: 0 };
  return [...seen, { terms, outcome: 0 }].map((event) => {
    const rate = (recent.sum + DOUBT * prior) / (recent.count + DOUBT);
    const tallies = event.terms.map((term) => remembered(surprises, term, () => ({ count: 0, sum: 0 })));
    const shift = tallies.reduce((total, { count, sum }) => total + sum / (count + DOUBT), 0);
    for (const tally of tallies) {
      tally.count += 1;
      tally.sum += event.outcome - rate;
    }
    recent.count = recent.count * FADE + 1;
    recent.sum = recent.sum * FADE + event.outcome;
    return rate + shift / Math.sqrt(tallies.length || 1);
  });
}

/** The cut that would have given the best F1. With no yes to find, it is even odds. */
function bestThreshold(chances: readonly number[], seen: readonly Seen[]): number {
  const ranked = seen
    .map(({ outcome }, place) => ({ outcome, chance: chances[place] ?? 0 }))
    .sort((a, b) => b.chance - a.chance);
  const positives = ranked.filter(({ outcome }) => outcome).length;
  let best = { f1: 0, threshold: 0.5 };
  let found = 0;
  for (const [place, { outcome, chance }] of ranked.entries()) {
    found += outcome;
    const f1 = (2 * found) / (place + 1 + positives);
    if (f1 > best.f1) best = { f1, threshold: chance };
  }
  return best.threshold;
}

/** The user's recent rates, moved by what they did on recalled events that share words with the scene. */
export const adaptive: SimulatorFactory = (tools) => {
  const { taxonomy, language } = tools;
  optionsOf(tools, '--model baseline:adaptive', {});
  const known = new WeakMap<Event | Scene, string[]>();
  const termsOf = (shown: Event | Scene): string[] =>
    remembered(known, shown, () => [
      ...new Set(keywordsOf(contentOf(shown, scenarioOf(taxonomy, shown.scenario), ['title', 'category']))),
    ]);
  return {
    async answer({ target, recall, crowd }) {
      const rates = await crowd.rates();
      const events = recall.events.filter(({ scenario }) => scenario === target.scene.scenario);
      const answers: Record<string, Answer> = {};
      const probabilities: Record<string, number> = {};
      for (const question of target.questions) {
        const { key, kind } = question;
        if (kind === 'text') {
          answers[key] = createHabits(taxonomy).catchUp(events).lastWords(question) ?? STOCK_WORDS[language];
          continue;
        }
        const seen = events.flatMap((event) =>
          key in event.outcomes ? [{ terms: termsOf(event), outcome: event.outcomes[key] ?? 0 }] : [],
        );
        const lifetime = recall.figures?.find((figure) => figure.kind === 'rate' && figure.question === key);
        const prior = lifetime?.kind === 'rate' ? lifetime.mean : (rates[key]?.sum ?? 0) / (rates[key]?.count || 1);
        const values = forecasts(seen, termsOf(target.scene), prior);
        const value = values.at(-1) ?? prior;
        if (kind === 'binary') probabilities[key] = Math.min(0.999, Math.max(0.001, value));
        answers[key] =
          kind === 'binary' ? value >= bestThreshold(values, seen) : Math.max(question.min ?? value, value);
      }
      return { answers, probabilities };
    },
  };
};
