import { remembered } from '../../base/collections.js';
import { type List, listOf } from '../../base/lists.js';
import { numberColumns } from '../../base/number-column.js';
import type { Case } from '../../tasks/target.js';
import type { Scene } from '../../trace/event.js';
import { isSkewed, toScale } from '../../trace/scale.js';
import { isNumeric, isRate, kindOf, polarityOf, type Question, scenarioOf, wordsIn } from '../../trace/taxonomy.js';
import type { AnswerSet, Marked } from '../answer-set.js';
import { sceneFields } from '../floor/fields.js';
import type { FloorForecast } from '../floor/forecast.js';
import { FLOOR_VERSION, floorLoss, floorQuantileLoss } from '../floor/forecast.js';
import { bounded, type Fields, type Pair, type Series } from './series.js';

/** The name of the pool of all flags of one polarity, or of those in one scenario. */
export function poolName(polarity: 'positive' | 'negative', scenario?: string): string {
  return `${polarity} actions${scenario === undefined ? '' : ` in ${scenario}`}`;
}

/** An item is mostly shown with the same fields, so its targets share one copy of them. */
function fieldReader({ taxonomy }: AnswerSet): (scene: Scene) => Fields {
  const byItem = new Map<string | undefined, Fields>();
  return (scene) => {
    const scenario = taxonomy
      ? scenarioOf(taxonomy, scene.scenario)
      : { fields: Object.keys(scene.context).map((key) => ({ key })) };
    const [fields, last] = [sceneFields(scene, scenario), byItem.get(scene.item)];
    if (last && JSON.stringify(last) === JSON.stringify(fields)) return last;
    byItem.set(scene.item, fields);
    return fields;
  };
}

function fieldLabelsOf({ taxonomy }: AnswerSet, scenario?: string): Map<string, string> {
  const fields = taxonomy && scenario !== undefined ? scenarioOf(taxonomy, scenario).fields : [];
  return new Map(fields.flatMap(({ key, label }) => (label ? [[key, wordsIn(label, 'en')] as const] : [])));
}

interface Pairs {
  add(target: Case, fields: Fields, given: Marked | undefined, forecast: FloorForecast | undefined): void;
  all(): List<Pair>;
}

function createPairs(question: Question): Pairs {
  const { key } = question;
  const [targets, shown] = [[] as Case[], [] as Fields[]];
  const columns = numberColumns(
    'truth',
    'answer',
    'chance',
    'low',
    'median',
    'high',
    'second',
    'past',
    'floor',
    'floorOfQuantiles',
  );
  const read = (value: unknown): number | undefined => (kindOf(question).is(value) ? Number(value) : undefined);
  function pairAt(index: number): Pair {
    const { id, user, weight } = targets[index] as Case;
    const median = columns.median.get(index);
    return {
      id,
      user,
      weight,
      truth: columns.truth.get(index) as number,
      answer: columns.answer.get(index),
      chance: columns.chance.get(index),
      quantiles:
        median === undefined
          ? undefined
          : [columns.low.get(index) as number, median, columns.high.get(index) as number],
      second: columns.second.get(index),
      past: columns.past.get(index),
      floor: columns.floor.get(index),
      floorOfQuantiles: columns.floorOfQuantiles.get(index),
      fields: shown[index],
    };
  }
  return {
    add(target, fields, given, forecast) {
      const truth = Number(target.truth[key]);
      const expected = forecast?.version === FLOOR_VERSION ? forecast.questions[key] : undefined;
      const [low, median, high] = (!isRate(question) && given?.quantiles?.[key]) || [];
      targets.push(target);
      shown.push(fields);
      columns.truth.push(truth);
      columns.answer.push(read(given?.answers[key]));
      columns.chance.push(isRate(question) ? given?.probabilities?.[key] : undefined);
      columns.low.push(low);
      columns.median.push(median);
      columns.high.push(high);
      columns.second.push(read(given?.second?.[key]));
      columns.past.push(expected?.past);
      columns.floor.push(expected && floorLoss(expected, bounded(toScale(question, truth))));
      columns.floorOfQuantiles.push(expected && floorQuantileLoss(expected, bounded(toScale(question, truth))));
    },
    all: () => listOf(targets.length, pairAt),
  };
}

/** A set's yes-or-no questions and amounts. What an unfinished run has not reached yet is not skipped. */
export function seriesIn(answerSet: AnswerSet): Series[] {
  const asked = new Map<string, { scenario: string; pairs: Pairs }>();
  const fieldsOf = fieldReader(answerSet);
  for (const target of answerSet.cases) {
    const given = answerSet.predictions.get(target.id);
    const questions = target.questions.filter(
      (question) => isNumeric(question) && target.truth[question.key] !== undefined,
    );
    if (questions.length === 0 || (answerSet.complete === false && !given)) continue;
    const { scene } = target;
    const [fields, forecast] = [fieldsOf(scene), answerSet.forecasts?.get(target.id)];
    for (const question of questions) {
      const { pairs } = remembered(asked, question.key, () => ({
        scenario: scene.scenario,
        pairs: createPairs(question),
      }));
      pairs.add(target, fields, given, forecast);
    }
  }
  const isMixed = new Set([...asked.values()].map(({ scenario }) => scenario)).size > 1;
  return answerSet.questions.filter(isNumeric).map((question) => {
    const { key, component } = question;
    const { scenario, pairs } = asked.get(key) ?? {};
    const label = wordsIn(question.label, 'en');
    const polarity = polarityOf(question);
    const pools = polarity === 'positive' || polarity === 'negative' ? [poolName(polarity)] : [];
    return {
      key,
      label: isMixed ? `${label} (${scenario})` : label,
      fieldLabels: fieldLabelsOf(answerSet, scenario),
      type: isRate(question) ? 'flag' : isSkewed(question) ? 'skewed' : 'amount',
      pools: isMixed && polarity === 'positive' ? [...pools, poolName(polarity, scenario)] : pools,
      component,
      isApart: answerSet.drawnApart?.includes(key),
      pairs: pairs?.all() ?? [],
    };
  });
}
