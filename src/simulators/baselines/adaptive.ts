import { significant } from '../../base/significant.js';
import { createChooser } from '../../scoring/choices/logit.js';
import { withChoicesSettled } from '../../tasks/choices.js';
import { isChoice } from '../../trace/questions/choice.js';
import type { Answer } from '../../trace/questions/kind.js';
import { amountOf, logistic } from '../../trace/scale.js';
import { isAmount, isNumeric, isRate, kindOf, type Question, scenarioOf } from '../../trace/taxonomy.js';
import { choiceFeatures } from '../adaptive/choice-features.js';
import { createCrowdLearner } from '../adaptive/crowd-learner.js';
import { drawerOf } from '../adaptive/draw.js';
import { luckOf } from '../adaptive/luck.js';
import { createOwnForecaster, figureFor, type OwnForecast } from '../adaptive/own-forecast.js';
import { createHabits } from '../habits.js';
import { optionsOf } from '../options.js';
import type { Recall, Response, Simulator, SimulatorFactory, Situation, Tools } from '../types.js';
import { choiceEvidence } from './simple-choices.js';

/** With no yes among the recalled events, no cut has any F1. */
const EVEN_ODDS = 0.5;

/** Gives the answers to a target's yes-or-no and number questions, for any repeat. */
type Decide = (forecasts: readonly OwnForecast[], situation: Situation) => Promise<(repeat: number) => Response>;

function simulatorOf(tools: Tools, decide: Decide): Simulator {
  const { taxonomy, language } = tools;
  optionsOf(tools, '--model baseline:adaptive', {});
  const own = createOwnForecaster(tools);
  const choose = createChooser(choiceFeatures);
  /** A target's repeats come one after another, and differ only in their draws. */
  let last: { situation: Situation; decided: ReturnType<Decide> } | undefined;

  function repeated(question: Question, { events, figures }: Recall): Answer {
    const written = createHabits(taxonomy).catchUp(events).lastAnswer(question);
    return written ?? figureFor(figures, 'words', question.key)?.text ?? kindOf(question).fallback(question, language);
  }

  async function answer(situation: Situation): Promise<Response> {
    const { target, recall, repeat } = situation;
    if (last?.situation.target !== target || last.situation.recall !== recall)
      last = { situation, decided: own.forecast(situation).then((forecasts) => decide(forecasts, situation)) };
    const { answers, ...rest } = (await last.decided)(repeat);
    const all = target.questions.flatMap((question) => {
      if (isChoice(question)) return [];
      const given = isNumeric(question) ? answers[question.key] : repeated(question, recall);
      return given === undefined ? [] : [[question.key, given] as const];
    });
    const chances: Record<string, number[]> = {};
    for (const evidence of await choiceEvidence(target, recall.events, situation.crowd, true))
      chances[evidence.question.key] = await choose(evidence, situation.crowd);
    const response = { answers: Object.fromEntries(all), ...rest, ...(Object.keys(chances).length > 0 && { chances }) };
    return withChoicesSettled(target, response, tools.seed, repeat);
  }

  return { answer, inTurn: true, leave: ({ id }) => own.leave(id) };
}

/** A regression for each user, corrected by one that the crowd shares. Its answers are draws from its chances. */
export const adaptive: SimulatorFactory = (tools) => {
  const learntFrom = createCrowdLearner(tools.taxonomy);
  return simulatorOf(tools, async (forecasts, situation) => {
    if (forecasts.length === 0) return () => ({ answers: {} });
    const { target, crowd } = situation;
    const scenario = scenarioOf(tools.taxonomy, target.scene.scenario);
    const draw = drawerOf(situation, scenario, forecasts, await learntFrom(crowd, scenario));
    return (repeat) => draw(luckOf(tools.seed, target, repeat, situation.runsFree));
  });
};

/** The user's own regression alone, with the answers that the paper's scores pay for: the best cut for F1, and typical amounts. */
export const adaptiveForF1: SimulatorFactory = (tools) =>
  simulatorOf(tools, async (forecasts) => () => ({
    answers: Object.fromEntries(
      forecasts.map(({ question, value, threshold = EVEN_ODDS }) => [
        question.key,
        isAmount(question) ? amountOf(question, value) : logistic(value) >= threshold,
      ]),
    ),
    probabilities: Object.fromEntries(
      forecasts
        .filter(({ question }) => isRate(question))
        .map(({ question, value }) => [question.key, significant(logistic(value), 6)]),
    ),
  }));
