// Reads what a simulator said of a choice, and completes it.
import { at } from '../base/collections.js';
import { isObject } from '../base/json.js';
import { seeded } from '../base/random.js';
import { oneLine, shorten } from '../base/strings.js';
import type { Scene } from '../trace/event.js';
import { drawPlaces, fitted } from '../trace/questions/chances.js';
import { type Choice, flagsOf, isChoice, ownChoices } from '../trace/questions/choice.js';
import { answerOf, idsOf, picksIn } from '../trace/questions/options.js';
import type { Question } from '../trace/taxonomy.js';
import type { Prediction, Target } from './target.js';

/** Throws, with what to give in place of the value. */
type Refuse = (wanted: string) => never;

const quoted = (id: string): string => `"${shorten(oneLine(id), 40)}"`;

function placeOf(id: string, ids: readonly string[], refuse: Refuse): number {
  const spellings = [id, id.trim(), id.trim().replace(/^(\d+)\.0$/, '$1')];
  const exact = spellings.map((each) => ids.indexOf(each)).find((place) => place >= 0);
  const place = exact ?? ids.findIndex((each) => each.toLowerCase() === id.trim().toLowerCase());
  return place >= 0
    ? place
    : refuse(`ids of this target's options, such as ${quoted(ids[0] ?? '')}, and not ${quoted(id)}`);
}

/** A table's cell holds a list or an object as JSON, or as Python prints it. */
function parsed(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  for (const text of [value, value.replaceAll("'", '"')]) {
    try {
      return JSON.parse(text);
    } catch {}
  }
  return value;
}

/** An id or a list of them, from a plug-in or a file. */
function readPicks(question: Choice, scene: Scene, value: unknown, refuse: Refuse): string {
  const ids = idsOf(question, scene);
  const given = [typeof value === 'string' && ids.includes(value) ? value : parsed(value)].flat();
  if (!given.every((id) => typeof id === 'string' || typeof id === 'number'))
    return refuse("an option's id, or a list of ids");
  return answerOf(given.map((id) => at(ids, placeOf(String(id), ids, refuse))));
}

/** Chances by id, or a list of them in the order of the options. */
function readChances(question: Choice, scene: Scene, value: unknown, refuse: Refuse): number[] {
  const ids = idsOf(question, scene);
  const given = parsed(value);
  const wanted = `a chance from 0 to 1 for each option: by id, or as a list of ${ids.length} in their order`;
  const stated: unknown[] = Array.isArray(given) ? given : ids.map(() => undefined);
  if (isObject(given)) for (const [id, chance] of Object.entries(given)) stated[placeOf(id, ids, refuse)] = chance;
  const isChance = (chance: unknown): chance is number | undefined =>
    chance === undefined || (typeof chance === 'number' && chance >= 0 && chance <= 1);
  if (typeof given !== 'object' || stated.length !== ids.length || !stated.every(isChance)) return refuse(wanted);
  return fitted(question, stated);
}

type Values = Readonly<Record<string, unknown>> | null | undefined;
type Given = Partial<Record<'answers' | 'second' | 'chances' | 'probabilities', Values>>;

/**
 * Reads the choices in what a plug-in or a file gave for a target. `rest` is all else that it gave. Their chances may
 * stand under `probabilities` too. `refuse` throws, given a question's key and what to give for it.
 */
export function splitChoices<G extends Given>(
  given: G,
  { scene, questions }: Pick<Target, 'scene' | 'questions'>,
  refuse: (key: string, wanted: string) => never,
): { rest: G; join<P extends Prediction>(prediction: P): P } {
  const named = (key: string): Choice | undefined =>
    questions.filter(isChoice).find((each) => each.key.toLowerCase() === key.trim().toLowerCase());
  const read = <T>(
    values: Values,
    reader: (question: Choice, scene: Scene, value: unknown, refuse: Refuse) => T,
  ): [string, T][] =>
    Object.entries(values ?? {}).flatMap(([key, value]): [string, T][] => {
      const question = named(key);
      if (!question || value === null || value === undefined || value === '') return [];
      return [[question.key, reader(question, scene, value, (wanted) => refuse(question.key, wanted))]];
    });
  const others = (values: Values): Values =>
    values && Object.fromEntries(Object.entries(values).filter(([key]) => !named(key)));
  const stray = Object.entries(others(given.chances) ?? {}).find(([, value]) => value !== null && value !== undefined);
  if (stray)
    refuse(
      shorten(oneLine(stray[0]), 60),
      '"chances" only for a choice of this target, and the chance of a yes under "probabilities"',
    );
  const [answers, second] = [read(given.answers, readPicks), read(given.second, readPicks)];
  const chances = [...read(given.probabilities, readChances), ...read(given.chances, readChances)];
  const added = (name: keyof Prediction, own: object | undefined, more: [string, unknown][]): object =>
    more.length > 0 ? { [name]: { ...own, ...Object.fromEntries(more) } } : {};
  const { chances: _, ...rest } = given;
  const parts = (['answers', 'second', 'probabilities'] as const).filter((name) => isObject(given[name]));
  return {
    rest: { ...(rest as G), ...Object.fromEntries(parts.map((name) => [name, others(given[name])])) },
    join: (prediction) => ({
      ...prediction,
      ...added('answers', prediction.answers, answers),
      ...added('second', prediction.second, second),
      ...added('chances', {}, chances),
    }),
  };
}

/** Without the yes-or-no questions that a choice among them answers. */
export function withoutFlags(questions: readonly Question[]): Question[] {
  const implied = questions.filter(isChoice).flatMap(flagsOf);
  return questions.filter(({ key }) => !implied.includes(key));
}

/**
 * Draws the picks of a choice that has chances alone. A choice among actions and its yes-or-no questions fill each
 * other in, so a simulator may answer either. `luck` seeds the draw.
 */
export function withChoicesSettled<P extends Prediction>(
  { id, scene, questions }: Pick<Target, 'id' | 'scene' | 'questions'>,
  prediction: P,
  ...luck: readonly (string | number)[]
): P {
  const choices = questions.filter(isChoice);
  if (choices.length === 0) return prediction;
  const answers = { ...prediction.answers };
  const probabilities = { ...prediction.probabilities };
  const all = { ...prediction.chances };
  for (const question of choices) {
    const { key } = question;
    const [ids, flags] = [idsOf(question, scene), flagsOf(question)];
    const covers = (values: object): boolean => flags.length > 0 && flags.every((flag) => flag in values);
    if (!all[key] && covers(probabilities))
      all[key] = fitted(
        question,
        flags.map((flag) => probabilities[flag]),
      );
    const chances = all[key];
    // A simulator may name just the action that it takes.
    if (covers(answers) || flags.some((flag) => answers[flag] === true))
      answers[key] ??= answerOf(ids.filter((_, place) => answers[at(flags, place)] === true));
    if (chances) {
      const places = drawPlaces(question, chances, seeded('choice', id, key, ...luck));
      answers[key] ??= answerOf(places.map((place) => at(ids, place)));
    }
    const answer = answers[key];
    if (typeof answer !== 'string') continue;
    for (const [place, flag] of flags.entries()) {
      answers[flag] ??= picksIn(answer).includes(at(ids, place));
      if (chances) probabilities[flag] ??= at(chances, place);
    }
  }
  const filled = (name: string, values: object): object => (Object.keys(values).length > 0 ? { [name]: values } : {});
  return { ...prediction, answers, ...filled('probabilities', probabilities), ...filled('chances', all) };
}

/** Moves the picks that came with chances to `own`, so that others are drawn in their place. */
export function withPicksSetAside<P extends Prediction>({ questions }: Pick<Target, 'questions'>, said: P): P {
  const isStated = (question: Choice): boolean =>
    Boolean(said.chances?.[question.key]) ||
    (flagsOf(question).length > 0 && flagsOf(question).every((flag) => said.probabilities?.[flag] !== undefined));
  const keys = questions
    .filter(isChoice)
    .filter(isStated)
    .flatMap((question) => [question.key, ...flagsOf(question)]);
  const [own, others] = [true, false].map((isOwn) =>
    Object.entries(said.answers).filter(([key]) => keys.includes(key) === isOwn),
  );
  return own?.length ? { ...said, answers: Object.fromEntries(others ?? []), own: Object.fromEntries(own) } : said;
}

/** With the same chance for every option of each choice, whatever was said of it. */
export function withChoicesGuessed<P extends Prediction>(
  target: Pick<Target, 'id' | 'scene' | 'questions'>,
  said: P,
  seed: number,
): P {
  const choices = ownChoices(target);
  if (choices.length === 0) return said;
  const evenly = (question: Choice): number[] => idsOf(question, target.scene).map((_, __, { length }) => 1 / length);
  const answers = Object.entries(said.answers).filter(([key]) => !choices.some((question) => question.key === key));
  const chances = { ...said.chances, ...Object.fromEntries(choices.map((each) => [each.key, evenly(each)])) };
  const guess = { ...said, answers: Object.fromEntries(answers), chances };
  return withChoicesSettled({ ...target, questions: choices }, guess, 'guess', seed);
}
