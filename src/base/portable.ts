// Open things, such as a dataset, cannot be sent to another process. How to open them again can.

export interface Recipe {
  maker: 'dataset' | 'people' | 'templates' | 'tokenizer';
  values: readonly unknown[];
  /** Tells whether the other process got the same thing. */
  identity: string;
}

/** By the very object: a wrapper may behave otherwise, and so has none. */
const recipes = new WeakMap<object, Recipe>();

export function portable<T extends object>(made: T, recipe: Recipe | undefined): T {
  if (recipe) recipes.set(made, recipe);
  return made;
}

export function recipeOf(made: object): Recipe | undefined {
  return recipes.get(made);
}
