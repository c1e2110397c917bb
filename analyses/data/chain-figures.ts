import { groupBy, sumBy } from '../../src/base/collections.js';
import { type Difference, type Estimate, steady } from '../../src/scoring/inference.js';
import { contrast, type Measure, meanOf, withInterval } from '../../src/scoring/measure.js';
import { MOST_LINKS } from './links.js';
import { type Chain, ROLES, type Role } from './roles.js';

/** Shares are percentages. Those from `overThreeDays` on are of the events that have a chain. */
export interface ChainFigures {
  events: number;
  withChain: Estimate;
  /** With a link that is an intent, such as a search or a cart. */
  withIntent: Estimate;
  links: Estimate;
  overThreeDays: Estimate;
  /** For 1, 2, 3, and 4 or more scenarios. */
  scenarios: Estimate[];
  medianSpanDays: number | null;
  /** The chains whose span is under 1 day, under 2, and so on. */
  spans: number[];
  /** Links by scenario and role. */
  roles: Record<string, Record<Role, number>>;
}

export interface Compared {
  conversions: ChainFigures;
  /** Random events of the same users and scenarios that were not conversions. */
  controls: ChainFigures;
  /** Conversions less controls, for the users and scenarios that have both. */
  difference: Record<'withChain' | 'withIntent' | 'links' | 'overThreeDays', Difference>;
}

type Weighted = Chain & { weight: number };

const cluster = ({ user }: Chain): string => user;
const weight = (chain: Weighted): number => chain.weight;

function shareOf(chains: readonly Weighted[], holds: (chain: Chain) => boolean): Measure | null {
  return meanOf(chains, { cluster, weight, value: (chain) => 100 * Number(holds(chain)), max: 100 });
}

const linkedOf = (chains: readonly Weighted[]): Weighted[] => chains.filter(({ links }) => links.length > 0);

const MEASURES = {
  withChain: (chains) => shareOf(chains, ({ links }) => links.length > 0),
  withIntent: (chains) => shareOf(chains, ({ links }) => links.some(({ intent }) => intent)),
  links: (chains) => meanOf(chains, { cluster, weight, value: ({ links }) => links.length, max: MOST_LINKS }),
  overThreeDays: (chains) => shareOf(linkedOf(chains), ({ spanDays }) => (spanDays ?? 0) > 3),
} satisfies Record<string, (chains: readonly Weighted[]) => Measure | null>;

function eachMeasure<T>(
  read: (measure: (chains: readonly Weighted[]) => Measure | null) => T,
): Record<keyof typeof MEASURES, T> {
  const entries = Object.entries(MEASURES).map(([name, measure]) => [name, read(measure)]);
  return Object.fromEntries(entries);
}

function medianSpan(linked: readonly Weighted[]): number | null {
  let left = sumBy(linked, weight) / 2;
  for (const chain of linked.toSorted((a, b) => (a.spanDays ?? 0) - (b.spanDays ?? 0))) {
    left -= chain.weight;
    if (left <= 0) return chain.spanDays;
  }
  return null;
}

function figuresOf(chains: readonly Weighted[]): ChainFigures {
  const linked = linkedOf(chains);
  const byDay = groupBy(linked, ({ spanDays }) => Math.floor(spanDays ?? 0));
  const roles = Array.from(
    groupBy(
      linked.flatMap(({ links }) => links),
      ({ scenario }) => scenario,
    ),
    ([scenario, links]) => [
      scenario,
      Object.fromEntries(ROLES.map((role) => [role, links.filter((link) => link.role === role).length])),
    ],
  );
  return {
    events: chains.length,
    ...eachMeasure((measure) => withInterval(measure(chains))),
    scenarios: [1, 2, 3, 4].map((count) =>
      withInterval(shareOf(linked, ({ scenarios }) => Math.min(scenarios, 4) === count)),
    ),
    medianSpanDays: medianSpan(linked),
    spans: Array.from({ length: Math.max(-1, ...byDay.keys()) + 1 }, (_, day) =>
      steady(sumBy(byDay.get(day) ?? [], weight)),
    ),
    roles: Object.fromEntries(roles),
  };
}

/** Where a user has too few non-conversions, each counts for more, so that both sides hold the same mix of users. */
export function compareChains(chains: readonly Chain[]): Compared {
  const strata = Array.from(
    groupBy(chains, ({ user, scenario }) => JSON.stringify([user, scenario])).values(),
    (own) => {
      const yes = own.filter(({ converted }) => converted).map((chain) => ({ ...chain, weight: 1 }));
      const no = yes.length > 0 ? own.filter(({ converted }) => !converted) : [];
      return { yes, no: no.map((chain) => ({ ...chain, weight: yes.length / no.length })) };
    },
  );
  const controls = strata.flatMap(({ no }) => no);
  const matched = strata.flatMap(({ yes, no }) => (no.length > 0 ? yes : []));
  return {
    conversions: figuresOf(strata.flatMap(({ yes }) => yes)),
    controls: figuresOf(controls),
    difference: eachMeasure((measure) => contrast(measure(matched), measure(controls))),
  };
}
