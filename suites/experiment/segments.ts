// The groups in which an effect might differ. They are fixed with the plan, before any answer is seen.
import { at, groupBy } from '../../src/base/collections.js';
import type { Case } from '../../src/tasks/target.js';
import { fieldsOf } from '../../src/trace/content.js';
import type { Person } from '../../src/trace/event.js';
import { scenarioOf, type Taxonomy } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';

const MOST_LEVELS = 8;
const LONGEST_LEVEL = 60;
const PROFILE_LINE = /^([^:\n]{1,40}): (.+)$/gm;

type Attribute = readonly [name: string, value: string];

/** A few values are their own levels, and many numbers are cut into thirds. Anything else has no levels. */
function levelsOf(values: readonly string[]): ((value: string) => string) | undefined {
  const distinct = [...new Set(values)];
  if (distinct.length < 2 || distinct.some((value) => value.length > LONGEST_LEVEL)) return undefined;
  if (distinct.length <= MOST_LEVELS) return (value) => value;
  const numbers = values.map(Number).sort((a, b) => a - b);
  if (!numbers.every(Number.isFinite)) return undefined;
  const cutAt = (third: number): number => at(numbers, Math.floor((third * (numbers.length - 1)) / 3));
  const [low, high] = [cutAt(1), cutAt(2)];
  return (value) => {
    if (Number(value) <= low) return `up to ${low}`;
    return Number(value) <= high ? `over ${low}, up to ${high}` : `over ${high}`;
  };
}

/** For each case: its levels of the profile's lines, the user's activity, the scenario, and the fields that no arm sets. */
export function segmentsOf(
  cases: readonly Case[],
  people: ReadonlyMap<string, Person & { events: number }>,
  taxonomy: Taxonomy,
  changed: ReadonlySet<string>,
): Record<string, string>[] {
  const attributes = cases.map(({ user, scene }): Attribute[] => {
    const { profile = '', events = 0 } = people.get(user) ?? {};
    // A scene's many counts and sizes would drown the few segments that anyone would act on.
    const fields = fieldsOf(scene.context, scenarioOf(taxonomy, scene.scenario)).filter(
      ({ key, value }) => !changed.has(key) && (typeof value === 'string' || typeof value === 'boolean'),
    );
    return [
      ...[...profile.matchAll(PROFILE_LINE)].map(([, name = '', value = '']): Attribute => [name, value]),
      ['events', String(events)],
      ['scenario', scene.scenario],
      ...fields.map(({ key, value }): Attribute => [key, textIn(value)]),
    ];
  });
  const levels = new Map(
    [...groupBy(attributes.flat(), ([name]) => name)].map(([name, own]) => [
      name,
      levelsOf(own.map(([, value]) => value)),
    ]),
  );
  return attributes.map((own) =>
    Object.fromEntries(
      own.flatMap(([name, value]) => {
        const level = levels.get(name)?.(value);
        return level === undefined ? [] : [[name, level]];
      }),
    ),
  );
}
