const POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** `Number(value.toPrecision(digits))`, which is slow, and is left for what lies too near a tie to tell. */
export function significant(value: number, digits: number): number {
  const size = Math.abs(value);
  const power = POWERS[digits - 1 - Math.floor(Math.log10(size))];
  if (power !== undefined) {
    const whole = Math.round(size * power);
    const isClear = Math.abs(size * power - whole) < 0.499 && whole > (POWERS[digits - 1] as number);
    if (isClear && whole < (POWERS[digits] as number)) return (Math.sign(value) * whole) / power;
  }
  return value === 0 ? 0 : Number(value.toPrecision(digits));
}
