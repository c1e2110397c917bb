import { at, sumBy } from '../../src/base/collections.js';
import type { RunUsage } from '../../src/runs/benchmark-run.js';
import type { Interval } from '../../src/scoring/inference.js';
import { type Measure, meanOf, roundedFigure, sumOf } from '../../src/scoring/measure.js';
import { rounded } from '../../src/scoring/rounding.js';
import { type Deeds, depthsOf, type Path, sessionTotals } from '../../src/scoring/survival.js';
import {
  BANDS,
  bandName,
  bandOf,
  sessionProbes,
  sessionsCheck,
  usersIn,
  type Worsening,
  worseningsIn,
} from '../../src/scoring/verdict/sessions.js';
import { skillOf } from '../../src/scoring/verdict/skill.js';
import { type CheckResult, headlineOf, resultOf } from '../../src/scoring/verdict/verdict.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { environmentName } from './grading.js';
import { type PairedRun, paired } from './paired.js';
import { isAsLogged, type Rollout, type RolloutRun } from './types.js';

const WAYS = ['real', 'simulated', 'oneStep'] as const;
type Way = (typeof WAYS)[number];

/** A mean for each session, up to the cap. `gap` is simulated less real, paired by user. */
export type PerSession = Record<Way, number | null> & { intervals: Record<Way | 'gap', Interval | null> };

export interface RolloutScores {
  version: 1;
  data: string;
  synthetic: boolean;
  model: string;
  memory: string;
  environment: string;
  complete: boolean;
  users: number;
  /** Of its stated chances of leaving, one step at a time. */
  skill: number | null;
  intervals: { skill: Interval | null };
  verdict: { headline: string; faults: 'sessions'[]; checks: { sessions: CheckResult } };
  sessions: {
    planned: number;
    played: number;
    steps: number;
    maxSteps: number;
    /** How many simulated sessions each cause ended, and how many real ones are censored. */
    ended: Record<Rollout['ended'], number>;
    realCensored: number;
    length: PerSession;
    actions: Record<string, PerSession & { label: string }>;
    /** For each step, the share of sessions that reach it, and the share of those that leave there. */
    survival: ({ step: number } & Record<Way, { reached: number; leaving: number } | null>)[];
    /** For each band of steps, the mean of each question over the sessions that are still going. */
    depths: { steps: string; means: Record<string, Record<Way, number | null>> }[];
    /** Null with no answers one step at a time. */
    worseFree: Worsening[] | null;
    unanswered: readonly string[];
  };
  warnings: readonly string[];
  usage: RunUsage;
}

type Session = PairedRun['sessions'][number];

const byWay = <T>(of: (way: Way) => T): Record<Way, T> => ({
  real: of('real'),
  simulated: of('simulated'),
  oneStep: of('oneStep'),
});

/** The steps that were answered, up to the first that was not. */
function stepsOf(session: Session, way: Way): readonly Deeds[] {
  const steps = { real: session.real, simulated: session.free, oneStep: session.oneStep ?? [] }[way];
  const open = steps.findIndex((deeds) => typeof deeds[LEAVES] !== 'number');
  return open < 0 ? steps : steps.slice(0, open);
}

const pathsOf = ({ sessions }: PairedRun, way: Way): Path[] =>
  sessions.map((each) => ({ weight: each.weight, steps: stepsOf(each, way) }));

function perSession(set: PairedRun, key?: string): PerSession {
  const amountOf = key === undefined ? undefined : (deeds: Deeds): number => deeds[key] ?? 0;
  const measures = byWay((way): Measure | null => {
    const values = sessionTotals(pathsOf(set, way), set.cap, amountOf);
    const places = [...set.sessions.keys()].filter(
      (place) => way !== 'oneStep' || stepsOf(at(set.sessions, place), way).length > 0,
    );
    return meanOf(places, {
      cluster: (place) => at(set.sessions, place).user,
      weight: (place) => at(set.sessions, place).weight,
      value: (place) => at(values, place),
    });
  });
  const { real, simulated } = measures;
  const gap =
    real &&
    simulated &&
    sumOf([
      [1, simulated],
      [-1, real],
    ]);
  const figures = byWay((way) => roundedFigure(measures[way], 3));
  return {
    ...byWay((way) => figures[way].value),
    // One step at a time, an answer does not decide whether the next step is asked, so the spread is not this one's.
    intervals: {
      ...byWay((way) => (way === 'oneStep' ? null : figures[way].interval)),
      gap: roundedFigure(gap, 3).interval,
    },
  };
}

function survivalOf(set: PairedRun): RolloutScores['sessions']['survival'] {
  const depths = byWay((way) => depthsOf(pathsOf(set, way), set.cap).filter(({ seen }) => seen > 0));
  return Array.from({ length: Math.max(...WAYS.map((way) => depths[way].length)) }, (_, step) => ({
    step: step + 1,
    ...byWay((way) => {
      const depth = depths[way][step];
      return depth ? { reached: rounded(depth.reached, 4), leaving: rounded(depth.leaving, 4) } : null;
    }),
  }));
}

function depthsIn(set: PairedRun): RolloutScores['sessions']['depths'] {
  const keys = [LEAVES, ...set.activities.map(({ key }) => key)];
  const sums = BANDS.map(() => keys.map(() => byWay(() => ({ weight: 0, sum: 0 }))));
  for (const way of WAYS) {
    for (const { weight, steps } of pathsOf(set, way)) {
      for (const [step, deeds] of steps.entries()) {
        for (const [place, own] of at(sums, bandOf(step + 1)).entries()) {
          const value = deeds[at(keys, place)];
          if (typeof value !== 'number') continue;
          own[way].weight += weight;
          own[way].sum += weight * value;
        }
      }
    }
  }
  return sums.flatMap((own, band) => {
    if (WAYS.every((way) => at(own, 0)[way].weight === 0)) return [];
    const means = own.map((ways, place) => [
      at(keys, place),
      byWay((way) => (ways[way].weight > 0 ? rounded(ways[way].sum / ways[way].weight, 4) : null)),
    ]);
    return [{ steps: bandName(band), means: Object.fromEntries(means) }];
  });
}

function skillIn({ sessions }: PairedRun): Measure | null {
  const pairs = sessions.flatMap(({ id, user, weight, real, floors, oneStep, chances }) =>
    chances.map((chance, step) => ({
      ...{ id: `${id}/${step}`, user, weight, floor: floors?.[step] },
      truth: real[step]?.[LEAVES] ?? 0,
      answer: oneStep?.[step]?.[LEAVES] ?? undefined,
      chance,
    })),
  );
  return skillOf([{ key: LEAVES, label: LEAVES, type: 'flag', pairs }]).measure;
}

function verdictOf(run: RolloutRun, set: PairedRun): RolloutScores['verdict'] {
  const users = usersIn(set);
  if (!isAsLogged(run.settings)) {
    const text = 'It needs the environment that people met. If this one made the log, add --as-logged.';
    return {
      headline: 'Whether this simulator can be trusted is not tested here, since no real user met this environment.',
      faults: [],
      checks: { sessions: { ...resultOf(sessionsCheck, [], users), text } },
    };
  }
  const result = resultOf(sessionsCheck, sessionProbes(set), users);
  return {
    headline: headlineOf([result], users.length),
    faults: result.finding === 'fault' ? ['sessions'] : [],
    checks: { sessions: result },
  };
}

export function scoreRollouts(run: RolloutRun): RolloutScores {
  const { settings, cases, complete, warnings, usage } = run;
  const set = paired(run);
  const { sessions, activities } = set;
  const skill = roundedFigure(skillIn(set));
  const endedBy = (cause: Rollout['ended']): number => sumBy(sessions, ({ ended }) => Number(ended === cause));
  const short = ({ real, oneStep, free, ...rest }: Worsening): Worsening => ({
    ...rest,
    real: rounded(real, 4),
    oneStep: rounded(oneStep, 4),
    free: rounded(free, 4),
  });
  return {
    ...{ version: 1, data: settings.data.name, synthetic: settings.data.synthetic },
    ...{ model: settings.simulator.model, memory: settings.memory, environment: environmentName(settings), complete },
    users: usersIn(set).length,
    skill: skill.value,
    intervals: { skill: skill.interval },
    verdict: verdictOf(run, set),
    sessions: {
      planned: cases.length,
      played: sessions.length,
      steps: sumBy(sessions, ({ free }) => free.length),
      maxSteps: settings.maxSteps,
      ended: {
        user: endedBy('user'),
        environment: endedBy('environment'),
        cap: endedBy('cap'),
        failure: endedBy('failure'),
      },
      realCensored: sumBy(sessions, ({ real }) => Number(real.at(-1)?.[LEAVES] !== 1)),
      length: perSession(set),
      actions: Object.fromEntries(
        activities.filter(({ adds }) => adds).map(({ key, label }) => [key, { label, ...perSession(set, key) }]),
      ),
      survival: survivalOf(set),
      depths: depthsIn(set),
      worseFree: worseningsIn(set)?.map(short) ?? null,
      unanswered: set.skipped,
    },
    warnings,
    usage,
  };
}
