// Does a simulator that lives with its own actions stay, act and tire as people do?
//
// Most figures read only the steps that both the real and the simulated session reached. There both met the same scenes
// and both had chosen to stay, so a right simulator's figures are people's, whatever the environment shows afterwards.
import { at, groupBy, sumBy } from '../../base/collections.js';
import { LEAVES } from '../../trace/sessions.js';
import { type Deeds, sessionTotals } from '../survival.js';
import { judged } from './findings.js';
import { createAdder, type Probe, readingOf, realOf, type Sums, type Wording } from './probe.js';
import { type Series, scaled, sideOf } from './series.js';
import { against, asMuch, correlation, excess, named, percent, plain, points } from './words.js';

/** Something that users do at a step. */
export interface Activity extends Pick<Series, 'key' | 'label' | 'type'> {
  /** Its sum over a session means something, and people's is known. */
  readonly adds: boolean;
}

/** A real session, and the simulated one that began in its place. */
export interface SessionPair {
  readonly user: string;
  readonly weight: number;
  readonly real: readonly Deeds[];
  /** At least the steps that the real one has too. */
  readonly free: readonly Deeds[];
  /** The simulator's answers at the real steps, each given the real steps before it. */
  readonly oneStep?: readonly Deeds[];
  /** The simulated session's length and its totals, from `sessionTotals`. */
  readonly length: number;
  readonly totals: Readonly<Record<string, number>>;
}

export interface SessionSet {
  readonly sessions: readonly SessionPair[];
  readonly activities: readonly Activity[];
  readonly cap: number;
}

/** Shares of the real figure. */
const WHOLE = { margin: 0.1, tolerance: 0.25 };
const AT_A_DEPTH = { margin: 0.15, tolerance: 0.5 };
const LEAST_RATE = 0.01;
/** Standard deviations of the action for each doubling of the step, or this share of the real drift if that is more. */
const DRIFT = { margin: 0.04, tolerance: 0.15, share: 0.3 };
const ECHO = { margin: 0.05, tolerance: 0.15 };
/** The shared steps lean a way when they do so by this many standard errors. */
const LEANS = 2.3;
/** The first step of each band. */
export const BANDS = [1, 2, 3, 5, 9, 17];

const FEWEST_IN_A_BAND = 30;

const LEAVING: Activity = { key: LEAVES, label: LEAVES, type: 'flag', adds: false };

export const bandOf = (step: number): number => BANDS.findLastIndex((first) => first <= step);

export function bandName(band: number): string {
  const [first, next] = [at(BANDS, band), BANDS[band + 1]];
  return next === undefined
    ? `steps ${first} and up`
    : next === first + 1
      ? `step ${first}`
      : `steps ${first} to ${next - 1}`;
}

export const usersIn = ({ sessions }: SessionSet): string[] => [...new Set(sessions.map(({ user }) => user))].sort();

/** One activity at a shared step. `before` is each side's mean over the session so far, as the simulator was shown it. */
interface Moment {
  user: number;
  weight: number;
  step: number;
  real: number;
  simulated: number;
  before?: { real: number; simulated: number };
}

type Way = 'free' | 'oneStep';

function momentsOf(set: SessionSet, activity: Activity, way: Way): Moment[] {
  const places = new Map(usersIn(set).map((user, place) => [user, place]));
  return set.sessions.flatMap((session) => {
    const moments: Moment[] = [];
    const sums = { real: 0, simulated: 0 };
    for (let step = 0; step < Math.min(session.real.length, session.free.length); step++) {
      const given = [session.real, session[way]].map((steps) => steps?.[step]?.[activity.key]);
      if (!given.every((value) => typeof value === 'number')) continue;
      const [real = 0, simulated = 0] = given.map((value) => scaled(activity, value));
      const count = moments.length;
      const before = count > 0 ? { real: sums.real / count, simulated: sums.simulated / count } : undefined;
      moments.push({
        user: places.get(session.user) ?? -1,
        weight: session.weight,
        step: step + 1,
        real,
        simulated,
        before,
      });
      sums.real += real;
      sums.simulated += way === 'free' ? simulated : real;
    }
    return moments;
  });
}

type SideName = 'real' | 'simulated';

function sumsOf(moments: readonly Moment[], figure: (moment: Moment, side: SideName) => number): Sums {
  const { add, sums } = createAdder();
  for (const each of moments) add(each.user, each.weight, figure(each, 'real'), figure(each, 'simulated'));
  return sums;
}

const spreadOf = (moments: readonly Moment[], value: (moment: Moment) => number) =>
  sideOf(
    new Float64Array(moments.map(value)),
    moments.map(({ weight }) => weight),
  );

const about = ({ key, label }: Activity) => ({ questions: [key], labels: [label] });

function levelProbe(moments: readonly Moment[], activity: Activity, limits: typeof WHOLE, mass: number): Probe {
  const { mean, deviation } = spreadOf(moments, ({ real }) => real);
  const unit =
    activity.type === 'flag' ? Math.max(LEAST_RATE, Math.min(mean, 1 - mean)) : deviation || Math.abs(mean) || 1;
  return {
    form: activity === LEAVING ? 'leaving' : activity.type === 'flag' ? 'rate' : activity.type,
    ...about(activity),
    ...sumsOf(moments, (moment, side) => moment[side]),
    ...{ margin: limits.margin * unit, tolerance: limits.tolerance * unit, mass },
    grain: (activity.type === 'flag' ? 1 : unit) / moments.length,
  };
}

/** The slope of an activity on the logarithm of the step. */
function driftProbe(moments: readonly Moment[], activity: Activity, mass: number): Probe[] {
  const depth = spreadOf(moments, ({ step }) => Math.log2(step));
  const sides = {
    real: spreadOf(moments, ({ real }) => real),
    simulated: spreadOf(moments, ({ simulated }) => simulated),
  };
  if (depth.deviation === 0 || sides.real.deviation === 0) return [];
  const sums = sumsOf(
    moments,
    (moment, side) =>
      ((Math.log2(moment.step) - depth.mean) * (moment[side] - sides[side].mean)) / depth.deviation ** 2,
  );
  const margin = Math.max(DRIFT.margin * sides.real.deviation, DRIFT.share * Math.abs(realOf(sums)));
  const limits = { margin, tolerance: Math.max(2 * margin, DRIFT.tolerance * sides.real.deviation) };
  const form = activity === LEAVING ? 'tiring' : activity.type === 'flag' ? 'drift' : 'slope';
  return [{ form, ...about(activity), ...sums, ...limits, mass, grain: sides.real.deviation / moments.length }];
}

/** The correlation of an activity with its own earlier steps. A simulator can feed on itself and keep its mean. */
function echoProbe(all: readonly Moment[], activity: Activity, mass: number): Probe[] {
  const moments = all.filter(({ before }) => before);
  const earlier = (moment: Moment, side: SideName): number => moment.before?.[side] ?? 0;
  const spreadsOf = (side: SideName) => ({
    now: spreadOf(moments, (moment) => moment[side]),
    sofar: spreadOf(moments, (moment) => earlier(moment, side)),
  });
  const spreads = { real: spreadsOf('real'), simulated: spreadsOf('simulated') };
  const scale = (side: SideName): number => spreads[side].now.deviation * spreads[side].sofar.deviation;
  if (scale('real') === 0) return [];
  const sums = sumsOf(
    moments,
    (moment, side) =>
      ((moment[side] - spreads[side].now.mean) * (earlier(moment, side) - spreads[side].sofar.mean)) /
      (scale(side) || 1),
  );
  // Where an action is rare, one chance repeat is a large correlation.
  return [
    { form: 'echo', ...about(activity), ...sums, ...ECHO, mass, grain: echoGrain(spreads.real.now, moments, activity) },
  ];
}

function echoGrain({ deviation }: { deviation: number }, { length }: readonly Moment[], { type }: Activity): number {
  return Math.max(1 / Math.sqrt(length), type === 'flag' ? 1 / (length * deviation ** 2) : 0);
}

function sharedProbes(set: SessionSet, way: Way): Probe[] {
  const leavings = momentsOf(set, LEAVING, way);
  if (leavings.length === 0) return [];
  // A deep band of a few users has no rate to speak of, and a margin that rested on it would be no margin.
  const bands = [...groupBy(leavings, ({ step }) => bandOf(step))]
    .filter(([, own]) => new Set(own.map(({ user }) => user)).size >= FEWEST_IN_A_BAND)
    .sort(([a], [b]) => a - b);
  const share = 1 / set.activities.length;
  return [
    levelProbe(leavings, LEAVING, WHOLE, 1),
    ...(bands.length > 1 ? bands : []).map(([band, own]) => ({
      ...levelProbe(own, LEAVING, AT_A_DEPTH, own.length / leavings.length),
      ...{ form: 'band', level: bandName(band) },
    })),
    ...driftProbe(leavings, LEAVING, 0.25),
    ...set.activities.flatMap((activity) => {
      const moments = momentsOf(set, activity, way);
      if (moments.length === 0) return [];
      return [
        levelProbe(moments, activity, WHOLE, share / 2),
        ...driftProbe(moments, activity, share / 4),
        ...echoProbe(moments, activity, share / 4),
      ];
    }),
  ];
}

export function sessionProbes(set: SessionSet): Probe[] {
  const { sessions, activities, cap } = set;
  const shared = sharedProbes(set, 'free');
  if (shared.length === 0) return [];
  const places = new Map(usersIn(set).map((user, place) => [user, place]));
  const paths = sessions.map(({ weight, real }) => ({ weight, steps: real }));

  /** 1 where the simulator is shown to do it more on the shared steps, -1 where less, and otherwise 0. */
  function leaning(key: string): number {
    const probe = shared.find(({ questions }) => questions[0] === key);
    const { gap = 0, error = 1 } = probe ? readingOf(probe) : {};
    return Math.abs(gap) > LEANS * error ? Math.sign(gap) : 0;
  }

  function wholeProbe(activity: Activity | undefined, mass: number): Probe {
    const real = sessionTotals(paths, cap, activity && ((deeds) => deeds[activity.key] ?? 0));
    const { add, sums } = createAdder();
    for (const [place, { user, weight, length, totals }] of sessions.entries())
      add(places.get(user) ?? -1, weight, at(real, place), activity ? (totals[activity.key] ?? 0) : length);
    const unit = Math.max(Math.abs(realOf(sums)), LEAST_RATE);
    const gap = (sumBy(sums.simulated, Number) - sumBy(sums.real, Number)) / sumBy(sums.weights, Number);
    // Scenes that no person met could be the cause, so a gap that the shared steps do not bear out stays in doubt.
    const isBorneOut = [-leaning(LEAVES), activity ? leaning(activity.key) : 0].includes(Math.sign(gap));
    return {
      form: activity ? 'total' : 'length',
      ...about(activity ?? LEAVING),
      ...sums,
      ...{ margin: WHOLE.margin * unit, tolerance: WHOLE.tolerance * unit, mass },
      grain: Math.max(1 / sessions.length, isBorneOut ? 0 : Math.abs(gap) / 2),
    };
  }

  const totals = activities.filter(({ adds }) => adds).map((each) => wholeProbe(each, 0.5 / activities.length));
  return [wholeProbe(undefined, 2), ...totals, ...shared];
}

/** A figure that is further from people's when the simulator runs free than when it takes one step at a time. */
export interface Worsening {
  /** What it is, such as `the rate of “liked”`. */
  figure: string;
  form: string;
  question: string;
  real: number;
  oneStep: number;
  free: number;
}

/** Those that are shown to be so, the worst first. Null with no answers one step at a time. */
export function worseningsIn(whole: SessionSet): Worsening[] | null {
  const sessions = whole.sessions.filter(({ oneStep }) => oneStep?.every((deeds) => typeof deeds[LEAVES] === 'number'));
  if (sessions.length === 0) return null;
  const nameOf = ({ form, level, questions }: Probe): string => JSON.stringify([form, level, questions]);
  const stepped = new Map(sharedProbes({ ...whole, sessions }, 'oneStep').map((probe) => [nameOf(probe), probe]));
  const pairs = sharedProbes({ ...whole, sessions }, 'free').flatMap((free) => {
    const oneStep = stepped.get(nameOf(free));
    return oneStep && oneStep.weights.join() === free.weights.join() ? [{ free, oneStep }] : [];
  });
  return judged(pairs.map(({ free, oneStep }) => ({ ...free, real: oneStep.simulated })))
    .map((each, place) => ({ ...each, real: realOf(at(pairs, place).free) }))
    .filter(
      ({ finding, reading, real }) =>
        finding === 'fault' && Math.abs(reading.simulated - real) > Math.abs(reading.real - real),
    )
    .sort((a, b) => Math.abs(b.reading.gap) / b.probe.margin - Math.abs(a.reading.gap) / a.probe.margin)
    .map(({ probe, reading, real }) => ({
      figure: (WORDINGS[probe.form] as Wording).subject(probe),
      ...{ form: probe.form, question: at(probe.questions, 0), real, oneStep: reading.real, free: reading.simulated },
    }));
}

function oftenWording(subject: (probe: Probe) => string, does: (probe: Probe) => string): Wording {
  return {
    subject,
    fault(probe, { real, simulated }) {
      const figures = against(percent(simulated), percent(real));
      if (simulated <= 1e-9) return `never ${does(probe)} ${figures}`;
      return `${does(probe)} too ${simulated > real ? 'often' : 'seldom'} ${figures}`;
    },
    size: (gap, _, { real }) => `${points(Math.min(1, gap))} from people’s ${percent(real)}`,
  };
}

function levelWording(subject: (probe: Probe) => string, shown: (value: number) => number = Number): Wording {
  return {
    subject,
    fault: (probe, { real, simulated, gap }) =>
      `puts ${subject(probe)} too ${gap > 0 ? 'high' : 'low'} ${against(plain(shown(simulated)), plain(shown(real)))}`,
    size: (gap, _, { real }) => `${plain(shown(real + gap) - shown(real), 2)} from people’s ${plain(shown(real))}`,
  };
}

function driftWording(
  subject: (probe: Probe) => string,
  tell: (probe: Probe, isUp: boolean) => string,
  unit: (value: number) => string,
): Wording {
  const signed = (value: number): string => `${value > 0 ? '+' : ''}${unit(value)}`;
  return {
    subject,
    fault: (probe, { real, simulated, gap }) =>
      `${tell(probe, gap > 0)} ${against(`${signed(simulated)} each time the step doubles,`, signed(real))}`,
    size: (gap) => `${unit(gap)} each time the step doubles`,
  };
}

const drifts = (probe: Probe, isUp: boolean): string =>
  `drifts ${isUp ? 'up' : 'down'} in ${named(probe)} as a session goes on`;
const driftOf = (probe: Probe): string => `the drift of ${named(probe)} with depth`;

const WORDINGS: Readonly<Record<string, Wording>> = {
  length: {
    subject: () => 'the length of a session',
    fault: (_, { real, simulated }) =>
      `stays ${simulated > real ? excess(simulated / real, 'long') : `${asMuch(simulated / real, 'long')} it should`} ${against(`a mean length of ${plain(simulated)}`, plain(real))}`,
    size: (gap, _, { real }) => `${plain(gap, 2)} steps from people’s ${plain(real)}`,
  },
  total: levelWording((probe) => `a session’s total of ${named(probe)}`),
  leaving: oftenWording(
    () => 'the rate of leaving',
    () => 'leaves',
  ),
  band: oftenWording(
    ({ level }) => `the rate of leaving at ${level}`,
    ({ level }) => `leaves at ${level}`,
  ),
  tiring: driftWording(
    () => 'the drift of leaving with depth',
    (_, isUp) => `tires too ${isUp ? 'fast' : 'slowly'}`,
    points,
  ),
  rate: oftenWording(
    (probe) => `the rate of ${named(probe)}`,
    (probe) => `says ${named(probe)}`,
  ),
  amount: levelWording((probe) => `the mean of ${named(probe)}`),
  skewed: levelWording(
    (probe) => `the typical ${named(probe)}`,
    (value) => Math.sign(value) * Math.expm1(Math.abs(value)),
  ),
  drift: driftWording(driftOf, drifts, points),
  slope: driftWording(driftOf, drifts, (value) => plain(value, 2)),
  echo: {
    subject: (probe) => `the pull of earlier ${named(probe)} in a session`,
    fault: (probe, { real, simulated, gap }) =>
      `${gap > 0 ? `feeds on its own ${named(probe)}` : `keeps to its earlier ${named(probe)} too little`} ${against(`a correlation of ${correlation(simulated)} with the session so far,`, correlation(real))}`,
    size: (gap) => `${correlation(gap)} in correlation`,
  },
};

export const sessionsCheck = { use: 'simulating sessions', needs: 'sessions that were played', wordings: WORDINGS };
