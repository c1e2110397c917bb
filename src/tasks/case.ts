import { cutToTokens, fitsTokens, type Tokenizer } from '../text/tokenizer.js';
import type { Event, Scene, Turn } from '../trace/event.js';
import { seenFields } from '../trace/scene.js';
import { kindOf, type Question, type Scenario } from '../trace/taxonomy.js';
import { utteranceOf } from '../trace/values.js';
import type { Protocol } from './protocol.js';
import type { Case, Target } from './target.js';

const MOST_DIALOGUE_TOKENS = 4000;

/** The newest turns that fit. */
function fitTurns(turns: readonly Turn[], tokenizer: Tokenizer): Turn[] {
  // A token has at least one byte, and most dialogues pass on that alone.
  if (Buffer.byteLength(turns.map(({ text }) => text).join('')) <= MOST_DIALOGUE_TOKENS) return [...turns];
  const kept: Turn[] = [];
  let room = MOST_DIALOGUE_TOKENS;
  for (const turn of turns.toReversed()) {
    room -= fitsTokens(turn.text, room, tokenizer) ? tokenizer.count(turn.text) : Infinity;
    if (room < 0 && kept.length === 0)
      return [{ ...turn, text: cutToTokens(turn.text, MOST_DIALOGUE_TOKENS, tokenizer) }];
    if (room < 0) break;
    kept.unshift(turn);
  }
  return kept;
}

export function sceneOf(event: Event, scenario: Scenario, tokenizer: Tokenizer): Scene {
  const { time, timeText, precision, item } = event;
  const context = Object.fromEntries(seenFields(event, scenario).map(({ key, value }) => [key, value]));
  const before = scenario.questions.flatMap((question) =>
    question.kind === 'text' ? (utteranceOf(event, question.truth)?.before ?? []) : [],
  );
  const turns = before.length > 0 ? fitTurns(before, tokenizer) : undefined;
  return { scenario: scenario.key, time, timeText, precision, item, context, turns };
}

/** Takes an event apart into what the user saw and what they did. `questions` are the scenario's, under the protocol. */
export function caseOf(
  event: Event,
  place: Pick<Case, 'user' | 'weight' | 'pastSize'>,
  rules: { scenario: Scenario; questions: readonly Question[]; protocol: Protocol; tokenizer: Tokenizer },
): Case {
  const asked = rules.questions
    .map((question) => ({ question, truth: kindOf(question).truth(question, event) }))
    .filter(({ question, truth }) => rules.protocol.asks(question, event, truth !== undefined));
  const truths = asked.flatMap(({ question, truth }) => {
    const value = truth ?? (question.kind === 'text' ? '' : undefined);
    return value === undefined ? [] : [[question.key, value] as const];
  });
  return {
    id: `${place.user}:${event.index}`,
    user: place.user,
    weight: place.weight,
    pastSize: place.pastSize,
    index: event.index,
    scene: sceneOf(event, rules.scenario, rules.tokenizer),
    questions: asked.map(({ question }) => question),
    truth: Object.fromEntries(truths),
  };
}

/** A new value that holds no truth and no weight, whatever a plug-in looks for in it. */
export function targetOf({ id, user, scene, questions }: Target): Target {
  return { id, user, scene, questions };
}
