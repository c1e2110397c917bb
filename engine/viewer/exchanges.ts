import type { Entry, ShownExchange } from '../../reports/cases/types.js';
import { idsOf, isOwn, shownExchange } from '../../reports/exchanges.js';
import { remembered } from '../../src/base/collections.js';
import { indexOf, indexPath, partsOf } from '../../src/runs/exchanges/format.js';
import { readPart } from '../../src/runs/exchanges/read.js';
import { keptFresh, stampOf } from './fresh.js';

/** Finds an entry's exchanges. Each part's index is read once, and only the parts that hold the entry are unpacked. */
export function exchangeFinder(folder: string): (entry: Entry) => ShownExchange[] {
  const indexes = new Map<string, (stamp: string) => Set<string | null> | undefined>();
  function targetsIn(part: string): Set<string | null> | undefined {
    const read = (): Set<string | null> | undefined => {
      const index = indexOf(part);
      return index && new Set(index.map((line) => line[1]));
    };
    return remembered(indexes, part, () => keptFresh(read))(stampOf(indexPath(part)));
  }
  return (entry) => {
    const ids = idsOf(entry);
    const parts = partsOf(folder).filter((part) => {
      const targets = targetsIn(part);
      return !targets || ids.some((id) => targets.has(id));
    });
    return parts
      .flatMap((part) => [...readPart(part, new Set(ids))])
      .filter((exchange) => isOwn(entry, exchange))
      .map(shownExchange);
  };
}
