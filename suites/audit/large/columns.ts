// A large table as arrays of numbers, a few dozen bytes for each answer.

import { isRate, type Question } from '../../../src/trace/taxonomy.js';

/** Follows a run's folder, for work that needs an object for each answer. */
export const TOO_LARGE =
  "is an audit of over a million rows, which only score, compare, report, sql and export take. Audit some of the table's users.";

type Numbers = Float32Array | Float64Array;

/** One question's answers, in the order of their occasions, and so of their users. */
export interface Cells {
  /** Users, items and arms are places in the table's lists. A row with no item or no arm has -1. */
  user: Int32Array;
  item?: Int32Array;
  arm?: Int32Array;
  /** Answers to different questions that share it happened together. */
  occasion: Int32Array;
  truth: Numbers;
  /** NaN where the simulator gave none. */
  answer: Numbers;
  probability?: Float64Array;
}

export interface Asked {
  question: Question;
  rows: number;
  /** The simulator gave chances of a yes, and the answers are our draws. */
  isChance: boolean;
}

/** All of a table but its cells. */
export interface Outline {
  users: string[];
  items: string[];
  arms: string[];
  occasions: number;
  asked: Asked[];
}

export interface LargeTable extends Outline {
  /** In the order of `asked`. */
  cells: Cells[];
}

export function emptyCells(
  { question, rows, isChance }: Asked,
  { items, arms }: Pick<Outline, 'items' | 'arms'>,
): Cells {
  const Values = isRate(question) ? Float32Array : Float64Array;
  return {
    user: new Int32Array(rows),
    ...(items.length > 0 && { item: new Int32Array(rows) }),
    ...(arms.length > 0 && { arm: new Int32Array(rows) }),
    occasion: new Int32Array(rows),
    truth: new Values(rows),
    answer: new Values(rows),
    ...(isChance && { probability: new Float64Array(rows) }),
  };
}

export const arraysIn = (cells: Cells): [string, Int32Array | Numbers][] => Object.entries(cells);
