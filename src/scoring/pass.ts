/** pass^k of one task: the chance that k tries all succeed, without bias C(successes, k) / C(tries, k). */
export function passChance(successes: number, tries: number, k: number): number | null {
  if (tries < k) return null;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, successes - drawn) / (tries - drawn);
  return chance;
}
