import { flagsOf, isChoice } from '../../trace/questions/choice.js';
import { optionsOf } from '../../trace/questions/options.js';
import { wordsIn } from '../../trace/taxonomy.js';
import type { AnswerSet } from '../answer-set.js';
import { choiceIn } from '../choices/given.js';
import { othersPicks } from '../choices/others.js';
import { brierOf } from '../choices/ranks.js';
import type { Pair, Series } from './series.js';

/** A set's choices. A pair's truth and answer are how many options were taken. */
export function choiceSeriesIn({ questions, cases, predictions, forecasts, complete }: AnswerSet): Series[] {
  return questions.filter(isChoice).map((question) => {
    const { key } = question;
    const asked = cases.filter(
      ({ id, truth }) => truth[key] !== undefined && (complete !== false || predictions.has(id)),
    );
    const popularityOf = othersPicks(question, asked);
    const pairs = asked.map((target): Pair => {
      const { id, user, weight, scene } = target;
      const { taken, given } = choiceIn(question, target, predictions.get(id));
      const forecast = forecasts?.get(id)?.choices?.[key];
      return {
        ...{ id, user, weight, truth: taken.length, answer: given?.picks.length, given },
        floor: forecast && brierOf(forecast.chances, taken),
        offer: {
          options: optionsOf(question, scene),
          taken,
          popularity: forecast?.popularity ?? popularityOf(target),
          repeats: forecast?.repeats,
        },
      };
    });
    // Its yes-or-no questions have the same loss, and count it already.
    const component = flagsOf(question).length > 0 ? undefined : question.component;
    return { key, label: wordsIn(question.label, 'en'), type: 'choice', component, choice: question, pairs };
  });
}
