import type { Json, JsonObject } from '../../../src/base/json.js';
import { type Seen, wordsOf } from './values.js';

/** Starts every text that the probing makes up. */
export const MARK = 'omni-probe-';

/** A shorter id may be a counter, and then things of two kinds share it. */
const UNIQUE_ID_LENGTH = 10;
const VERB = /^(add|create|new|make|save|send|set|put|edit|update|move|delete|remove|by|id)$/;

const isMarked = (value: Json | undefined): boolean =>
  [value].flat().some((part) => typeof part === 'string' && part.startsWith(MARK));

/** What a tool works on, such as `note` for `create_note` and for `notes_create`. */
function nounOf(tool: string): string | undefined {
  return wordsOf(tool).findLast((word) => !VERB.test(word));
}

function keeping(object: JsonObject, keeps: (key: string, value: Json | undefined) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => keeps(key, value)));
}

/**
 * A write's result may show the user's own things too, such as the folder that a new note went into. Only an object
 * with the probing's mark is taken from it, and of that only the marked values and its own id.
 */
export function ownParts(given: Seen): Seen {
  return given
    .filter(({ object }) => Object.values(object).some(isMarked))
    .map(({ tool, object }) => {
      const isOwnId = (key: string): boolean => ['id', `${nounOf(tool)} id`].includes(wordsOf(key).join(' '));
      return { tool, object: keeping(object, (key, value) => isMarked(value) || isOwnId(key)) };
    });
}

/** What a write may be aimed at. The id of the probing's note 3 must not reach the user's folder 3. */
export function targetsFor(writer: string, made: Seen): Seen {
  return made.map(({ tool, object }) => ({
    tool,
    object: keeping(
      object,
      (key, value) =>
        key !== 'id' || nounOf(tool) === nounOf(writer) || JSON.stringify(value).length >= UNIQUE_ID_LENGTH,
    ),
  }));
}
