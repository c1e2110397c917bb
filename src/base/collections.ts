export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sumBy<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** Unknown if any part is. */
export function knownSum(amounts: readonly (number | null | undefined)[]): number | null {
  return amounts.every((amount) => typeof amount === 'number') ? sumBy(amounts, Number) : null;
}

/** The value under a key, made on first use. */
export function remembered<K, V>(
  store: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = store.get(key);
  if (value === undefined) {
    value = make();
    store.set(key, value);
  }
  return value;
}

/** The item at an index that the caller knows to be in range. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item at ${index} of ${items.length}.`);
  return item;
}

/**
 * For work that takes the items in about their order: gives one item's result, and starts on the few after it. Each
 * result is handed over once, and not kept.
 */
export function readingAhead<T, R>(
  items: readonly T[],
  ahead: number,
  read: (item: T) => Promise<R>,
): (item: T) => Promise<R> {
  const places = new Map(items.map((item, place) => [item, place]));
  const started = new Map<T, Promise<R>>();
  let next = 0;
  return (item) => {
    const result = started.get(item) ?? read(item);
    started.delete(item);
    const place = places.get(item) ?? -1;
    for (next = Math.max(next, place + 1); next <= place + ahead && next < items.length; next++) {
      const early = read(at(items, next));
      // Its fault is thrown where it is awaited, if it ever is.
      early.catch(() => {});
      started.set(at(items, next), early);
    }
    return result;
  };
}

/** A function that does its work on the first call alone. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** How many items pass a test, where all that do come first. */
export function leading<T>(items: ArrayLike<T>, passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function someIn<T>(items: Iterable<T>, test: (item: T) => unknown): boolean {
  for (const item of items) if (test(item)) return true;
  return false;
}
