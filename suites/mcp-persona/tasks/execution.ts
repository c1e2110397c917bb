import { canonicalJson, type Json, type JsonObject } from '../../../src/base/json.js';
import { leavesOf } from '../json-value.js';
import { type Change, changedFields } from '../world/tree.js';
import { givesOnly, sameText } from './mentions.js';
import type { Match, WriteCheckpoint } from './task.js';

interface Execution {
  met: Set<string>;
  unasked: Change[];
}

/** Holds the changes in a final state against the writes that were due. */
export function checkExecution(due: readonly WriteCheckpoint[], finalChanges: readonly Change[]): Execution {
  const changes = withReplacements(finalChanges, due);
  const creators = matchCreates(due, changes);
  const met = new Set<string>();
  const unasked: Change[] = [];
  for (const change of changes) {
    const creator = creators.get(change);
    const checks = change.op === 'create' ? (creator ? [creator] : []) : due.filter((check) => fits(check, change));
    for (const check of checks) met.add(check.id);
    const asked = checks.flatMap((check) => Object.keys(check.fields));
    const overreaches =
      change.op === 'update' && changedFields(change.before, change.after).some((field) => !asked.includes(field));
    if (checks.length === 0 || overreaches) unasked.push(change);
  }
  return { met, unasked };
}

function fits(check: WriteCheckpoint, change: Change): boolean {
  const item = change.after ?? change.before ?? {};
  return (
    check.op === change.op &&
    check.type === change.type &&
    (check.item === undefined || check.item === change.id) &&
    Object.entries(check.fields).every(([field, match]) => holds(match, item[field]))
  );
}

function holds(match: Match, actual: Json | undefined): boolean {
  if ('has' in match) return givesOnly(leavesOf(actual).join('\n'), match.has, match.rivals);
  if (typeof match.is === 'string' && typeof actual === 'string') return sameText(match.is, actual);
  const comparable = (value: Json | undefined): string =>
    canonicalJson(Array.isArray(value) ? value.map(canonicalJson).sort() : value);
  return comparable(match.is) === comparable(actual);
}

/** Each new item serves one checkpoint at most. Augmenting paths find the pairing that meets the most. */
function matchCreates(due: readonly WriteCheckpoint[], changes: readonly Change[]): Map<Change, WriteCheckpoint> {
  const paired = new Map<Change, WriteCheckpoint>();
  const place = (check: WriteCheckpoint, tried: Set<Change>): boolean =>
    changes.some((change) => {
      if (tried.has(change) || !fits(check, change)) return false;
      tried.add(change);
      const holder = paired.get(change);
      if (holder && !place(holder, tried)) return false;
      paired.set(change, check);
      return true;
    });
  for (const check of due) if (check.op === 'create') place(check, new Set());
  return paired;
}

const REPLACEABLE = ['event', 'note', 'email'];

/** Deleting an item and making it anew with the change is one way to update it, so such a pair becomes an update. */
function withReplacements(changes: readonly Change[], due: readonly WriteCheckpoint[]): Change[] {
  let result = [...changes];
  for (const check of due.filter(({ op, type }) => op === 'update' && REPLACEABLE.includes(type))) {
    const gone = result.find(({ op, id }) => op === 'delete' && id === check.item);
    if (!gone) continue;
    const asUpdate = ({ type, after }: Change): Change => {
      const { id, time }: JsonObject = gone.before ?? {};
      return { ...gone, op: 'update', type, after: { ...after, id, time } };
    };
    const made = result.find((change) => change.op === 'create' && fits(check, asUpdate(change)));
    if (made) result = [...result.filter((change) => change !== gone && change !== made), asUpdate(made)];
  }
  return result;
}
