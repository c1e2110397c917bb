// A planted world for experiments: shoppers whose chance of a click is known under any scene.
import { writeScratch } from '../support/tables.js';

export const json = (name: string, value: unknown) => writeScratch(name, JSON.stringify(value));
export const csv = (name: string, rows: Record<string, unknown>[]) =>
  writeScratch(name, [Object.keys(rows[0]!), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n'));
export const times = <T>(count: number, make: (place: number) => T) =>
  Array.from({ length: count }, (_, place) => make(place));

/** A discount of 1 adds 10 points for a member, and 2 for a guest. The colour does nothing. */
export const chanceOf = (profile: string, { discount = 0 }: { discount?: number }) =>
  0.2 + 0.1 * Number(/keen: (\d)/.exec(profile)![1]) + discount * (profile.includes('tier: member') ? 0.1 : 0.02);

export const PEOPLE = times(120, (user) => ({ user: `u${user}`, tier: user % 2 ? 'member' : 'guest', keen: user % 5 }));
export const people = csv('people.csv', PEOPLE);

/** `reply` is an expression of `chance`, `target` and `luck`, a draw that is keyed on the target's id. */
export function simulator(reply = '{ probabilities: { clicked: chance } }', stretch = 1) {
  return writeScratch(
    'shopper.mjs',
    `import { createHash } from 'node:crypto';
    const chanceOf = ${chanceOf};
    export default { stateless: true, answer({ person, target, repeat }) {
      const chance = chanceOf(person.profile, { discount: ${stretch} * (target.scene.context.discount ?? 0) });
      const luck = createHash('sha256').update(target.id + repeat).digest().readUInt32BE() / 2 ** 32;
      return ${reply};
    } };`,
  );
}
