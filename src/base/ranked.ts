import { quickselect } from 'simple-statistics';

/** The value that a sort would put at a place, in a fraction of the time. */
export function ranked(values: ArrayLike<number>, place: number): number {
  const copy = new Float64Array(values);
  quickselect(copy as unknown as number[], place);
  return copy[place] as number;
}
