/** Numbers, any of which may be absent, in the fewest bytes that hold them exactly. */
interface NumberColumn {
  push(value: number | undefined): void;
  get(index: number): number | undefined;
}

/** Each with the value that marks an absent number in it. A number that equals the mark needs a wider kind. */
const KINDS = [
  { create: Uint8Array, absent: 255, holds: (value: number) => Object.is(value, value & 255) },
  { create: Float32Array, absent: -(2 ** 127), holds: (value: number) => Math.fround(value) === value },
  { create: Float64Array, absent: -Number.MAX_VALUE, holds: () => true },
] as const;
/** Blocks are never copied to grow, and each is as wide as its own numbers need. */
const BLOCK_BITS = 10;
const BLOCK = 2 ** BLOCK_BITS;

function createNumberColumn(): NumberColumn {
  const blocks: { values: ArrayLike<number>; absent: number }[] = [];
  let last: (number | undefined)[] = [];
  return {
    push(value) {
      if (last.push(value) < BLOCK) return;
      const fits = ({ absent, holds }: (typeof KINDS)[number]): boolean =>
        last.every((each) => each === undefined || (each !== absent && holds(each)));
      const { create, absent } = KINDS.find(fits) ?? KINDS[2];
      const values = new create(last.some((each) => each !== undefined) ? BLOCK : 0);
      for (let index = 0; index < values.length; index++) values[index] = last[index] ?? absent;
      blocks.push({ values, absent });
      last = [];
    },
    get(index) {
      const block = blocks[index >> BLOCK_BITS];
      if (!block) return last[index & (BLOCK - 1)];
      const value = block.values[index & (BLOCK - 1)];
      return value === block.absent ? undefined : value;
    },
  };
}

export function numberColumns<Name extends string>(...names: Name[]): Record<Name, NumberColumn> {
  return Object.fromEntries(names.map((name) => [name, createNumberColumn()])) as Record<Name, NumberColumn>;
}
