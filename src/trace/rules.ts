import { z } from 'zod';

const Names = z.array(z.string().min(1)).min(1);

/**
 * A number from an event's first action of a type: the first of `fields` that it has. Units are dropped, so "12秒" is
 * 12. With no such action or field it is `otherwise`, and with no `otherwise` the event has no outcome.
 */
export const Amount = z.strictObject({ action: z.string(), fields: Names, otherwise: z.number().optional() });
export type Amount = z.infer<typeof Amount>;

/** A test on one event. A list of fields passes when any one of them does. */
export type Condition =
  /** An action of one of these types is present; with `truthy`, `positive` or `zero`, one whose fields pass. */
  | { action: string[]; truthy?: string[]; positive?: string[]; zero?: string[] }
  /** The `flag` of the first action of a type if it has that key, else `otherwise`, else the event has no outcome. */
  | { first: string; flag: string; otherwise?: Condition }
  /** An amount is at least a context field, which is above 0. */
  | { amount: Amount; reaches: string }
  /** A context field is true, is not blank, is 0, or exists. With `present`, `*` stands for any text. */
  | { context: string[]; is: 'truthy' | 'filled' | 'zero' | 'present' }
  /** The context has exactly these fields. */
  | { only: string[] }
  | { any: Condition[] }
  | { all: Condition[] }
  | { not: Condition };

export const Condition: z.ZodType<Condition> = z.lazy(() =>
  z.union([
    z.strictObject({ action: Names, truthy: Names.optional(), positive: Names.optional(), zero: Names.optional() }),
    z.strictObject({ first: z.string(), flag: z.string(), otherwise: Condition.optional() }),
    z.strictObject({ amount: Amount, reaches: z.string() }),
    z.strictObject({ context: Names, is: z.enum(['truthy', 'filled', 'zero', 'present']) }),
    z.strictObject({ only: Names }),
    z.strictObject({ any: z.array(Condition).min(1) }),
    z.strictObject({ all: z.array(Condition).min(1) }),
    z.strictObject({ not: Condition }),
  ]),
);

/** Text from an event's first action of a type. With `dialogue`, the field holds turns and the text is one of them. */
export const Utterance = z.strictObject({
  action: z.string(),
  field: z.string(),
  /** The last turn of the user that has `minLength` characters and none of the words in `exclude`. */
  dialogue: z.strictObject({ minLength: z.number().int(), exclude: z.array(z.string()) }).optional(),
});
export type Utterance = z.infer<typeof Utterance>;

/** Whether a condition can be decided from what was shown, with no look at what the user did. */
export function readsContextAlone(condition: Condition): boolean {
  if ('any' in condition) return condition.any.every(readsContextAlone);
  if ('all' in condition) return condition.all.every(readsContextAlone);
  return 'not' in condition ? readsContextAlone(condition.not) : 'context' in condition || 'only' in condition;
}

/** Patterns over a value's JSON text. Import matches them in SQL, and a scene in JavaScript, so both must read them. */
export const VALUE_PATTERNS = {
  /** In any letter case. */
  false: String.raw`\[\]|\{\}|"? *(null|none|nan|false|f|no|n|否|-?0+(\.0*)?)? *"?`,
  blank: String.raw`null|\[\]|\{\}|"(\p{Z}|\\[tnrf])*"`,
};
