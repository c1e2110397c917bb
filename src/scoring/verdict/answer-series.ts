import { remembered } from '../../base/collections.js';
import type { Case } from '../../tasks/target.js';
import { isSkewed, toScale } from '../../trace/scale.js';
import { isNumeric, isRate, kindOf, polarityOf, type Question, scenarioOf, wordsIn } from '../../trace/taxonomy.js';
import type { AnswerSet } from '../answer-set.js';
import { sceneFields } from '../floor/fields.js';
import { FLOOR_VERSION, floorLoss, floorQuantileLoss } from '../floor/forecast.js';
import { bounded, type Fields, type Pair, type Series } from './series.js';

/** The name of the pool of all flags of one polarity, or of those in one scenario. */
export function poolName(polarity: 'positive' | 'negative', scenario?: string): string {
  return `${polarity} actions${scenario === undefined ? '' : ` in ${scenario}`}`;
}

/** Each case's fields are read once, however often its answers are graded. */
const knownFields = new WeakMap<Case, Fields>();

function fieldsOf(target: Case, { taxonomy }: AnswerSet): Fields {
  const { scene } = target;
  const scenario = taxonomy
    ? scenarioOf(taxonomy, scene.scenario)
    : { fields: Object.keys(scene.context).map((key) => ({ key })) };
  return remembered(knownFields, target, () => sceneFields(scene, scenario));
}

function pairOf(target: Case, question: Question, answerSet: AnswerSet): Pair {
  const { id, user, weight } = target;
  const { key } = question;
  const given = answerSet.predictions.get(id);
  const read = (value: unknown): number | undefined => (kindOf(question).is(value) ? Number(value) : undefined);
  const truth = Number(target.truth[key]);
  const forecast = answerSet.forecasts?.get(id);
  const expected = forecast?.version === FLOOR_VERSION ? forecast.questions[key] : undefined;
  return {
    id,
    user,
    weight,
    truth,
    answer: read(given?.answers[key]),
    chance: isRate(question) ? given?.probabilities?.[key] : undefined,
    quantiles: isRate(question) ? undefined : given?.quantiles?.[key],
    second: read(given?.second?.[key]),
    past: expected?.past,
    floor: expected && floorLoss(expected, bounded(toScale(question, truth))),
    floorOfQuantiles: expected && floorQuantileLoss(expected, bounded(toScale(question, truth))),
    fields: fieldsOf(target, answerSet),
  };
}

/** A set's yes-or-no questions and amounts. What an unfinished run has not reached yet is not skipped. */
export function seriesIn(answerSet: AnswerSet): Series[] {
  const asked = new Map<string, { scenario: string; pairs: Pair[] }>();
  for (const target of answerSet.cases) {
    if (answerSet.complete === false && !answerSet.predictions.has(target.id)) continue;
    for (const question of target.questions) {
      if (!isNumeric(question) || target.truth[question.key] === undefined) continue;
      const { pairs } = remembered(asked, question.key, () => ({ scenario: target.scene.scenario, pairs: [] }));
      pairs.push(pairOf(target, question, answerSet));
    }
  }
  const isMixed = new Set([...asked.values()].map(({ scenario }) => scenario)).size > 1;
  return answerSet.questions.filter(isNumeric).map((question) => {
    const { key, component } = question;
    const { scenario, pairs = [] } = asked.get(key) ?? {};
    const label = wordsIn(question.label, 'en');
    const polarity = polarityOf(question);
    const pools = polarity === 'positive' || polarity === 'negative' ? [poolName(polarity)] : [];
    return {
      key,
      label: isMixed ? `${label} (${scenario})` : label,
      type: isRate(question) ? 'flag' : isSkewed(question) ? 'skewed' : 'amount',
      pools: isMixed && polarity === 'positive' ? [...pools, poolName(polarity, scenario)] : pools,
      component,
      isApart: answerSet.drawnApart?.includes(key),
      pairs,
    };
  });
}
