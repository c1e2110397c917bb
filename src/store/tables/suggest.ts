// Guesses each column's use from its name and its values, for the user to correct.
import { isId } from './field-roles.js';
import type { Recipe } from './recipe.js';
import { ITEM } from './screen/leaks.js';
import { folded, keyOf } from './table.js';

export type Holds = 'nothing' | 'JSON' | 'durations' | 'times' | 'yes or no' | 'numbers' | 'text';

export interface ColumnFacts {
  name: string;
  holds: Holds;
  /** Of the rows looked at: those that hold something, and their different values. */
  known: number;
  distinct: number;
  examples: string[];
  /** Its dates could be day first or month first. */
  isAmbiguous: boolean;
}

/** The likeliest first. */
export const USER_NAMES =
  'user uid userpseudo customer visitor member reviewer person participant respondent account client player student speaker distinct anonymous 用户 device session'
    .split(' ')
    .flatMap((name) => [`${name}id`, name, `${name}name`]);

const word = (stems: string): RegExp => new RegExp(`(?:^|[_.])(?:${stems})`);
export const TIME = word('(?:ts|at|day|when)$|(?:unix|event|review|create)*(?:time|date)|created|时间|日期');
const ACTION = word('(?:event|action|behaviou?r|interaction|activity)_?(?:type|name)?$|type$|行为');
const DEED = word(
  'click|like|dislike|buy|bought|purchas|conver|order|shar|follow|comment|forward|hate|skip|sav|fav|cart|open|watch|view|long_view|play|complet|finish|repl|respon|accept|correct|churn|subscribed|retweet|report|label$|y$|outcome|点击|购买',
);
const AMOUNT = word(
  'rating$|stars?$|score$|overall$|dwell|spen[dt]|revenue|amount$|quantity$|(?:watch|play|read|stay|view|listen|session)[a-z]*_(?:time|dur|sec|ms|min|ratio)|seconds$|评分',
);
const OF_ITEM = word('avg|mean|average|total|num_|count|next|prev|last');
const WRITTEN = word('(?:text|review(?:_?text)?|comment|message|utterance|reply|query|feedback|评论)$');
const SLATE = /^(?:impression|slate|request|search|srch)(?:_?id)?$/;
const MOST_ACTIONS = 20;

export function suggestionFor(
  facts: readonly ColumnFacts[],
  isHeaderless: boolean,
): { options: Recipe; missing: string[] } {
  const free = new Set(facts.filter(({ holds }) => holds !== 'nothing' && holds !== 'JSON'));
  const keyIn = ({ name }: ColumnFacts): string => keyOf(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'));
  const last = ({ name }: ColumnFacts): string => name.split('.').at(-1) ?? name;
  const take = (passes: (column: ColumnFacts, key: string) => boolean, most = facts.length): ColumnFacts[] => {
    const found = [...free].filter((column) => passes(column, keyIn(column))).slice(0, most);
    for (const column of found) free.delete(column);
    return found;
  };
  const first = (...tests: Parameters<typeof take>[0][]): ColumnFacts | undefined =>
    tests.reduce<ColumnFacts | undefined>((found, test) => found ?? take(test, 1)[0], undefined);
  const rows = Math.max(...facts.map(({ known }) => known));
  // Of a date and a time of day, the finer has more values.
  const finest = Math.max(...facts.map(({ holds, distinct }) => (holds === 'times' ? distinct : 0)));
  const time = first(
    ({ holds, distinct }) => holds === 'times' && distinct === finest,
    (_, key) => TIME.test(key) && !AMOUNT.test(key),
  );
  const isUser = (name: string) => (column: ColumnFacts) => folded(last(column)) === name;
  const user = first(
    ...USER_NAMES.map((name) => (column: ColumnFacts) => isUser(name)(column) && column.known === rows),
    ...USER_NAMES.map(isUser),
    ({ distinct }) => isHeaderless && distinct < rows,
  );
  const item = first(
    (column, key) => ITEM.test(keyOf(last(column))) && isId(key),
    (column, key) => ITEM.test(keyOf(last(column))) || /^(?:article|item)_id_/.test(key),
    ({ holds }) => isHeaderless && holds !== 'yes or no',
  );
  const action = first(
    ({ holds, distinct }, key) =>
      holds === 'text' &&
      distinct > 1 &&
      distinct <= MOST_ACTIONS &&
      ACTION.test(key) &&
      (!/_type$/.test(key) || /event|action|behav|activity/.test(key)),
  );
  const flags = take(
    ({ holds }, key) => holds === 'yes or no' && (isHeaderless || (DEED.test(key) && !AMOUNT.test(key) && !isId(key))),
  );
  const amounts = take(
    ({ holds, distinct }, key) =>
      (holds === 'durations' && !/length|^duration|video|track|song/.test(key)) ||
      (holds === 'numbers' && (isHeaderless ? distinct <= 10 : AMOUNT.test(key) && !OF_ITEM.test(key))),
  );
  const texts = take(({ holds }, key) => holds === 'text' && WRITTEN.test(key));
  const hasOutcome = (): boolean => action !== undefined || flags.length + amounts.length + texts.length > 0;
  if (!hasOutcome()) flags.push(...take(({ holds, distinct }) => holds === 'yes or no' && distinct > 1));
  const slate =
    item && !action && flags.length > 0
      ? first(({ known, distinct }, key) => SLATE.test(key) && distinct <= known / 2)
      : undefined;
  const choice = slate && flags.shift();
  const names = (columns: readonly ColumnFacts[]): string[] | undefined =>
    columns.length > 0 ? columns.map(({ name }) => name) : undefined;
  const options = {
    user: user?.name,
    time: time?.name,
    item: item?.name,
    action: action?.name,
    slate: slate?.name,
    choice: choice?.name,
    flags: names(flags),
    amounts: names(amounts),
    texts: names(texts),
  };
  const needs = {
    '--user COLUMN': !user,
    '--time COLUMN': !time,
    '--flags COLUMNS': !hasOutcome() && !choice,
    '--date-order ORDER': time?.isAmbiguous,
    '--time-format FORMAT': time && time.holds !== 'times',
  };
  return {
    options: Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
    missing: Object.entries(needs).flatMap(([flag, isNeeded]) => (isNeeded ? [flag] : [])),
  };
}
