import fc from 'fast-check';
import { expect, test } from 'vitest';
import { strangersAmong } from '../../src/store/strangers.js';

const usersWith = (sizes: number[]) =>
  sizes.map((events, place) => ({ id: `u${place}`, profile: '', part: 0, events }));

test('each past is lent once, never to its own user, and the order keeps every chosen user', () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(5, 9000), { minLength: 2, maxLength: 40, size: 'max' }),
      fc.nat(),
      (sizes, seed) => {
        const ids = usersWith(sizes).map(({ id }) => id);
        const strangers = strangersAmong(usersWith(sizes));
        const lent = ids.map((id) => strangers.of(id, seed));
        expect(lent.toSorted()).toEqual(ids.toSorted());
        expect(ids.filter((id, place) => id === lent[place])).toEqual([]);
        const chosen = ids.filter((_, place) => place % 5 !== 1);
        expect(strangers.order(chosen, seed).toSorted()).toEqual(chosen.toSorted());
      },
    ),
    { seed: 4 },
  );
});

test('a long timeline follows the user whose stranger it is, and the seed draws the strangers', () => {
  const users = usersWith(Array(11).fill(9000));
  const strangers = strangersAmong(users);
  const order = strangers.order(
    users.map(({ id }) => id),
    7,
  );
  expect(order.slice(0, -1).map((id) => strangers.of(id, 7))).toEqual(order.slice(1));
  const drawn = new Set(Array.from({ length: 100 }, (_, seed) => strangers.of('u0', seed)));
  expect([...drawn].sort()).toEqual(['u3', 'u4', 'u5', 'u6', 'u7', 'u8']);
  expect(strangersAmong(users.slice(0, 1)).of('u0', 1)).toBeUndefined();
});
