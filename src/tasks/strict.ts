import { drawFor } from '../base/hash.js';
import type { Manifest } from '../store/types.js';
import { endOf, type Outline, PRECISION_MS } from '../trace/event.js';
import { appliesTo } from '../trace/scene.js';
import { hasSessions, LEAVES } from '../trace/sessions.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import { hasTag, type Protocol } from './protocol.js';
import type { Selection } from './selection.js';
import { inSplit } from './split.js';
import { stratifiedSample } from './stratified.js';

const NOISE = ['noise'];

export function canBeTarget(event: Outline, taxonomy: Taxonomy): boolean {
  const asks = taxonomy.scenarios.some(({ key, questions }) => key === event.scenario && questions.length > 0);
  return asks && !event.tags.includes('bare');
}

/** Where the user's leaving is asked, the share is of sessions. A share of events would pick targets by how long they stay. */
function lastOfHistory<T extends Outline>(events: readonly T[], share: number, taxonomy: Taxonomy): T | undefined {
  const isCut = share < 1 && hasSessions(taxonomy);
  const ends = isCut ? events.filter(({ tags }) => tags.includes(LEAVES)) : events;
  return ends[Math.floor(ends.length * share + 1e-9) - 1] ?? events[0];
}

/** Nothing that a simulator is asked or shown depends on an outcome that is not surely in the past. */
export function strictProtocol({ taxonomy }: Manifest, selection: Selection): Protocol {
  const { periods, seed } = selection;
  const isKept = (event: Outline): boolean => !hasTag(event, NOISE);

  function divide<T extends Outline>(timeline: readonly T[]): { history: T[]; test: T[] } {
    const kept = timeline.filter(isKept);
    if ('historyShare' in periods) {
      // Events that tie with the last of the history stay with it.
      const last = lastOfHistory(kept, periods.historyShare, taxonomy)?.time ?? 0;
      return { history: kept.filter(({ time }) => time <= last), test: kept.filter(({ time }) => time > last) };
    }
    const within = ([first, last]: readonly [string, string]): T[] => {
      const [start, end] = [Date.parse(first), Date.parse(last) + PRECISION_MS.day];
      return kept.filter(({ time }) => time >= start && time < end);
    };
    return { history: within(periods.history), test: within(periods.test) };
  }

  function candidates(users: readonly string[]): string[] {
    const wanted = users.filter((user) => inSplit(user, selection.split));
    if (selection.users === undefined) return wanted;
    // In the order of a hash, so that asking for more users keeps those already paid for.
    const drawn = wanted.map((user) => ({ user, draw: drawFor('users', seed, user) }));
    const inOrder = drawn.sort((a, b) => a.draw - b.draw).map(({ user }) => user);
    // All of the first are tried whatever happens, and are read soonest as they are stored.
    const first = new Set(inOrder.splice(0, selection.users));
    return wanted.filter((user) => first.has(user)).concat(inOrder);
  }

  const start = 'historyShare' in periods ? Number.NEGATIVE_INFINITY : Date.parse(periods.history[0]);
  return {
    leftOut: NOISE,
    needs:
      'historyShare' in periods
        ? 'events at two or more different times, with enough context in a later one'
        : `an event in ${periods.history.join('..')} and one with enough context in ${periods.test.join('..')}`,
    pick(user, outline) {
      const { history, test } = divide(outline);
      const possible = test.filter((event) => canBeTarget(event, taxonomy));
      if (history.length === 0 || possible.length === 0) return undefined;
      return stratifiedSample(possible, selection.targets, ['targets', seed, user]);
    },
    candidates,
    async choose(users, qualifies) {
      const chosen: string[] = [];
      for (const user of users) {
        if (chosen.length === selection.users) break;
        if (await qualifies(user)) chosen.push(user);
      }
      return chosen;
    },
    history: (timeline) => divide(timeline).history,
    entering: (timeline) =>
      timeline.filter((event) => event.time >= start && isKept(event)).sort((a, b) => endOf(a) - endOf(b)),
    isBefore: (event, target) => endOf(event) <= target.time,
    adapt: (question) => question,
    asks: (question, event) => appliesTo(question, event.context),
  };
}
