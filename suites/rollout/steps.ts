// A step as an event for the past, and as numbers for the check.

import type { Deeds } from '../../src/scoring/survival.js';
import type { Activity } from '../../src/scoring/verdict/sessions.js';
import type { Answers } from '../../src/tasks/target.js';
import type { Action, Event, Scene } from '../../src/trace/event.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { picksIn } from '../../src/trace/questions/options.js';
import { isSkewed } from '../../src/trace/scale.js';
import { appliesTo } from '../../src/trace/scene.js';
import { isLeaving, LEAVES } from '../../src/trace/sessions.js';
import { isNumeric, isRate, type Question, scenarioOf, type Taxonomy, wordsIn } from '../../src/trace/taxonomy.js';

export function questionsAt({ scenario, context }: Scene, taxonomy: Taxonomy): Question[] {
  return scenarioOf(taxonomy, scenario).questions.filter((question) => appliesTo(question, context));
}

/** A choice counts by how many options were taken, where that can vary and its flags do not tell it already. */
const isCounted = (question: Question): boolean =>
  isNumeric(question) || (isChoice(question) && !('flags' in question.truth) && (question.several || question.none));

export function deedsOf(questions: readonly Question[], answers: Answers): Deeds {
  const counts = questions.filter(isCounted).map((question) => {
    const answer = answers[question.key];
    const count = typeof answer === 'string' ? picksIn(answer).length : Number(answer);
    return [isLeaving(question) ? LEAVES : question.key, answer === undefined ? null : count];
  });
  return Object.fromEntries(counts);
}

export function activitiesIn({ scenarios }: Taxonomy): Activity[] {
  return scenarios.flatMap(({ key: scenario, questions }) =>
    questions
      .filter((question) => isCounted(question) && !isLeaving(question))
      .map((question) => ({
        key: question.key,
        label: `${wordsIn(question.label, 'en')}${scenarios.length > 1 ? ` (${scenario})` : ''}`,
        type: isRate(question) ? 'flag' : isSkewed(question) ? 'skewed' : 'amount',
        // Stars do not add up.
        adds: isRate(question) || isSkewed(question) || isChoice(question),
      })),
  );
}

function actionsFor(question: Question, answer: Answer): Action[] {
  const { truth } = question;
  if ('flags' in truth) return [];
  if ('field' in truth)
    return [{ type: truth.action, [truth.field]: isChoice(question) ? picksIn(String(answer)) : answer }];
  if ('fields' in truth) return [{ type: truth.action, [truth.fields[0] ?? 'value']: answer }];
  if ('first' in truth) return [{ type: truth.first, [truth.flag]: answer }];
  return answer === true ? [{ type: question.action }] : [];
}

/** What the simulator did, as the log would hold it. */
export function eventOf(scene: Scene, answers: Answers, index: number, taxonomy: Taxonomy): Event {
  const { turns: _, ...shown } = scene;
  const given = questionsAt(scene, taxonomy).flatMap((question) => {
    const answer = answers[question.key];
    return answer === undefined ? [] : [{ question, answer }];
  });
  return {
    ...shown,
    index,
    actions: given.flatMap(({ question, answer }) => actionsFor(question, answer)),
    outcomes: Object.fromEntries(
      given.flatMap(({ question, answer }) => (isNumeric(question) ? [[question.key, Number(answer)]] : [])),
    ),
    tags: given.some(({ question, answer }) => isLeaving(question) && answer) ? [LEAVES] : [],
  };
}
