// A run's cases in a report, which stays one file of a size that can be sent.
import { once } from '../../src/base/collections.js';
import { shorten, withCommas } from '../../src/base/strings.js';
import { partsOf } from '../../src/runs/exchanges/format.js';
import { packed } from '../render/html-parts.js';
import type { Explorer, Section } from '../report.js';
import { packExchanges, type Room } from './pack-exchanges.js';
import type { Casebook, Entry } from './types.js';

/** With the chart libraries and the rest of the page, a report then stays under 10 MB. More characters would be slow to open. */
const ROOM: Room = { bytes: 7.5e6, characters: 16e6 };
/** The share of the bytes that entries leave to exchanges, in a run that has any. */
const FOR_EXCHANGES = 0.3;
/** Texts are cut to the first of these lengths at which every entry fits. */
const TEXT_LENGTHS = [4000, 1200, 400, 160, 80, 40] as const;
/** Where none is short enough, entries are left out. A transcript is of no use in snippets. */
const SAMPLED_LENGTH = { scenes: 80, transcripts: 400 };
const TRIAL_ENTRIES = 200;
const MOST_TURNS = 400;

function cutEntry({ scene, answers, before, reasoning, turns, ...rest }: Entry, length: number): Entry {
  const cut = (text: string): string => shorten(text, length);
  const more = (turns?.length ?? 0) - MOST_TURNS;
  return {
    ...rest,
    scene: scene.map(([name, text]) => [name, cut(text)]),
    answers: answers.map(([question, answer, truth, ...marks]) => [question, cut(answer), cut(truth), ...marks]),
    before: before.map((event) => shorten(event, 2 * length)),
    ...(reasoning && { reasoning: shorten(reasoning, 2 * length) }),
    ...(turns && {
      turns: [
        ...turns.slice(0, MOST_TURNS).map((turn) => ({
          ...{ ...turn, text: cut(turn.text) },
          ...(turn.result && { result: cut(turn.result) }),
        })),
        ...(more > 0
          ? [{ side: 'other', who: 'Cut', text: `omni view shows ${withCommas(more)} more.` } as const]
          : []),
      ],
    }),
  };
}

function evenly(size: number, most: number): number[] {
  const count = Math.min(size, Math.max(1, most));
  return Array.from({ length: count }, (_, index) => Math.floor((index * size) / count));
}

function fitted({ size, entryAt }: Casebook, { bytes, characters }: Room): { entries: Entry[]; bytesUsed: number } {
  const trial = evenly(size, TRIAL_ENTRIES).map(entryAt);
  const costAt = (length: number): { count: number; bytesEach: number } => {
    const json = JSON.stringify(trial.map((entry) => cutEntry(entry, length)));
    const bytesEach = packed(json).length / (trial.length || 1);
    return { bytesEach, count: Math.floor(Math.min(bytes / bytesEach, (trial.length * characters) / json.length)) };
  };
  const [least, sampled] = trial.some(({ turns }) => turns)
    ? [SAMPLED_LENGTH.transcripts, SAMPLED_LENGTH.transcripts]
    : [0, SAMPLED_LENGTH.scenes];
  const length = TEXT_LENGTHS.find((each) => each >= least && costAt(each).count >= size) ?? sampled;
  const { count, bytesEach } = costAt(length);
  const entries = evenly(size, count).map((place) => cutEntry(entryAt(place), length));
  return { entries, bytesUsed: bytesEach * entries.length };
}

/** Where the cases would make the page too large, texts are cut, then cases left out. Nothing is read until a page needs it. `sharers` counts the page's runs. */
export function casesSection(folder: string, casebook: Casebook, sharers = 1): Section {
  const room = { bytes: ROOM.bytes / sharers, characters: ROOM.characters / sharers };
  const { title, size, entryAt: _, about, ...guide } = casebook;
  const hasExchanges = once(() => partsOf(folder).length > 0);
  const fit = once(() => fitted(casebook, { ...room, bytes: room.bytes * (hasExchanges() ? 1 - FOR_EXCHANGES : 1) }));
  const block: Explorer = {
    ...{ kind: 'explorer', ...guide },
    get about() {
      const { length } = fit().entries;
      return length < size
        ? `${about} To keep this file small, it lists ${withCommas(length)} cases, spread evenly over the run's ${withCommas(size)}. omni view has them all.`
        : about;
    },
    get entries() {
      return fit().entries;
    },
  };
  const exchanges: Explorer['exchanges'] = () =>
    hasExchanges() ? packExchanges(folder, fit().entries, { ...room, bytes: room.bytes - fit().bytesUsed }) : undefined;
  // As data, a report is the same whether or not it went through JSON.
  Object.defineProperty(block, 'exchanges', { value: exchanges });
  return { title, blocks: size > 0 ? [block] : [] };
}
