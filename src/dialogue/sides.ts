// Makes two sets of dialogues comparable, and says which dialogues are resampled together.
import { groupBy, remembered, sumBy } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import { counted } from '../base/strings.js';
import { MIN_CLUSTERS } from '../scoring/inference.js';
import { type Tally, tallyOf } from './features.js';
import { cappedAt, type Spoken } from './spoken.js';

export interface Row {
  readonly spoken: Spoken;
  /** One that both sides have is one cluster, as where a simulator plays a real person. */
  readonly cluster: string;
  readonly weight: number;
  readonly tally: Tally;
}

export interface Sides {
  real: Row[];
  simulated: Row[];
  /** Those that both sides met, where the others were left out. */
  systems?: string[];
  /** What was done to make them comparable. */
  notes: string[];
}

/** More clusters than this are dealt into this many. An interval stays as right, and costs no more. */
const MOST_CLUSTERS = 2000;
/** Two mixes of systems are taken as one if no more than this share would have to move. */
const SAME_MIX = 0.1;

const tallies = new WeakMap<Spoken, Tally>();

export const distinct = <T>(items: readonly T[], keyOf: (item: T) => string | undefined): Set<string> => {
  const keys = new Set<string>();
  for (const item of items) keys.add(keyOf(item) ?? '');
  keys.delete('');
  return keys;
};

/** A few personas or tasks are a fixed part of a simulator's set-up. A few real people are too small a sample. */
function rowsOf(dialogues: readonly Spoken[], side: 'real' | 'simulated'): Row[] {
  const isSampled = (keyOf: (spoken: Spoken) => string | undefined): boolean =>
    distinct(dialogues, keyOf).size >= MIN_CLUSTERS;
  const byPerson = side === 'real' || isSampled(({ person }) => person);
  const byTask = isSampled(({ task }) => task);
  const keys = dialogues.map(({ id, person, task }) =>
    byPerson && person ? `person ${person}` : byTask && task ? `task ${task}` : `dialogue ${id}`,
  );
  const areMany = new Set(keys).size > MOST_CLUSTERS;
  return dialogues.map((spoken, place) => ({
    spoken,
    cluster: areMany ? `lot ${Math.floor(drawFor(keys[place] ?? '') * MOST_CLUSTERS)}` : (keys[place] ?? ''),
    weight: 1,
    tally: remembered(tallies, spoken, () => tallyOf(spoken)),
  }));
}

/** By stratum: the weight that gives the simulated side the real side's mix. */
export function weightsToMatch(
  real: readonly Row[],
  simulated: readonly Row[],
  stratumOf: (row: Row) => string,
): { weightOf(row: Row): number; moved: number } {
  const sharesOf = (rows: readonly Row[]): Map<string, number> =>
    new Map([...groupBy(rows, stratumOf)].map(([stratum, own]) => [stratum, own.length / rows.length]));
  const [wanted, given] = [sharesOf(real), sharesOf(simulated)];
  return {
    weightOf: (row) => (wanted.get(stratumOf(row)) ?? 0) / (given.get(stratumOf(row)) ?? 1),
    moved: sumBy(given, ([stratum, share]) => Math.max(0, share - (wanted.get(stratum) ?? 0))),
  };
}

/** The most turns that a side was allowed, if its cap ever cut a dialogue off. */
function capOf(dialogues: readonly Spoken[]): number {
  if (!dialogues.some(({ ended }) => ended === 'cap')) return Infinity;
  return dialogues.reduce((most, { turns }) => Math.max(most, turns.length), 1);
}

const systemOf = ({ system = '' }: Spoken): string => system.toLowerCase();

/** How people talk depends on the agent, and on how long they may go on. So both are made the same on each side. */
export function sidesOf(allReal: readonly Spoken[], allSimulated: readonly Spoken[], allSystems = false): Sides {
  const notes: string[] = [];
  let [real = [], simulated = []] = [allReal, allSimulated].map((all) => all.filter(({ ended }) => ended !== 'error'));
  const broken = allReal.length + allSimulated.length - real.length - simulated.length;
  if (broken > 0) notes.push(`Left out: ${counted(broken, 'dialogue')} that ended in an error.`);

  const [theirs, ours] = [distinct(real, systemOf), distinct(simulated, systemOf)];
  const shared = new Set(allSystems ? [] : [...ours].filter((system) => theirs.has(system)));
  if (shared.size > 0) {
    const before = { real: real.length, simulated: simulated.length };
    [real = [], simulated = []] = [real, simulated].map((all) => all.filter((each) => shared.has(systemOf(each))));
    const lost = Object.entries({ real: before.real - real.length, simulated: before.simulated - simulated.length })
      .filter(([, count]) => count > 0)
      .map(([side, count]) => counted(count, `${side} dialogue`));
    if (lost.length > 0)
      notes.push(
        `Compared on the ${counted(shared.size, 'system')} that both sides met, which leaves out ${lost.join(' and ')}. --all-systems keeps them.`,
      );
  } else if (!allSystems && theirs.size > 0 && ours.size > 0) {
    notes.push('The two sides met no system in common, so a gap may be the agents’ doing.');
  }

  const cap = real.length > 0 ? Math.min(capOf(real), capOf(simulated)) : Infinity;
  if (cap < Infinity) {
    [real = [], simulated = []] = [real, simulated].map((all) => all.map((each) => cappedAt(each, cap)));
    notes.push(`A cap cut some dialogues off, so both sides are read up to ${counted(cap, 'user turn')}.`);
  }

  const sides = { real: rowsOf(real, 'real'), simulated: rowsOf(simulated, 'simulated'), notes };
  if (shared.size === 0) return sides;
  const systems = [...shared].sort();
  const { weightOf, moved } = weightsToMatch(sides.real, sides.simulated, ({ spoken }) => systemOf(spoken));
  if (moved <= SAME_MIX) return { ...sides, systems };
  notes.push(
    'The two sides met the systems in different shares, so simulated dialogues are weighed to people’s shares.',
  );
  return { ...sides, systems, simulated: sides.simulated.map((row) => ({ ...row, weight: weightOf(row) })) };
}

/** Two random halves of the clusters. */
export function halvesOf<T extends { cluster: string }>(rows: readonly T[], split: number): [T[], T[]] {
  const clusters = [...groupBy(rows, ({ cluster }) => cluster)]
    .map(([cluster, own]) => ({ own, draw: drawFor('half', split, cluster) }))
    .sort((a, b) => a.draw - b.draw);
  const half = (side: number): T[] => clusters.flatMap(({ own }, place) => (place % 2 === side ? own : []));
  return [half(0), half(1)];
}
