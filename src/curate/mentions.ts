// Where a record names a user by their id.

import { wholeWord } from './details/spans.js';
import { pseudonymOf } from './pseudonyms.js';

const PERSON_KEY =
  /user|uid|author|owner|buyer|seller|customer|member|account|speaker|friend|sender|recipient|creator|follow/i;
const ONLY_PERSON = new RegExp(`^(?:${PERSON_KEY.source})s?$`, 'i');
export const CODE_KEY = /(?:^|_|[a-z])(?:id|Id|ID|sku|code)s?$/;
export const DIGITS = /^\W{0,2}-?\d+$/;
/** A shorter id, such as 42, is also a price or an age. */
const SHORTEST_MENTION = 6;
const TOKEN = /\w(?:[\w.-]*\w)?/g;
const NOT_A_WORD = /[\d_]/;

interface Mentions {
  /** The new id, where a field's whole value names a user. */
  inField(user: string, key: string, value: string | number): string | undefined;
  /** The text with `<USER>` for the record's own user, and for any id that could be no word or number. */
  inText(user: string, text: string): string;
}

export function mentionsOf(ids: ReadonlySet<string>, salt: string): Mentions {
  const distinctive = new Set(
    [...ids].filter((id) => id.length >= SHORTEST_MENTION && NOT_A_WORD.test(id) && /[a-z]/i.test(id)),
  );
  // A long number has a mark of two characters before it.
  const longest = 2 + [...ids].reduce((most, id) => Math.max(most, id.length), 0);
  return {
    inField(user, key, value) {
      const text = String(value);
      if (text.length > longest) return undefined;
      const isNumber = DIGITS.test(text);
      const id = isNumber ? text.replace(/^[^\d-]+/, '') : text;
      if (!ids.has(id)) return undefined;
      // A small number under `user_level` names no one.
      const isNamed = PERSON_KEY.test(key) && (!isNumber || CODE_KEY.test(key) || ONLY_PERSON.test(key));
      const isOwn = id === user && id.length >= SHORTEST_MENTION;
      return isNamed || isOwn || distinctive.has(id) ? pseudonymOf(salt, 'user', id) : undefined;
    },
    inText(user, given) {
      const hasOwn = user.length >= SHORTEST_MENTION && given.includes(user);
      const text = hasOwn ? given.replace(new RegExp(wholeWord(user), 'g'), '<USER>') : given;
      if (distinctive.size === 0 || !NOT_A_WORD.test(text)) return text;
      return text.replace(TOKEN, (token) => (distinctive.has(token) ? '<USER>' : token));
    },
  };
}
