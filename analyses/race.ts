// Successive halving (Karnin, Koren and Somekh, 2013), which also drops a setting once it is shown to be behind.

import { z } from 'zod';
import { at, sumBy } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { drawFor } from '../src/base/hash.js';
import { ALPHA, MIN_CLUSTERS } from '../src/scoring/inference.js';
import { splitOf } from '../src/tasks/split.js';
import type { Comparison, Standing } from './leaderboard.js';

/** Even two settings get a chance to part early. */
const FEWEST_ROUNDS = 3;
const FINALISTS = 2;

const Round = z.object({
  /** Those of the earlier rounds are among them. */
  users: z.number(),
  metric: z.string(),
  digits: z.number(),
  /** Best first. `out` is `behind` where the leader is shown to be better, and `halved` where others only rank higher. */
  standings: z.array(
    z.object({
      name: z.string(),
      score: z.number(),
      faults: z.array(z.string()).optional(),
      out: z.enum(['behind', 'halved']).optional(),
    }),
  ),
});
export type Round = z.infer<typeof Round>;

export const Race = z.object({
  rounds: z.array(Round).min(1),
  /** The winner, then the runner-up. */
  finalists: z.array(z.string()).min(1),
  heldOutUsers: z.number(),
  /** Of all the pairs of a setting and a user, the share that was asked. */
  share: z.number(),
});
export type Race = z.infer<typeof Race>;

export interface Field {
  /** In the order that they join the race. */
  picking: readonly string[];
  heldOut: readonly string[];
}

/** The test split is held out, since no seed or flag moves a user: a second race cannot pick on them either. */
export function fieldOf(users: Iterable<string>, seed: number): Field {
  const all = [...new Set(users)].sort((a, b) => drawFor('race', seed, a) - drawFor('race', seed, b));
  const [picking, heldOut] = [
    all.filter((user) => splitOf(user) !== 'test'),
    all.filter((user) => splitOf(user) === 'test'),
  ];
  if (Math.min(picking.length, heldOut.length) >= MIN_CLUSTERS) return { picking, heldOut };
  throw new InputError(
    `A race needs ${MIN_CLUSTERS} users to pick on and ${MIN_CLUSTERS} in the test split, and has ${picking.length} and ${heldOut.length}. Give it about 70 users or more, or leave out --race.`,
  );
}

const halved = (settings: number): number => Math.max(FINALISTS, Math.ceil(settings / 2));

/** The users of each round. They double, and the last round has them all. */
function roundSizes(settings: number, { picking }: Field): number[] {
  const wanted = Math.max(FEWEST_ROUNDS, Math.ceil(Math.log2(settings)));
  const rounds = Math.min(wanted, 1 + Math.floor(Math.log2(picking.length / MIN_CLUSTERS)));
  return Array.from({ length: rounds }, (_, round) => Math.ceil(picking.length / 2 ** (rounds - 1 - round)));
}

function shareOf(rounds: readonly { settings: number; users: number }[], { picking, heldOut }: Field): number {
  const picked = sumBy(
    rounds.entries(),
    ([place, round]) => round.settings * (round.users - (rounds[place - 1]?.users ?? 0)),
  );
  return (picked + FINALISTS * heldOut.length) / (at(rounds, 0).settings * (picking.length + heldOut.length));
}

/** The share of the grid that a race asks if no setting is ever shown to be behind. */
export function largestShare(settings: number, field: Field): number {
  let left = settings;
  const rounds = roundSizes(settings, field).map((users, round) => {
    if (round > 0) left = halved(left);
    return { settings: left, users };
  });
  return shareOf(rounds, field);
}

function roundOf(names: readonly string[], users: number, comparison: Comparison, places: number): Round {
  const { metric, digits, lowerIsBetter } = comparison;
  const isLevel = (a: Standing, b: Standing): boolean => a.value === b.value && a.faults?.length === b.faults?.length;
  // Settings that send the same prompts tie exactly, and the grid has the smaller budget first.
  const ranked = comparison.standings.toSorted((a, b) =>
    isLevel(a, b) ? names.indexOf(a.name) - names.indexOf(b.name) : 0,
  );
  const isBehind = ({ behind }: Standing): boolean =>
    behind !== null && (behind.adjustedP ?? 1) < ALPHA && behind.difference > 0 === lowerIsBetter;
  const staying = ranked.filter((standing) => !isBehind(standing)).slice(0, places);
  const standings = ranked.map((standing) => ({
    name: standing.name,
    score: standing.value,
    faults: standing.faults && [...standing.faults],
    out: staying.includes(standing) ? undefined : isBehind(standing) ? ('behind' as const) : ('halved' as const),
  }));
  return { users, metric, digits, standings };
}

/** `compare` asks some settings about some users, and gives nothing if it was stopped. The held-out users are left to the caller. */
export async function runRace(
  names: readonly string[],
  field: Field,
  compare: (names: readonly string[], users: readonly string[], round: number) => Promise<Comparison | undefined>,
): Promise<Race | undefined> {
  const sizes = roundSizes(names.length, field);
  const rounds: Round[] = [];
  let left = names;
  for (const [place, users] of sizes.entries()) {
    const comparison = await compare(left, field.picking.slice(0, users), place);
    if (!comparison) return undefined;
    const round = roundOf(names, users, comparison, place === sizes.length - 1 ? 1 : halved(left.length));
    rounds.push(round);
    left = left.filter((name) => round.standings.some((each) => each.name === name && !each.out));
    if (left.length === 1) break;
  }
  return {
    rounds,
    finalists: at(rounds, rounds.length - 1)
      .standings.slice(0, FINALISTS)
      .map(({ name }) => name),
    heldOutUsers: field.heldOut.length,
    share: shareOf(
      rounds.map(({ users, standings }) => ({ users, settings: standings.length })),
      field,
    ),
  };
}
