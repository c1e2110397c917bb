import { InputError } from '../../base/errors.js';
import { oneLine, shellWord } from '../../base/strings.js';
import { readHeader } from '../folder.js';
import { isSynthetic } from '../synthetic.js';
import { indexOf, type KeptExchange, partsOf } from './format.js';
import { readExchanges } from './read.js';

const SUGGESTIONS = 3;

export interface TargetExchanges {
  target: string;
  synthetic: boolean;
  /** In the order that they ended. */
  exchanges: KeptExchange[];
  /** What the simulator wrote before it answered, for each repeat that has any. */
  reasoning: { repeat: number; text: string }[];
}

/** Ids are built from the left, as in `user:event`, so the nearest are those that hold the text or begin as it does. */
function nearest(wanted: string, ids: Iterable<string>): string[] {
  const likeness = (id: string): number => {
    let shared = 0;
    while (shared < wanted.length && id[shared] === wanted[shared]) shared++;
    return id.includes(wanted) ? wanted.length : shared;
  };
  const ranked = [...ids].map((id) => ({ id, likeness: likeness(id) })).sort((a, b) => b.likeness - a.likeness);
  return ranked.slice(0, SUGGESTIONS).map(({ id }) => oneLine(id));
}

/** Each request and raw reply behind one target, in a run of any kind. */
export function exchangesOf(run: string, target: string, reasoning: TargetExchanges['reasoning']): TargetExchanges {
  const header = readHeader(run);
  const parts = partsOf(run);
  if (parts.length === 0 && reasoning.length === 0) {
    throw new InputError(
      `${run} holds no exchanges. A run has none until a model answers, with --no-exchanges, or if an older release made it. To get them, run its command with a new --out: cached replies cost nothing.`,
    );
  }
  const exchanges = [...readExchanges(run, target)];
  if (exchanges.length + reasoning.length > 0) return { target, synthetic: isSynthetic(header), exchanges, reasoning };
  const near = nearest(target, new Set(parts.flatMap((part) => indexOf(part)?.flatMap(([, id]) => id ?? []) ?? [])));
  throw new InputError(
    `${run} holds no exchange for ${oneLine(target)}. ${near.length > 0 ? `The nearest ids: ${near.join(', ')}. ` : ''}List them all with: omni sql ${shellWord(run)} "SELECT DISTINCT target_id FROM exchanges"`,
  );
}
