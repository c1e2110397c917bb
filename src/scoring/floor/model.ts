// The floor: for each question, a regression on the user's own past mean and on the scene's fields. It learns from a
// panel of events in time order, and a target meets it as it stood before that target.
import { at, remembered } from '../../base/collections.js';
import { significant } from '../../base/significant.js';
import type { Target } from '../../tasks/target.js';
import type { Tally } from '../../trace/crowd.js';
import { type Event, endOf } from '../../trace/event.js';
import { logistic, logitOf, toScale } from '../../trace/scale.js';
import { seenFields } from '../../trace/scene.js';
import { isNumeric, isRate, kindOf, type Question, scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import { bounded, type Fields } from '../verdict/series.js';
import { sceneFields } from './fields.js';
import { type Expectation, FLOOR_LEVELS, FLOOR_VERSION, type FloorForecast } from './forecast.js';
import { createRegression, INTERCEPT, type Inputs, OWN_PAST, type Regression, slotOf, weighed } from './regression.js';

/** A user's mean is shrunk as if by this many events at everyone's. */
const PRIOR_EVENTS = 10;
/** The model is kept each time that it has met this many times more events. */
const GROWTH = 1.2;
/** An amount's spread is that of the model's latest errors, or with too few of them, of the user's latest values. */
const ERRORS = { fewest: 30, most: 1000 };
/** A quantity is read as a line, and as steps of half a standard deviation, up to this far from its mean. */
const FARTHEST = 3;

interface Moments {
  count: number;
  sum: number;
  squares: number;
}

interface Learnt {
  everyone: Tally;
  weights: Float32Array;
  errors?: number[];
}

interface Stage {
  /** Every event that it rests on had ended by then. */
  time: number;
  quantities: ReadonlyMap<string, Moments>;
  questions: ReadonlyMap<string, Learnt>;
}

export interface FloorModel {
  readonly taxonomy: Taxonomy;
  readonly stages: readonly Stage[];
}

const noMoments = (): Moments => ({ count: 0, sum: 0, squares: 0 });
const NOTHING: Tally = { count: 0, sum: 0 };
const logged = (value: number): number => Math.sign(value) * Math.log1p(Math.abs(value));
const short = (value: number): number => significant(value, 4);

function add(moments: Moments, value: number): void {
  moments.count += 1;
  moments.sum += value;
  moments.squares += value * value;
}

function fieldInputs(scenario: string, fields: Fields, quantities: Stage['quantities']): Inputs {
  return Object.entries(fields).flatMap(([key, value]): Inputs => {
    if (typeof value === 'string') return [[slotOf(`${key}=${value}`), 1]];
    const { count, sum, squares } = quantities.get(`${scenario} ${key}`) ?? noMoments();
    const deviation = Math.sqrt(squares / count - (sum / count) ** 2);
    if (!(deviation > 1e-6)) return [];
    const z = Math.max(-FARTHEST, Math.min(FARTHEST, (logged(value) - sum / count) / deviation));
    return [
      [slotOf(key), z],
      [slotOf(`${key}~${Math.floor(2 * z)}`), 1],
    ];
  });
}

/** Where the regression starts from: the user's shrunk mean, and how far that lies from everyone's. */
function startOf(question: Question, everyone: Tally, own: Tally): { offset: number; past: number; inputs: Inputs } {
  const isFlag = isRate(question);
  const prior = isFlag ? { count: 1, sum: 0.5 } : NOTHING;
  const usual = (everyone.sum + own.sum + prior.sum) / (everyone.count + own.count + prior.count || 1);
  const mean = (own.sum + PRIOR_EVENTS * usual) / (own.count + PRIOR_EVENTS);
  const lean = isFlag ? logitOf(mean) - logitOf(usual) : mean - usual;
  const inputs: Inputs = [
    [INTERCEPT, 1],
    [OWN_PAST, lean],
  ];
  return { offset: isFlag ? logitOf(mean) : mean, past: mean - usual, inputs };
}

function quantilesOf(values: readonly number[]): number[] {
  const sorted = new Float64Array(values).sort();
  return FLOOR_LEVELS.map((level) => sorted[Math.floor(level * sorted.length)] ?? 0);
}

function eachOutcome(event: Event, taxonomy: Taxonomy, take: (question: Question, value: number) => void): void {
  for (const question of scenarioOf(taxonomy, event.scenario).questions) {
    const outcome = event.outcomes[question.key];
    if (outcome !== undefined) take(question, bounded(toScale(question, outcome)));
  }
}

/** `panel` holds some users' events. */
export function fitFloor(taxonomy: Taxonomy, panel: readonly (readonly Event[])[]): FloorModel {
  const queue = panel
    .flatMap((events) => {
      const own = new Map<string, Moments>();
      return events.map((event) => ({ event, own, end: endOf(event) }));
    })
    .sort((a, b) => a.end - b.end);
  const quantities = new Map<string, Moments>();
  const learners = new Map<string, { everyone: Moments; regression: Regression; errors: number[] }>();
  const stages: Stage[] = [];

  function keep(time: number): void {
    const learnt = [...learners].map(([key, { everyone, regression, errors }]): [string, Learnt] => {
      const spread = errors.length >= ERRORS.fewest ? quantilesOf(errors.slice(-ERRORS.most)) : undefined;
      return [key, { everyone: { ...everyone }, weights: regression.weights.slice(), errors: spread }];
    });
    stages.push({ time, quantities: structuredClone(quantities), questions: new Map(learnt) });
  }

  let due = PRIOR_EVENTS;
  for (const [place, { event, own, end }] of queue.entries()) {
    const scenario = scenarioOf(taxonomy, event.scenario);
    const context = Object.fromEntries(seenFields(event, scenario).map(({ key, value }) => [key, value]));
    const fields = sceneFields({ item: event.item, context }, scenario);
    const seen = fieldInputs(scenario.key, fields, quantities);
    eachOutcome(event, taxonomy, (question, outcome) => {
      const isFlag = isRate(question);
      const start = () => ({ everyone: noMoments(), regression: createRegression(isFlag), errors: [] });
      const { everyone, regression, errors } = remembered(learners, question.key, start);
      const mine = remembered(own, question.key, noMoments);
      const { offset, inputs } = startOf(question, everyone, mine);
      // The very first amount has nothing to be measured from.
      const error = everyone.count > 0 ? regression.learn(offset, [...inputs, ...seen], outcome) : undefined;
      if (!isFlag && error !== undefined) errors.push(error);
      add(everyone, outcome);
      add(mine, outcome);
    });
    for (const [key, value] of Object.entries(fields)) {
      if (typeof value === 'number') add(remembered(quantities, `${scenario.key} ${key}`, noMoments), logged(value));
    }
    if (place + 1 < due) continue;
    keep(end);
    due = Math.ceil(due * GROWTH);
  }
  if (queue.length > 0) keep(at(queue, queue.length - 1).end);
  return { taxonomy, stages };
}

/** Follows one user. Each call's past begins with the one before it. */
export function followFloor({
  taxonomy,
  stages,
}: FloorModel): (target: Target, past: readonly Event[]) => FloorForecast {
  const own = new Map<string, Moments>();
  const amounts = new Map<string, number[]>();
  let counted = 0;

  function expect(question: Question, learnt: Learnt | undefined, seen: Inputs): Expectation {
    const mine = own.get(question.key) ?? NOTHING;
    const start = startOf(question, learnt?.everyone ?? NOTHING, mine);
    const value = start.offset + (learnt ? weighed(learnt.weights, [...start.inputs, ...seen]) : 0);
    const past = mine.count > 0 ? short(start.past) : undefined;
    if (isRate(question)) return { chance: short(logistic(value)), past };
    const { min = -Infinity, max = Infinity } = kindOf(question).facts(question);
    const latest = (): number[] => quantilesOf(amounts.get(question.key)?.slice(-ERRORS.most) ?? []);
    const quantiles = learnt?.errors?.map((error) => value + error) ?? latest();
    const [low, high] = [toScale(question, min), toScale(question, max)];
    return { quantiles: quantiles.map((each) => short(Math.min(high, Math.max(low, each)))), past };
  }

  return ({ scene, questions }, past) => {
    for (; counted < past.length; counted++) {
      eachOutcome(at(past, counted), taxonomy, (question, outcome) => {
        add(remembered(own, question.key, noMoments), outcome);
        if (!isRate(question)) remembered(amounts, question.key, () => []).push(outcome);
      });
    }
    const stage = stages.findLast(({ time }) => time <= scene.time);
    const fields = sceneFields(scene, scenarioOf(taxonomy, scene.scenario));
    const seen = fieldInputs(scene.scenario, fields, stage?.quantities ?? new Map());
    const expected = questions
      .filter(isNumeric)
      .map((question) => [question.key, expect(question, stage?.questions.get(question.key), seen)]);
    return { version: FLOOR_VERSION, questions: Object.fromEntries(expected) };
  };
}
