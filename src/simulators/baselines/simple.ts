import { drawFor } from '../../base/hash.js';
import { significant } from '../../base/significant.js';
import type { Evidence as ChoiceEvidence } from '../../scoring/choices/evidence.js';
import { withChoicesSettled } from '../../tasks/choices.js';
import type { Prediction, Target } from '../../tasks/target.js';
import type { Tallies, Tally } from '../../trace/crowd.js';
import type { Language, Scene } from '../../trace/event.js';
import { isChoice } from '../../trace/questions/choice.js';
import type { Answer } from '../../trace/questions/kind.js';
import { isAmount, isNumeric, isRate, kindOf, type Question } from '../../trace/taxonomy.js';
import { numberIn } from '../../trace/values.js';
import { createHabits, type Habit, type Habits } from '../habits.js';
import { optionsOf } from '../options.js';
import type { SimulatorFactory } from '../types.js';
import { CHOICE_RULES, choiceEvidence } from './simple-choices.js';

interface Facts {
  question: Question;
  scene: Scene;
  own: Habit | undefined;
  crowd: Tally | undefined;
}

const meanOf = (tally: Tally | undefined): number | undefined => (tally?.count ? tally.sum / tally.count : undefined);

function least({ question }: Facts): number {
  return kindOf(question).facts(question).min ?? 0;
}

function most(facts: Facts): number {
  const { question, scene } = facts;
  if (isRate(question)) return 1;
  const whole =
    'scale' in question && typeof question.scale === 'string' ? numberIn(scene.context[question.scale]) : undefined;
  return whole ?? kindOf(question).facts(question).max ?? population(facts);
}

function population(facts: Facts): number {
  return meanOf(facts.crowd) ?? least(facts);
}

/** Each gives the chance of a yes, or a number. One that lacks the user's own record falls back on the crowd's. */
const RULES = {
  never: least,
  always: most,
  population,
  'user-rate': (facts) => meanOf(facts.own) ?? population(facts),
  'repeat-last': (facts) => facts.own?.last ?? least(facts),
} as const satisfies Record<string, (facts: Facts) => number>;

type SimpleBaseline = keyof typeof RULES;
export const SIMPLE_BASELINES = Object.keys(RULES) as SimpleBaseline[];

interface Evidence {
  habits: Habits;
  crowd: Tallies;
  choices: readonly ChoiceEvidence[];
  language: Language;
  seed: number;
  repeat: number;
}

export function simpleAnswers(name: SimpleBaseline, target: Target, evidence: Evidence): Prediction {
  const { habits, crowd, language, seed, repeat } = evidence;
  const isPersonal = name === 'user-rate' || name === 'repeat-last';
  const answers: Record<string, Answer> = {};
  const probabilities: Record<string, number> = {};
  for (const question of target.questions) {
    const { key } = question;
    if (isChoice(question)) continue;
    if (!isNumeric(question)) {
      const last = isPersonal ? (habits.lastAnswer(question) ?? '') : '';
      answers[key] = last === '' ? kindOf(question).fallback(question, language) : last;
      continue;
    }
    const value = RULES[name]({ question, scene: target.scene, own: habits.of(question), crowd: crowd[key] });
    const rounded = significant(value, 6);
    if (isRate(question)) probabilities[key] = rounded;
    const isYes = (): boolean => value >= 1 || (value > 0 && drawFor('answer', seed, target.id, key, repeat) < value);
    answers[key] = isRate(question) ? isYes() : rounded;
  }
  const stated = evidence.choices.map((each) => [each.question.key, CHOICE_RULES[name](each)]);
  const prediction =
    stated.length > 0 ? { answers, probabilities, chances: Object.fromEntries(stated) } : { answers, probabilities };
  return withChoicesSettled(target, prediction, seed, repeat);
}

/** As a simulator, a simple baseline sees only the events that its memory recalled. */
export function simpleBaseline(name: SimpleBaseline): SimulatorFactory {
  return (tools) => {
    const { taxonomy, language, seed } = tools;
    optionsOf(tools, `--model baseline:${name}`, {});
    return {
      async answer({ target, recall, crowd, repeat }) {
        const habits = createHabits(taxonomy).catchUp(recall.events);
        const choices = await choiceEvidence(target, recall.events, crowd);
        const prediction = simpleAnswers(name, target, {
          habits,
          choices,
          crowd: await crowd.rates(),
          language,
          seed,
          repeat,
        });
        // It has one value for each amount, and is sure of it.
        const sure = target.questions.filter(isAmount).map(({ key }) => [key, Array(3).fill(prediction.answers[key])]);
        return { ...prediction, quantiles: Object.fromEntries(sure) };
      },
    };
  };
}
