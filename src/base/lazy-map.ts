import { once, sumBy } from './collections.js';

interface Source<V> {
  readonly size: number;
  keys(): Iterable<string>;
  get(key: string): V | undefined;
  /** Where that is quicker than `get`. */
  has?(key: string): boolean;
}

/** A map that holds nothing: each value is made when it is asked for, and made again the next time. */
export class LazyMap<V> implements ReadonlyMap<string, V> {
  constructor(private readonly source: Source<V>) {}

  get size(): number {
    return this.source.size;
  }
  get(key: string): V | undefined {
    return this.source.get(key);
  }
  has(key: string): boolean {
    return this.source.has?.(key) ?? this.get(key) !== undefined;
  }
  *keys(): MapIterator<string> {
    yield* this.source.keys();
  }
  *values(): MapIterator<V> {
    for (const key of this.source.keys()) yield this.get(key) as V;
  }
  *entries(): MapIterator<[string, V]> {
    for (const key of this.source.keys()) yield [key, this.get(key) as V];
  }
  [Symbol.iterator](): MapIterator<[string, V]> {
    return this.entries();
  }
  forEach(visit: (value: V, key: string, map: ReadonlyMap<string, V>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}

/** A map's values changed. A lazy map stays lazy. */
export function mapValues<V, R>(
  source: ReadonlyMap<string, V>,
  change: (value: V, key: string) => R | undefined,
): ReadonlyMap<string, R> {
  const get = (key: string): R | undefined => {
    const value = source.get(key);
    return value === undefined ? undefined : change(value, key);
  };
  return mapOver(
    source,
    () => source.keys(),
    get,
    (key) => source.has(key),
  );
}

/** What `get` gives for some keys, in their order. It is lazy if `like` is. */
export function mapOver<V>(
  like: ReadonlyMap<string, unknown>,
  keys: () => Iterable<string>,
  get: (key: string) => V | undefined,
  has = (key: string): boolean => get(key) !== undefined,
): ReadonlyMap<string, V> {
  if (!(like instanceof LazyMap)) {
    const all = new Map<string, V>();
    for (const key of keys()) {
      const value = get(key);
      if (value !== undefined) all.set(key, value);
    }
    return all;
  }
  function* present(): Generator<string> {
    for (const key of keys()) if (has(key)) yield key;
  }
  const size = once(() => sumBy(present(), () => 1));
  return new LazyMap({
    get,
    has,
    keys: present,
    get size() {
      return size();
    },
  });
}
