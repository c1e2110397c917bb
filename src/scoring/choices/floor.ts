// Skill's floor for a choice: popularity, the user's own repeats and position, in the mix that other users have shown.
import { at } from '../../base/collections.js';
import { isObject } from '../../base/json.js';
import type { Target } from '../../tasks/target.js';
import type { Crowd } from '../../trace/crowd.js';
import type { Event } from '../../trace/event.js';
import { popularityOf } from '../../trace/popularity.js';
import { ownChoices } from '../../trace/questions/choice.js';
import { type Evidence, evidenceOf } from './evidence.js';
import { createChooser, type Feature } from './logit.js';

/** What is recorded of a choice before it is made, for skill and the check. */
export interface ChoiceForecast {
  /** By option: the floor's chance, and how often other users had taken it. */
  chances: number[];
  popularity: number[];
  /** The places of the options that this user took before. For a fixed set, in their last choice. */
  repeats: number[];
}

export const isChoiceForecast = (value: unknown): boolean =>
  isObject(value) &&
  [value.chances, value.popularity, value.repeats].every((list) => Array.isArray(list) && list.every(Number.isFinite));

export function floorFeatures({ question, crowd, counts }: Evidence): Feature[] {
  const isPlaced = question.order === 'shown' && !question.options;
  return [
    Array.from(crowd.taken, (taken) => Math.log(taken + 0.5)),
    counts.map(Math.log1p),
    counts.map((count) => Number(count > 0)),
    counts.map((_, place) => (isPlaced ? Math.log1p(place) : 0)),
    counts.map((_, place) => Number(isPlaced && place === 0)),
  ];
}

export function createChoiceFloor(): (cue: {
  target: Target;
  past: readonly Event[];
  crowd: Crowd;
}) => Promise<{ choices?: Record<string, ChoiceForecast> }> {
  const choose = createChooser(floorFeatures);
  return async ({ target, past, crowd }) => {
    const choices: Record<string, ChoiceForecast> = {};
    for (const question of ownChoices(target)) {
      const evidence = evidenceOf(question, target.scene, past, await popularityOf(question, target.scene, crowd));
      const { ages } = evidence;
      choices[question.key] = {
        chances: await choose(evidence, crowd),
        popularity: Array.from(evidence.crowd.taken),
        repeats: [...ages.keys()].filter((place) => at(ages, place) < (question.options ? 1 : Infinity)),
      };
    }
    return Object.keys(choices).length > 0 ? { choices } : {};
  };
}
