import { at, groupBy } from '../../../base/collections.js';
import { oneLine, shellWord } from '../../../base/strings.js';
import { matchesField } from '../../../trace/content.js';
import type { Taxonomy } from '../../../trace/taxonomy.js';
import type { Database } from '../../database.js';
import { literal, pointer } from '../../sql.js';
import type { Uses } from '../column-uses.js';
import { type Findings, findingsOf } from '../findings.js';
import { objectSql } from '../read-rows.js';
import type { Recipe } from '../recipe.js';
import { folded, keyOf, quoted } from '../table.js';
import { drawTimelines, forecastsIn, totalsIn } from './earlier-rows.js';
import { type Found, leaksIn } from './leaks.js';
import { namesMaker, personalIn } from './personal.js';
import { drawRows, type Place, probesOf, type Row } from './sample.js';
import { sessionEndsIn } from './session-ends.js';

/** A field that gives an outcome away. */
export interface Leak {
  /** A column, or a key in one, such as `props.order_id`. For `repeat`, the outcome itself. */
  column: string;
  question: string;
  /** `next`: it holds the answer of the user's next event. `repeat`: the outcome is the same on a session's earlier rows. `end`: it tells when the session ends. `name`: only its name says so. */
  by: Found['by'] | 'next' | 'repeat' | 'end' | 'name';
  /** From 0 to 1: the share of its guesses that are right, an AUC or a rank correlation. */
  strength: number;
  /** The user asked for it, so simulators see it. */
  shown: boolean;
}

interface Screened {
  findings: Findings;
  /** Takes from rows of the log, with whole users, what no simulator may see. */
  mend(rows: string): string;
  leaks: Leak[];
  /** The columns and keys that were taken out of the scene. */
  withheld: string[];
  /** The outcomes that are kept once for each session. */
  totals: string[];
}

interface Screening {
  db: Database;
  rows: string;
  uses: Uses;
  findings: Findings;
  recipe: Recipe;
  /** The columns that are already out of the scene. */
  hidden: readonly string[];
  /** The user's own, or the one inferred before anything is taken out. */
  taxonomy: Taxonomy;
  isGiven: boolean;
  notice(message: string): void;
}

const HOW: Readonly<Record<Leak['by'], string>> = {
  presence: 'by whether it is filled',
  value: 'by its value',
  part: 'by a part of its value',
  order: 'by its size',
  copy: 'by holding a copy of it',
  next: "by holding the next event's answer",
  repeat: 'by being repeated',
  name: 'to judge by its name',
  end: 'by telling when the session ends',
};
const VERDICTS = 'Every verdict on this data will name it.';

export const isAmong = (names: readonly string[] | undefined, name: string): boolean =>
  Boolean(names?.some((each) => folded(each) === folded(name)));
export const keepFlag = (name: string): string => `--keep ${shellWord(oneLine(name))}`;
const isInside = (inner: Place, outer: Place): boolean =>
  inner.field === outer.field &&
  inner.path.length > outer.path.length &&
  outer.path.every((key, depth) => inner.path[depth] === key);

/** The rows with some places emptied. `extra` keeps the cells as they were. */
function withoutSql(rows: string, places: readonly Place[], uses: Uses): string {
  if (places.length === 0) return rows;
  const fields = [...groupBy(places, ({ field }) => field)];
  const cells = fields.map(([field, own]) => {
    if (own.some(({ path }) => path.length === 0)) return `CASE WHEN false THEN f${field} END AS f${field}`;
    const patches = own.map(({ path }) => {
      const patch = path.reduceRight((inner, key) => `{${JSON.stringify(key)}:${inner}}`, 'null');
      const isThere = `json_exists(f${field}, ${literal(path.map(pointer).join(''))})`;
      return `CASE WHEN ${isThere} THEN ${literal(patch)} ELSE '{}' END::JSON`;
    });
    // An emptied object must look the same as no object.
    return `CASE WHEN json_type(f${field}) = 'OBJECT' THEN nullif(json_merge_patch(f${field}, ${patches.join(', ')})::VARCHAR, '{}')::JSON
      ELSE f${field} END AS f${field}`;
  });
  const taken = objectSql(fields.map(([field]) => [keyOf(at(uses.scene, field).column.name), `f${field}::VARCHAR`]));
  const extra = `nullif(json_merge_patch(${taken}, coalesce(extra, '{}'))::VARCHAR, '{}') AS extra`;
  return `(SELECT * REPLACE (${[...cells, extra].join(', ')}) FROM ${rows})`;
}

function questionOf({ scenarios }: Taxonomy, outcome: string, scenario?: string): string | undefined {
  const asking = scenarios.filter(({ key }) => scenario === undefined || key === scenario);
  return asking.flatMap(({ questions }) => questions).find(({ action }) => action === outcome)?.key;
}

/** Keeps a session's total on its last row alone, where it is in no earlier row's future. */
async function screenTotals(screening: Screening) {
  const { db, rows, uses, findings, recipe, hidden, taxonomy, notice } = screening;
  const timelines = await drawTimelines(db, rows, uses, findings, hidden);
  const { totals, habits } = totalsIn(timelines, uses, findings, hidden);
  for (const name of habits)
    notice(
      `${quoted(name)} never changes for a user, so any earlier row shows it. If it is a fact about the user, such as having churned, keep it on their last row with --sql.`,
    );
  const leaks = totals.map(({ outcome, span }): Leak => {
    const shown = isAmong(recipe.keep, outcome);
    const fact = `${quoted(outcome)} is the same on every row of a ${span.label}, so an earlier row gives it away`;
    notice(
      shown
        ? `Warning: ${fact}. ${VERDICTS}`
        : `${fact}. It is kept on the last row of each. To keep it on all, give ${keepFlag(outcome)}.`,
    );
    return { column: outcome, question: questionOf(taxonomy, outcome) ?? outcome, by: 'repeat', strength: 1, shown };
  });
  const mended = totals.filter(({ outcome }) => !isAmong(recipe.keep, outcome));
  const mend = (some: string): string =>
    mended.length > 0 ? `(SELECT * REPLACE (${mended.map(({ sql }) => sql).join(', ')}) FROM ${some})` : some;
  return {
    leaks,
    mend,
    totals: mended.map(({ outcome }) => outcome),
    forecasts: forecastsIn(timelines, uses, findings),
    ends: sessionEndsIn(timelines, uses, findings),
  };
}

/** Whether a place would be seen at all, and whether the user asked for it by name. */
function wishesOf({ uses, recipe, taxonomy, isGiven }: Screening) {
  const fields = taxonomy.scenarios.flatMap((scenario) => scenario.fields.map(({ key }) => key));
  const isItem = ({ field }: Place): boolean => at(uses.scene, field).column === uses.item;
  return {
    isItem,
    isSeen: (place: Place): boolean =>
      isItem(place) || fields.some((key) => matchesField(key, at(uses.scene, place.field).key)),
    isWanted: (place: Place): boolean =>
      isAmong(recipe.keep, place.name) ||
      isAmong(recipe.show, place.name) ||
      isItem(place) ||
      (isGiven && place.path.length === 0 && fields.includes(at(uses.scene, place.field).key)),
  };
}

function screenLeaks(
  screening: Screening,
  found: readonly (Omit<Found, 'by'> & Pick<Leak, 'by'>)[],
): { leaks: Leak[]; out: Place[] } {
  const { taxonomy, notice } = screening;
  const { isSeen, isWanted } = wishesOf(screening);
  const asked = found.flatMap((each) => {
    const question = questionOf(taxonomy, each.outcome, each.scenario);
    const isExcused = each.by === 'name' && isWanted(each.place);
    return question !== undefined && isSeen(each.place) && !isExcused ? [{ ...each, question }] : [];
  });
  const sure = asked.filter(({ isDoubtful }) => !isDoubtful);
  const [leaks, out]: [Leak[], Place[]] = [[], []];
  for (const [name, own] of groupBy(asked, ({ place }) => place.name)) {
    const tells = own.filter(({ isDoubtful }) => !isDoubtful).sort((a, b) => b.strength - a.strength);
    const { place, question, by, strength } = tells[0] ?? at(own, 0);
    // What is decided for an object holds for its keys.
    if (sure.some((other) => isInside(place, other.place))) continue;
    if (tells.length === 0) {
      if (!isWanted(place))
        notice(
          `${quoted(name)} predicts ${quoted(question)} very well (an AUC of ${strength.toFixed(2)}), and stays in the scene. Unless it is known before the user acts, add it to --hide.`,
        );
      continue;
    }
    const shown = isWanted(place);
    const told = [...groupBy(tells, (tell) => tell.question).values()].map((same) => at(same, 0));
    leaks.push(
      ...told.map((tell) => ({ column: name, question: tell.question, by: tell.by, strength: tell.strength, shown })),
    );
    const fact = `${quoted(name)} gives away ${told
      .filter((tell) => tell.by === by)
      .map((tell) => quoted(tell.question))
      .join(' and ')} ${HOW[by]}`;
    if (shown) notice(`Warning: ${fact}, and is in the scene because you named it. ${VERDICTS}`);
    else
      notice(`${fact}, so it is kept out of the scene. If it is known before the user acts, give ${keepFlag(name)}.`);
    if (!shown) out.push(place);
  }
  return { leaks, out };
}

function screenPeople(screening: Screening, sample: readonly Row[], gone: readonly Place[]): Place[] {
  const { isSeen, isWanted, isItem } = wishesOf(screening);
  const users = new Set(sample.map(({ user }) => user));
  const out: Place[] = [];
  for (const probe of probesOf(sample, screening.uses)) {
    const { name } = probe;
    if (
      probe.isOuter ||
      !isSeen(probe) ||
      [...gone, ...out].some((place) => place.name === name || isInside(probe, place))
    )
      continue;
    const held = personalIn(name, probe.values, users);
    if (held && !isWanted(probe)) {
      screening.notice(
        `${quoted(name)} holds ${held}, so it is kept out of the scene, which goes to a model's provider. To show it, give ${keepFlag(name)}.`,
      );
      out.push(probe);
    } else if (held ? isItem(probe) : namesMaker(name) && !isWanted(probe)) {
      screening.notice(
        `${quoted(name)} may identify people, and goes to a model's provider with the scene.${held ? '' : ' If they are private people, add it to --hide.'}`,
      );
    }
  }
  return out;
}

/** Finds what would give an answer away or identify people, and takes it out unless the user asked for it. */
export async function screened(screening: Screening): Promise<Screened> {
  const { db, rows, uses } = screening;
  const totals = await screenTotals(screening);
  const once = totals.mend(rows);
  const findings = once === rows ? screening.findings : await findingsOf(db, once, uses);
  const sample = uses.scene.length > 0 ? await drawRows(db, once, uses, findings) : [];
  const forecasts = totals.forecasts.map((each) => ({ ...each, by: 'next' as const }));
  const { leaks, out } = screenLeaks(screening, [...leaksIn(sample, uses, findings), ...forecasts, ...totals.ends]);
  const places = [...out, ...screenPeople(screening, sample, out)];
  const mend = (some: string): string => withoutSql(totals.mend(some), places, uses);
  return {
    findings: places.length > 0 ? await findingsOf(db, mend(rows), uses) : findings,
    mend,
    leaks: [...totals.leaks, ...leaks],
    withheld: places.map(({ name }) => name),
    totals: totals.totals,
  };
}
