const POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** `Number(value.toPrecision(digits))`, which is slow, and is left for what lies too near a tie to tell. */
export function significant(value: number, digits: number): number {
  const size = Math.abs(value);
  const shift = digits - 1 - Math.floor(Math.log10(size));
  const power = POWERS[Math.abs(shift)];
  if (power !== undefined) {
    const shifted = shift < 0 ? size / power : size * power;
    const whole = Math.round(shifted);
    const hasAllDigits = whole > (POWERS[digits - 1] as number) && whole < (POWERS[digits] as number);
    if (hasAllDigits && Math.abs(shifted - whole) < 0.499)
      return Math.sign(value) * (shift < 0 ? whole * power : whole / power);
  }
  return value === 0 ? 0 : Number(value.toPrecision(digits));
}
