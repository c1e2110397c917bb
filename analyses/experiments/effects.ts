// The scores of an experiment: each arm's effect, the winner, and where an effect differs.
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import type { JsonObject } from '../../src/base/json.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { ALPHA, corrected, inKeyOrder, MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { rounded } from '../../src/scoring/rounding.js';
import type { Case } from '../../src/tasks/target.js';
import { isLeaving } from '../../src/trace/sessions.js';
import { polarityOf, type Question } from '../../src/trace/taxonomy.js';
import { type EffectForecast, forecastOf, type Standing } from './forecast.js';
import {
  DIGITS,
  type Effect,
  effectOf,
  type Gap,
  gapsOf,
  meanOver,
  type Pair,
  pairedDifference,
  pairUp,
} from './paired.js';

export interface Arm {
  name: string;
  /** The fields that it sets. Null takes one away. */
  scene: JsonObject;
  /** An earlier arm that the simulator would see as the same. It is not asked again. */
  sameAs?: string;
}

export interface Test {
  /** Empty where the file names no tests. */
  name: string;
  /** The control first. */
  arms: readonly Arm[];
}

/** One scene, put to one user under one arm. */
export interface ArmCase extends Case {
  test: string;
  arm: string;
  /** The arm's place among all the tests' arms. */
  turn: number;
  /** The same under each arm of a test. */
  occasion: string;
  reserve?: number;
  /** Under a control: the occasion's level of each attribute. */
  segments?: Readonly<Record<string, string>>;
}

export interface ExperimentRun extends EvalRun {
  readonly cases: readonly ArmCase[];
  readonly tests: readonly Test[];
  /** Tests whose arms all look the same. */
  readonly refused: readonly string[];
  readonly record?: Standing;
}

interface About {
  test?: string;
  arm: string;
  question: string;
  kind: Question['kind'];
}

export interface ArmEffect extends About, Effect {
  control: string;
  /** The rate or the mean under the control, and under the arm. */
  means: { control: number; arm: number };
  lowerIsBetter: boolean;
  forecast?: EffectForecast;
}

/** `adjustedP` and `outcome` are of the difference from the effect outside the segment. */
export interface SegmentEffect extends About, Effect {
  by: string;
  segment: string;
}

export interface Winner {
  test?: string;
  question: string;
  /** Null where the best arms tie. */
  arm: string | null;
  /** It beats every other arm, after correction. */
  clear: boolean;
}

export interface ExperimentScores {
  version: 1;
  data: string;
  synthetic: boolean;
  model: string;
  memory: string;
  complete: boolean;
  users: number;
  tests: number;
  effects: ArmEffect[];
  winners: Winner[];
  segments: SegmentEffect[];
  merged: { test?: string; arm: string; sameAs: string }[];
  refused: readonly string[];
  /** Pairs of questions that lack an answer under the arm or its control, and are left out. */
  unanswered: number;
  record: Standing | null;
  usage: EvalRun['usage'];
}

/** One arm against its control, on one question. */
export interface Comparison {
  test: Test;
  arm: string;
  question: Question;
  /** Where both were asked it. */
  pairs: Pair<ArmCase>[];
  gaps: Gap<ArmCase>[];
}

const pairsOf = (arm: readonly ArmCase[] = [], control: readonly ArmCase[] = []): Pair<ArmCase>[] =>
  pairUp(arm, control, ({ occasion }) => occasion);

/** Leaving is no dislike, so its polarity is neutral, but no arm wins by driving users away. */
const prefersLess = (question: Question): boolean => polarityOf(question) === 'negative' || isLeaving(question);

/** For each test, its comparisons: by question, and then by arm. */
export function comparisonsOf({ tests, cases, questions, repeats }: ExperimentRun): Comparison[][] {
  const byTest = groupBy(cases, ({ test }) => test);
  return tests.map((test) => {
    const byArm = groupBy(byTest.get(test.name) ?? [], ({ arm }) => arm);
    const [control = '', ...others] = test.arms.flatMap(({ name, sameAs }) => (sameAs === undefined ? name : []));
    const paired = others.map((arm) => ({ arm, all: pairsOf(byArm.get(arm), byArm.get(control)) }));
    return questions.flatMap((question) => {
      const asks = (each: Case): boolean => each.questions.some(({ key }) => key === question.key);
      return paired.flatMap(({ arm, all }) => {
        const pairs = all.filter((pair) => asks(pair.arm) && asks(pair.control));
        return pairs.length > 0 ? [{ test, arm, question, pairs, gaps: gapsOf(pairs, repeats, question) }] : [];
      });
    });
  });
}

function aboutOf({ test, arm, question }: Comparison): About {
  return { test: test.name || undefined, arm, question: question.key, kind: question.kind };
}

/** Each test is a decision of its own, so its arms and questions are one family. */
function effectsOf(family: readonly Comparison[], record: Standing | undefined): ArmEffect[] {
  const found = corrected(family.map((comparison) => ({ ...pairedDifference(comparison.gaps), comparison })));
  return found.map(({ comparison, ...finding }) => {
    const { test, question, gaps } = comparison;
    const mean = (side: 'value' | 'base'): number => rounded(meanOver(gaps, (gap) => gap[side])?.value ?? 0, DIGITS);
    const isOnRecord = record?.questions?.includes(question.key);
    const effect = {
      ...effectOf(finding),
      lowerIsBetter: prefersLess(question) || Boolean(isOnRecord && record?.lowerIsBetter),
    };
    return {
      ...{ ...aboutOf(comparison), control: at(test.arms, 0).name, ...effect },
      means: { control: mean('base'), arm: mean('value') },
      forecast: record && isOnRecord ? forecastOf(record, effect) : undefined,
    };
  });
}

function winnersOf(family: readonly Comparison[], effects: readonly ArmEffect[], run: ExperimentRun): Winner[] {
  const entries = family.map((comparison, place) => ({ ...comparison, found: at(effects, place) }));
  return [...groupBy(entries, ({ question }) => question)].map(([question, own]) => {
    const { gaps, found } = at(own, 0);
    const sign = found.lowerIsBetter ? -1 : 1;
    const ranked = [
      { arm: found.control, merit: 0, cases: gaps.map(({ control }) => control) },
      ...own.map((each) => ({
        arm: each.arm,
        merit: sign * each.found.effect,
        cases: each.gaps.map(({ arm }) => arm),
      })),
    ].sort((a, b) => b.merit - a.merit);
    const [best, rivals] = [at(ranked, 0), ranked.slice(1)];
    const beats = (rival: typeof best): boolean => {
      const { p, value } = pairedDifference(gapsOf(pairsOf(best.cases, rival.cases), run.repeats, question));
      return p !== null && p * family.length < ALPHA && sign * (value ?? 0) > 0;
    };
    const isTied = at(rivals, 0).merit === best.merit;
    return {
      test: found.test,
      question: question.key,
      arm: isTied ? null : best.arm,
      clear: !isTied && rivals.every(beats),
    };
  });
}

function segmentsOf(family: readonly Comparison[]): SegmentEffect[] {
  const found = family.flatMap((comparison) => {
    const { gaps } = comparison;
    if (gaps.every(({ value, base }) => value === base)) return [];
    const attributes = new Set(gaps.flatMap(({ control }) => Object.keys(control.segments ?? {})));
    return [...attributes].flatMap((by) => {
      const levels = groupBy(gaps, ({ control }) => control.segments?.[by] ?? '');
      levels.delete('');
      return inKeyOrder(levels).flatMap(([segment, own]) => {
        const rest = [...levels].flatMap(([name, others]) => (name === segment ? [] : others));
        const apart = pairedDifference(own, rest);
        return apart.clusters < MIN_CLUSTERS ? [] : [{ ...apart, comparison, by, segment, own }];
      });
    });
  });
  return corrected(found).map(({ comparison, by, segment, own, adjustedP, outcome }) => ({
    ...{ ...aboutOf(comparison), by, segment },
    ...effectOf({ ...pairedDifference(own), adjustedP, outcome }),
  }));
}

/** Each arm's effect alone, for what reads a run without its segments. */
export function armEffects(run: ExperimentRun): ArmEffect[] {
  return comparisonsOf(run).flatMap((all) => effectsOf(answered(all), run.record));
}

const answered = (all: readonly Comparison[]): Comparison[] => all.filter(({ gaps }) => gaps.length > 0);

export function scoreExperiment(run: ExperimentRun): ExperimentScores {
  const { data, simulator, memory } = run.settings;
  const comparisons = comparisonsOf(run);
  const families = comparisons.map(answered).map((family) => ({ family, effects: effectsOf(family, run.record) }));
  return {
    ...{ version: 1, data: data.name, synthetic: data.synthetic, model: simulator.model, memory },
    complete: run.complete,
    users: new Set(run.cases.map(({ user }) => user)).size,
    tests: run.tests.length,
    effects: families.flatMap(({ effects }) => effects),
    winners: families.flatMap(({ family, effects }) => winnersOf(family, effects, run)),
    segments: families.flatMap(({ family }) => segmentsOf(family)),
    merged: run.tests.flatMap(({ name: test, arms }) =>
      arms.flatMap(({ name, sameAs }) =>
        sameAs === undefined ? [] : [{ test: test || undefined, arm: name, sameAs }],
      ),
    ),
    refused: run.refused,
    unanswered: sumBy(comparisons.flat(), ({ pairs, gaps }) => pairs.length - gaps.length),
    record: run.record ?? null,
    usage: run.usage,
  };
}
