import { max, mean, shuffle } from 'simple-statistics';
import { at } from '../../src/base/collections.js';
import { seeded } from '../../src/base/random.js';
import { counted } from '../../src/base/strings.js';
import { type Estimate, type Interval, MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { ratioOf, withInterval } from '../../src/scoring/measure.js';
import { type Column, type Entry, type Side, withPolarity } from './columns.js';
import { type Gap, gapsOf } from './gap.js';
import { type Dealer, dealerOf, distanceBetween, type Halves, spreadParts } from './halves.js';
import { type Bin, histogramOf } from './histogram.js';

interface Distances {
  /** The mean distance from a user's earlier half to their own later half, and to another user's. */
  intra: number;
  inter: number;
  /** Of intra over inter. */
  interval: Interval | null;
  /** The ratio once answers are dealt out to users at random: what noise alone gives. */
  shuffled: number | null;
  histograms: { intra: Bin[]; inter: Bin[] };
}

export interface Homogenization {
  /** The paper's ratio, intra over inter. Null with too few users, or where all answers are the same. */
  real: number | null;
  simulated: number | null;
  distances: Record<Side, Distances> | null;
  /** The lasting variance between simulated users over that between real ones. 1 keeps it all. */
  spreadKept: number | null;
  spreadKeptInterval: Interval | null;
  /** Of the simulated spread: `lower` is homogenization. */
  finding: Gap['finding'];
  users: number;
  /** The questions whose rates make a user's vector. */
  features: string[];
  /** Why a figure or the finding is missing. */
  note?: string;
}

const MIN_USERS = 5;
/** Each user meets this many others, which is everyone in a small run and keeps a large one linear. */
const MOST_PARTNERS = 50;
const SHUFFLES = 5;
/** Variance goes with the square of a rate, so its margin is about twice that of a rate. */
const SPREAD_MARGIN = 0.2;
const BINS = 20;

export function homogenizationOf(all: readonly Column[]): Homogenization {
  const columns = withPolarity(all, 'positive', 'negative');
  const deal = dealerOf(columns);
  const people = deal('real');
  const users = people.length;
  const features = columns.map(({ question }) => question.key);
  const real = users < MIN_USERS ? undefined : measure(people);
  const simulated = real && measure(deal('simulated'));
  if (!real || !simulated) {
    const note = `Too few users: it needs ${MIN_USERS} who were each asked the same yes-or-no question twice, and ${MIN_CLUSTERS} for a test. This has ${users}.`;
    const missing = { real: null, simulated: null, distances: null, spreadKept: null, spreadKeptInterval: null };
    return { ...missing, finding: 'untested', users, features, note };
  }
  const top =
    Math.ceil(10 * max([real, simulated].flatMap(({ intra, inter }) => [max(intra), max(inter)]))) / 10 || 0.1;
  const distances = (side: Side, { intra, inter, ratio }: Measured): Distances => ({
    intra: mean(intra),
    inter: mean(inter),
    interval: atLeastZero(ratio.interval),
    shuffled: shuffledRatio(deal, side),
    histograms: { intra: histogramOf(intra, 0, top, BINS), inter: histogramOf(inter, 0, top, BINS) },
  });
  return {
    real: real.ratio.value,
    simulated: simulated.ratio.value,
    distances: { real: distances('real', real), simulated: distances('simulated', simulated) },
    users,
    features,
    ...spreadKeptIn(spreadEntries(deal)),
  };
}

/** Each user's part in the real and in the simulated variance between users. */
export function spreadEntries(deal: Dealer): Entry[] {
  const halves = { real: deal('real'), simulated: deal('simulated') };
  const [real, simulated] = [spreadParts(halves.real), spreadParts(halves.simulated)];
  return halves.real.map(({ user }, place) => ({
    user,
    weight: 1,
    real: at(real, place),
    simulated: at(simulated, place),
  }));
}

function spreadKeptIn(
  entries: readonly Entry[],
): Pick<Homogenization, 'spreadKept' | 'spreadKeptInterval' | 'finding' | 'note'> {
  const over = (top: (entry: Entry) => number, bottom: (entry: Entry) => number): Estimate =>
    withInterval(ratioOf(entries, { cluster: ({ user }) => user, top, bottom }));
  const real = over(
    (entry) => entry.real,
    (entry) => entry.weight,
  );
  const few = entries.length < MIN_CLUSTERS;
  if ((real.interval?.[0] ?? real.value ?? 0) <= 0) {
    const note = `Too few users or targets: these ${counted(entries.length, 'real user')} differ by no more than noise. Evaluate more, with a higher --users or --targets.`;
    return { spreadKept: null, spreadKeptInterval: null, finding: 'untested', note };
  }
  const kept = over(
    (entry) => entry.simulated,
    (entry) => entry.real,
  );
  return {
    spreadKept: Math.max(0, kept.value ?? 0),
    spreadKeptInterval: atLeastZero(kept.interval),
    finding:
      gapsOf(new Map([['spread', entries]]), (spread) => SPREAD_MARGIN * spread).get('spread')?.finding ?? 'untested',
    note: few ? `Too few users for a test: it needs ${MIN_CLUSTERS}, and this has ${entries.length}.` : undefined,
  };
}

function atLeastZero(interval: Interval | null): Interval | null {
  return interval && [Math.max(0, interval[0]), Math.max(0, interval[1])];
}

interface Measured {
  intra: number[];
  inter: number[];
  ratio: Estimate;
}

/** Both distances are between halves, so they hold the same noise, and users who do not differ give a ratio of 1. */
function measure(halves: readonly Halves[]): Measured | undefined {
  const users = shuffle([...halves], seeded('partners')).map((own) => ({
    user: own.user,
    earlier: own.earlier,
    later: own.later,
    intra: distanceBetween(own.earlier, own.later),
    toOthers: 0,
    met: 0,
  }));
  const inter: number[] = [];
  for (const [place, first] of users.entries()) {
    for (let step = 1; step <= Math.min(MOST_PARTNERS, users.length - 1); step++) {
      const second = at(users, (place + step) % users.length);
      const distance = distanceBetween(first.earlier, second.later);
      if (Number.isNaN(distance)) continue;
      inter.push(distance);
      first.toOthers += distance;
      second.toOthers += distance;
      first.met += 1;
      second.met += 1;
    }
  }
  if (inter.length === 0) return undefined;
  const interMean = mean(inter);
  const meanMet = (2 * inter.length) / users.length;
  // A user stands on both sides of the pairs, so leaving one out moves their mean twice as far as it would a plain one.
  const ratio = ratioOf(users, {
    cluster: ({ user }) => user,
    top: ({ intra }) => intra,
    bottom: ({ toOthers, met }) => interMean + (2 * (toOthers - met * interMean)) / meanMet,
  });
  return { intra: users.map(({ intra }) => intra), inter, ratio: withInterval(ratio) };
}

function shuffledRatio(deal: Dealer, side: Side): number | null {
  const random = seeded('shuffled users');
  const ratios = Array.from({ length: SHUFFLES }, () => measure(deal(side, random))?.ratio.value ?? null);
  const known = ratios.filter((ratio) => ratio !== null);
  return known.length > 0 ? mean(known) : null;
}
