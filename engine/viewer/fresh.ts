import { statSync } from 'node:fs';

/** Of the viewer's time, at most one part in this many goes to making one thing again. */
const REST = 10;

/** It changes whenever one of the files does. */
export function stampOf(...paths: readonly string[]): string {
  return paths
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => (stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : ''))
    .join();
}

/**
 * Keeps what `make` gives or throws, until it is asked with another stamp. While its source `isMoving`, what took long
 * to make is kept for longer.
 */
export function keptFresh<T>(make: () => T): (stamp: string, isMoving?: boolean) => T {
  let kept: { stamp: string; until: number; get(): T } | undefined;
  return (stamp, isMoving = false) => {
    const began = performance.now();
    if (kept && (kept.stamp === stamp || (isMoving && began < kept.until))) return kept.get();
    kept = undefined;
    let get: () => T;
    try {
      const made = make();
      get = () => made;
    } catch (error) {
      get = () => {
        throw error;
      };
    }
    const ended = performance.now();
    kept = { stamp, until: ended + REST * (ended - began), get };
    return get();
  };
}
