// Lists that make each item when it is read. Millions of answers then take a few bytes each, and read like objects.

import { remembered } from './collections.js';

/** What an array and a view both do. A view's items are new at each reading, so their identity means nothing. */
export interface List<T> extends Iterable<T> {
  readonly length: number;
  at(index: number): T | undefined;
  filter(test: (item: T, index: number) => unknown): List<T>;
  map<R>(change: (item: T, index: number) => R): R[];
  some(test: (item: T) => unknown): boolean;
  every(test: (item: T) => unknown): boolean;
}

class View<T> implements List<T> {
  constructor(
    readonly length: number,
    readonly itemAt: (index: number) => T,
  ) {}

  at(index: number): T | undefined {
    const place = index < 0 ? index + this.length : index;
    return place >= 0 && place < this.length ? this.itemAt(place) : undefined;
  }
  filter(test: (item: T, index: number) => unknown): List<T> {
    const places = new Int32Array(this.length);
    let count = 0;
    for (let index = 0; index < this.length; index++) if (test(this.itemAt(index), index)) places[count++] = index;
    return count === this.length ? this : picked(this, places.slice(0, count));
  }
  map<R>(change: (item: T, index: number) => R): R[] {
    return Array.from({ length: this.length }, (_, index) => change(this.itemAt(index), index));
  }
  some(test: (item: T) => unknown): boolean {
    for (let index = 0; index < this.length; index++) if (test(this.itemAt(index))) return true;
    return false;
  }
  every(test: (item: T) => unknown): boolean {
    return !this.some((item) => !test(item));
  }
  [Symbol.iterator](): Iterator<T> {
    const { length, itemAt } = this;
    let index = 0;
    return {
      next: () => (index < length ? { done: false, value: itemAt(index++) } : { done: true, value: undefined }),
    };
  }
  toJSON(): T[] {
    return [...this];
  }
}

export function viewOf<T>(length: number, itemAt: (index: number) => T): List<T> {
  return new View(length, itemAt);
}

/** Making an item takes ten times as long as reading one, so a list of up to this many keeps them. */
const MOST_KEPT = 8192;

export function listOf<T>(length: number, itemAt: (index: number) => T): List<T> {
  return length <= MOST_KEPT ? Array.from({ length }, (_, index) => itemAt(index)) : viewOf(length, itemAt);
}

/** Reads a list by a place that is known to be in it. */
export function readerOf<T>(list: List<T>): (index: number) => T {
  return list instanceof View ? list.itemAt : (index) => (list as T[])[index] as T;
}

export function picked<T>(list: List<T>, places: ArrayLike<number>): List<T> {
  const itemAt = readerOf(list);
  return viewOf(places.length, (index) => itemAt(places[index] as number));
}

export function changed<T, R>(list: List<T>, change: (item: T, index: number) => R): List<R> {
  const itemAt = readerOf(list);
  return viewOf(list.length, (index) => change(itemAt(index), index));
}

export function joined<T>(lists: readonly List<T>[]): List<T> {
  if (lists.length < 2) return lists[0] ?? [];
  const half = lists.length >> 1;
  const [first, second] = [joined(lists.slice(0, half)), joined(lists.slice(half))];
  const [inFirst, inSecond, { length }] = [readerOf(first), readerOf(second), first];
  return viewOf(length + second.length, (index) => (index < length ? inFirst(index) : inSecond(index - length)));
}

export function numbersOf<T>(list: List<T>, value: (item: T, index: number) => number): Float64Array {
  const itemAt = readerOf(list);
  const values = new Float64Array(list.length);
  for (let index = 0; index < values.length; index++) values[index] = value(itemAt(index), index);
  return values;
}

/** From the least key up. Equal ones keep their order. */
export function sortedBy<T>(list: List<T>, keyOf: (item: T) => number): List<T> {
  const keys = numbersOf(list, keyOf);
  if (keys.every((key, index) => index === 0 || key >= (keys[index - 1] as number))) return list;
  const places = new Int32Array(keys.length).map((_, index) => index);
  return picked(
    list,
    places.sort((a, b) => (keys[a] as number) - (keys[b] as number) || a - b),
  );
}

/** As `groupBy`, with views for groups. */
export function grouped<T, K>(list: List<T>, keyOf: (item: T) => K): Map<K, List<T>> {
  const groups = new Map<K, { place: number; size: number; start: number }>();
  const groupOf = numbersOf(list, (item) => {
    const group = remembered(groups, keyOf(item), () => ({ place: groups.size, size: 0, start: 0 }));
    group.size += 1;
    return group.place;
  });
  let total = 0;
  const next = Int32Array.from(groups.values(), (group) => {
    group.start = total;
    total += group.size;
    return group.start;
  });
  const places = new Int32Array(total);
  groupOf.forEach((group, index) => {
    places[(next[group] as number)++] = index;
  });
  const membersOf = (start: number, size: number): List<T> =>
    size === total ? list : picked(list, places.subarray(start, start + size));
  return new Map([...groups].map(([key, { start, size }]) => [key, membersOf(start, size)]));
}

export function reversed<T>(list: List<T>): List<T> {
  const itemAt = readerOf(list);
  return viewOf(list.length, (index) => itemAt(list.length - 1 - index));
}

export function sliced<T>(list: List<T>, start: number, end = list.length): List<T> {
  const itemAt = readerOf(list);
  return viewOf(end - start, (index) => itemAt(start + index));
}
