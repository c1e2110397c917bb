// What the two ways from rows to choices share.

import type { Choice } from '../../../trace/questions/choice.js';
import type { Taxonomy } from '../../../trace/taxonomy.js';
import type { Uses } from '../column-uses.js';
import type { Outcome } from '../findings.js';
import { objectSql } from '../read-rows.js';
import type { Recipe } from '../recipe.js';
import type { Leak } from '../screen/screen.js';
import type { Workspace } from '../table.js';

/** How rows become choices. With no `slate`, each row is one, among sampled candidates. */
export interface ChoicePlan {
  /** The outcome that marks what was taken. */
  name: string;
  slate?: string;
  position?: string;
  /** The column that says how many rows a slate had, where some may have been left out. */
  size?: string;
  order?: Choice['order'];
  candidates?: number;
}

export interface Folding {
  space: Workspace;
  /** All the rows, after screening. */
  rows: string;
  uses: Uses;
  plan: ChoicePlan;
  recipe: Recipe;
  /** The columns of the other outcomes. */
  others: readonly Outcome[];
  /** The column of the outcome that marks what was taken. */
  taken: string;
  /** The places in the scene of the columns that a simulator would see, but for the item's. */
  shown: readonly number[];
  /** The question of the user's own taxonomy, which says what belongs to an option. */
  given: Choice | undefined;
  notice(message: string): void;
}

export interface Fold extends Pick<Choice, 'several' | 'none' | 'order'> {
  /** By place in the scene: the columns that tell of an option, and those that no simulator may see. */
  fields: number[];
  withheld: number[];
  leaks: Omit<Leak, 'question'>[];
  /** Some rows of whole users as events. `picks` lists ids, and `options` and `taken_options` hold JSON. */
  events(rows: string): string;
}

/** An option as JSON: its id alone where it has no fields. */
export function optionSql({ scene }: Uses, fields: readonly number[]): string {
  if (fields.length === 0) return 'to_json(item)::VARCHAR';
  const entries = scene.flatMap(({ key }, place) =>
    fields.includes(place) ? [[fieldKey(key), `f${place}`] as const] : [],
  );
  return objectSql([['id', 'item'], ...entries]);
}

/** An option's own id takes the key `id`. */
export const fieldKey = (key: string): string => (key === 'id' ? 'row_id' : key);

/** The places of the columns that the user's taxonomy gives to options. */
export function fieldsGiven({ uses, shown, given }: Folding): number[] | undefined {
  return (
    given && shown.filter((place) => given.fields.some(({ key }) => key === fieldKey(uses.scene[place]?.key ?? '')))
  );
}

export const choicesIn = ({ scenarios }: Taxonomy): Choice[] =>
  scenarios.flatMap(({ questions }) => questions.filter((question) => question.kind === 'choice'));
