// The exchanges of as many cases as a report has room for.
import { statSync } from 'node:fs';
import { at, remembered, sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { indexOf, partsOf } from '../../src/runs/exchanges/format.js';
import { PART_BYTES } from '../../src/runs/exchanges/part-writer.js';
import { readPart } from '../../src/runs/exchanges/read.js';
import { idsOf, isOwn, shownExchange } from '../exchanges.js';
import { joinedLines, withTexts } from '../page/text.js';
import { packed } from '../render/html-parts.js';
import type { Entry, PackedExchanges, ShownExchange } from './types.js';

export interface Room {
  /** Once packed. */
  bytes: number;
  characters: number;
}

/** Of text. Every run writes a report, and unpacking all of a large run's prompts would take longer than scoring it. */
const MOST_READ = 3 * PART_BYTES;
/** A part's text is at most about this many times its file. */
const MOST_SAVING = 100;

/** Keeps texts as stretches of one list of lines. */
function openLines(): { lines: string[]; add(text: string): number[] } {
  const lines: string[] = [];
  // A line is looked up with the one after it, or each common line would break a stretch in two.
  const places = new Map<string, number>();
  function add(text: string): number[] {
    const own = text.split('\n');
    const stretches: number[] = [];
    for (const [index, line] of own.entries()) {
      const end = stretches.at(-1) ?? -1;
      let place = end;
      if (lines[end] !== line) {
        // A copy, since a piece of a string keeps all of it in memory.
        const pair = Buffer.from(`${line}\n${own[index + 1] ?? ''}`, 'utf16le').toString('utf16le');
        place = remembered(places, pair, () => lines.push(pair.slice(0, line.length)) - 1);
      }
      if (place === end) stretches[stretches.length - 1] = end + 1;
      else stretches.push(place, place + 1);
    }
    return stretches;
  }
  return { lines, add };
}

/** What a reader most needs a prompt for comes first: no answer, then a wrong one. */
function urgency({ answers, tags = [] }: Entry): number {
  const outcomes = [...answers.map((row) => row[3]), ...tags.map((tag) => tag[1])];
  return outcomes.includes('unanswered') ? 0 : outcomes.includes('miss') ? 1 : 2;
}

/** The entries whose exchanges all lie in a few parts, and those parts. */
function withinReach(folder: string, entries: readonly Entry[]): { chosen: Entry[]; parts: string[] } {
  const all = partsOf(folder);
  const homes = new Map<string, string[]>();
  const wanted = new Set(entries.flatMap(idsOf));
  for (const part of all)
    for (const id of new Set(indexOf(part)?.map((entry) => entry[1])))
      if (id !== null && wanted.has(id)) remembered(homes, id, () => []).push(part);
  const costs = new Map(all.map((part) => [part, Math.min(PART_BYTES, MOST_SAVING * statSync(part).size)]));
  const parts = new Set<string>();
  let spent = 0;
  const chosen = entries.filter((entry) => {
    const needed = [...new Set(idsOf(entry).flatMap((id) => homes.get(id) ?? []))];
    const cost = sumBy(needed, (part) => (parts.has(part) ? 0 : (costs.get(part) ?? 0)));
    if (needed.length === 0 || spent + cost > MOST_READ) return false;
    spent += cost;
    for (const part of needed) parts.add(part);
    return true;
  });
  return { chosen, parts: all.filter((part) => parts.has(part)) };
}

export function packExchanges(folder: string, entries: readonly Entry[], room: Room): PackedExchanges {
  const { chosen, parts } = withinReach(
    folder,
    entries.toSorted((a, b) => urgency(a) - urgency(b)),
  );
  const ids = new Set(chosen.flatMap(idsOf));
  const read = openLines();
  const byId = new Map<string, { repeat: number | undefined; shown: ShownExchange<number[]> }[]>();
  try {
    for (const part of parts)
      for (const exchange of readPart(part, ids))
        remembered(byId, exchange.target ?? '', () => []).push({
          repeat: exchange.repeat,
          shown: withTexts(shownExchange(exchange), read.add),
        });
  } catch (error) {
    // A damaged part costs the report its exchanges, and never the run its report.
    if (error instanceof InputError) return { lines: [], cases: [] };
    throw error;
  }

  // Added again in the order of urgency, the first cases need only the first lines.
  const kept = openLines();
  const cases: PackedExchanges['cases'][number][] = [];
  const lineCounts = [0];
  let characters = 0;
  for (const entry of chosen) {
    const own = idsOf(entry)
      .flatMap((id) => byId.get(id) ?? [])
      .filter((each) => isOwn(entry, each))
      .map(({ shown }) => withTexts(shown, (stretches) => kept.add(joinedLines(read.lines, stretches))));
    characters += JSON.stringify([own, kept.lines.slice(lineCounts.at(-1))]).length;
    if (characters > room.characters) break;
    cases.push([entry.title, own]);
    lineCounts.push(kept.lines.length);
  }
  for (let count = cases.length; ; ) {
    const first = { lines: kept.lines.slice(0, at(lineCounts, count)), cases: cases.slice(0, count) };
    const share = room.bytes / packed(JSON.stringify(first)).length;
    if (share >= 1 || count === 0) return first;
    count = Math.floor(count * Math.max(0, share) * 0.95);
  }
}
