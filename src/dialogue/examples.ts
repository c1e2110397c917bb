// Turns to read: typical ones from a side, and some that show each lapse.
import { at } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import { shorten } from '../base/strings.js';
import { sampleOf } from './discriminator.js';
import { LAPSES, type LapseKind } from './lapses.js';
import type { Row } from './sides.js';
import { wordCount } from './turns.js';

const DIALOGUES = 500;
const QUANTILES = [0.1, 0.3, 0.5, 0.7, 0.9];
const LONGEST = 300;
const EACH_LAPSE = 3;

/** From a fair sample of a side's dialogues, shortest first. Turns of one length come in a random order. */
export function turnsByLength(rows: readonly Row[]): { text: string; words: number }[] {
  return sampleOf(rows, DIALOGUES)
    .flatMap(({ spoken }) => spoken.turns.slice(0, DIALOGUES))
    .map((text) => ({ text, words: wordCount(text), draw: drawFor('typical', text) }))
    .sort((a, b) => a.words - b.words || a.draw - b.draw);
}

/** Evenly spread from short to long, so that nobody picks them. */
export function typicalTurns(rows: readonly Row[]): string[] {
  const turns = turnsByLength(rows).filter(({ text }) => text);
  if (turns.length === 0) return [];
  return [...new Set(QUANTILES.map((share) => shorten(at(turns, Math.floor(share * turns.length)).text, LONGEST)))];
}

export interface LapseExample {
  kind: LapseKind;
  dialogue: string;
  /** From 1. One past the last is the stop itself. */
  turn: number;
  text: string;
}

export function lapseExamples(rows: readonly Row[]): LapseExample[] {
  return LAPSES.flatMap((kind) => {
    const having = rows.filter(({ spoken }) => spoken.lapses.some((lapse) => lapse.kind === kind));
    return sampleOf(having, EACH_LAPSE).map(({ spoken: { id, turns, lapses } }) => {
      const turn = lapses.find((lapse) => lapse.kind === kind)?.turn ?? 0;
      return { kind, dialogue: id, turn: turn + 1, text: shorten(turns[turn] ?? '', LONGEST) };
    });
  });
}
