// How often people and the simulator take each option of a fixed set, or whatever stands at each position of a slate.
import type { Choice } from '../../trace/questions/choice.js';
import { idsOf } from '../../trace/questions/options.js';
import type { AnswerSet } from '../answer-set.js';
import type { Estimate } from '../inference.js';
import { meanOf, roundedFigure } from '../measure.js';
import { choiceIn } from './given.js';

type Rate = Pick<Estimate, 'value' | 'interval'>;

/** Rates from 0 to 1, among the answered choices that had this place. */
export interface PlaceRates {
  /** From 1. */
  position: number;
  /** In a fixed set. */
  option?: string;
  n: number;
  real: Rate;
  simulated: Rate;
}

const MOST = { positions: 10, options: 30 };
const DIGITS = 4;

export function placeRates(question: Choice, { cases, predictions }: AnswerSet): PlaceRates[] {
  const made = cases.flatMap((target) => {
    if (target.truth[question.key] === undefined) return [];
    const { taken, given } = choiceIn(question, target, predictions.get(target.id));
    const { user, weight, scene } = target;
    return given ? [{ user, weight, size: idsOf(question, scene).length, real: taken, simulated: given.picks }] : [];
  });
  return Array.from({ length: MOST[question.options ? 'options' : 'positions'] }).flatMap((_, place) => {
    const own = made.filter(({ size }) => size > place);
    const [real, simulated] = (['real', 'simulated'] as const).map((side) =>
      meanOf(own, {
        cluster: ({ user }) => user,
        weight: ({ weight }) => weight,
        value: (each) => Number(each[side].includes(place)),
        max: 1,
      }),
    );
    if (!real || !simulated) return [];
    const rates = { real: roundedFigure(real, DIGITS), simulated: roundedFigure(simulated, DIGITS) };
    return [{ position: place + 1, option: question.options?.[place], n: own.length, ...rates }];
  });
}
