import { counted } from '../../base/strings.js';
import type { Action } from '../../trace/event.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { shown } from './fault.js';
import { namesIn } from './spelling.js';

const MOST_NAMED = 5;

/** Counts actions that no question reads. A misspelt one would turn every yes into a no, with nothing to show it. */
export function unknownActions(taxonomy: Taxonomy): {
  see(actions: readonly Action[]): void;
  notice(): string | undefined;
} {
  const known = new Set(namesIn(taxonomy));
  const named = new Set<string>();
  let count = 0;
  return {
    see(actions) {
      for (const { type } of actions) {
        if (known.has(type)) continue;
        count++;
        if (named.size < MOST_NAMED) named.add(type);
      }
    },
    notice() {
      if (count === 0) return undefined;
      const types = [...named].map(shown).join(', ');
      return `The taxonomy does not know the type of ${counted(count, 'action')} (${types}). They are kept, and answer no question: check their spelling.`;
    },
  };
}
