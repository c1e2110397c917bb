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
