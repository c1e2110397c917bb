// A field can tell when a session will end without giving any one row's answer away: its length, its end, its last page.
import { at, groupBy, sumBy } from '../../../base/collections.js';
import { LEAVES } from '../../../trace/sessions.js';
import type { Uses } from '../column-uses.js';
import type { Findings } from '../findings.js';
import type { TimedRow } from './earlier-rows.js';
import { type Found, lastKey } from './leaks.js';
import { type Probe, probesOf, type Value } from './sample.js';
import { clueOf, flagTester } from './tells.js';

type Ending = Omit<Found, 'by'> & { by: 'end' | 'name' };

/** For a log that is too small for the tests. */
const NAMED =
  /^(?:session|visit)_?(?:len|length|size|duration|secs?|seconds|minutes|end|ended|total|events|views|pageviews|hits)(?:_|$)|^(?:is_)?(?:exit|bounced?)(?:_|$)|^is_(?:last|final)(?:_|$)|^next_|_(?:to|until)_next(?:_|$)|^(?:events|steps|pages)_(?:left|remaining)$/;
const CERTAIN = 0.97;
const FEWEST = 20;
/** Each session is set against this many others. */
const RIVALS = 7;

/** Each is a list of row numbers. One that the sample or the log cuts short is left out. */
function sessionsIn(rows: readonly TimedRow[], outcome: number): number[][] {
  const sessions: number[][] = [];
  let open: number[] = [];
  for (const [place, { user, outcomes }] of rows.entries()) {
    if (user !== rows[place - 1]?.user) open = [];
    open.push(place);
    if (outcomes[outcome] === 1) sessions.push(open.splice(0));
  }
  return sessions;
}

/** Of the pairs of sessions that differ in both, the share that the two lists put in the same order, or the opposite. */
function agreement(first: readonly number[], second: readonly number[]): number {
  let [same, all, tied] = [0, 0, 0];
  for (let shift = 1; shift <= Math.min(RIVALS, first.length / 2); shift++) {
    for (let place = 0; place < first.length; place++) {
      const other = (place + shift * shift) % first.length;
      const [a, b] = [at(first, place) - at(first, other), at(second, place) - at(second, other)];
      if (a !== 0 && b === 0) tied += 1;
      if (a * b !== 0) all += 1;
      if (a * b > 0) same += 1;
    }
  }
  // A rare value can order a few sessions by chance, and the pairs that it makes with its equals then show that.
  return all < RIVALS * FEWEST || tied > 2 * all ? 0 : Math.max(same, all - same) / all;
}

/** How surely a value that a whole session shares gives its size. A word stands for the mean size of its sessions. */
function bySize(values: readonly Value[], sizes: readonly number[]): number {
  const groups = groupBy(values.keys(), (place) => values[place]);
  const isNumeric = values.every((value) => value === null || typeof value === 'number');
  if (!isNumeric && groups.size > values.length / 4) return 0;
  const means = new Map(
    [...groups].map(([value, own]) => [value, sumBy(own, (place) => at(sizes, place)) / own.length]),
  );
  return agreement(
    values.map((value) => (isNumeric ? Number(value) : (means.get(value) ?? 0))),
    sizes,
  );
}

/** A date and time, or a Unix time in seconds or milliseconds. */
function timeIn(value: Value): number {
  if (typeof value === 'string' && /^\d{4}-\d\d-\d\d[ T]\d/.test(value))
    return Date.parse(value.replace(' ', 'T').replace(/(T[\d:.]+)$/, '$1Z'));
  const count = Number(value ?? Number.NaN);
  return count > 1e11 && count < 5e12 ? count : count > 1e8 && count < 5e9 ? 1000 * count : Number.NaN;
}

/** Fields that tell when their session ends, on its earlier rows too. */
export function sessionEndsIn(rows: readonly TimedRow[], uses: Uses, { outcomes }: Findings): Ending[] {
  const outcome = outcomes.findIndex(({ name }) => name === LEAVES);
  if (!uses.session || outcome < 0) return [];
  const sessions = sessionsIn(rows, outcome);
  const long = sessions.filter(({ length }) => length > 1);
  const probes = probesOf(rows, uses).filter(({ isOuter }) => !isOuter);
  const test = flagTester({
    values: rows.map((row) => row.outcomes[outcome] as number | null),
    weights: rows.map(() => 1),
  });
  const lastOf = (session: readonly number[]): number => at(session, session.length - 1);
  const lengths = sessions.map(({ length }) => length);
  const spans = sessions.map((session) => at(rows, lastOf(session)).time - at(rows, at(session, 0)).time);

  /** The session's end, or the next event's time, is a fixed way from the last row's own time. */
  function byTime({ values }: Probe): number {
    const ahead = values.map((value, row) => Math.round((timeIn(value) - at(rows, row).time) / 1000));
    if (sumBy(ahead, (each) => Number(Number.isFinite(each))) < rows.length / 2) return 0;
    const tell = test(clueOf(ahead.map((each) => (Number.isFinite(each) ? each : null))), {
      whole: true,
      parts: false,
    });
    return tell && !tell.isDoubtful ? tell.strength : 0;
  }

  /** It is what another field holds on the last row, as the page of exit is. */
  function byLast({ values }: Probe): number {
    const shares = probes.map((other) => {
      const moved = long.filter((session) => other.values[at(session, 0)] !== other.values[lastOf(session)]);
      const same = sumBy(moved, (session) =>
        Number(String(values[at(session, 0)]) === String(other.values[lastOf(session)])),
      );
      return moved.length < FEWEST ? 0 : same / moved.length;
    });
    return Math.max(0, ...shares);
  }

  function byTotal(probe: Probe): number {
    const { values } = probe;
    const fixed = sumBy(long, (session) => Number(session.every((row) => values[row] === values[at(session, 0)])));
    if (fixed < CERTAIN * long.length) return 0;
    const firsts = sessions.map((session) => values[at(session, 0)] ?? null);
    const strength = Math.max(bySize(firsts, lengths), bySize(firsts, spans), byLast(probe));
    return strength >= CERTAIN ? strength : 0;
  }

  return probes.flatMap((probe) => {
    const { name, field, path } = probe;
    if (at(uses.scene, field).column === uses.item) return [];
    const strength = byTotal(probe) || byTime(probe);
    if (strength === 0 && !NAMED.test(lastKey(probe))) return [];
    const by = strength > 0 ? 'end' : 'name';
    return [{ by, strength, place: { name, field, path }, scenario: at(rows, 0).scenario, outcome: LEAVES }];
  });
}
