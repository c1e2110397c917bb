// Several runs' columns, cut to what they share.

import { at, once, remembered } from '../base/collections.js';
import { changed, joined, type List, numbersOf, readerOf } from '../base/lists.js';
import type { Asked, Graded, Row } from './grade.js';
import type { Pair, Series } from './verdict/series.js';
import { restsOnDraws } from './verdict/skill.js';

type Weighed = Asked & { weight?: number; credit?: number };

/** For each item of a list, the place of the item with its id in `first`, or -1. Runs on the same targets need no index. */
function placesIn(first: List<Asked>): (list: List<Asked>) => Float64Array {
  const firstAt = readerOf(first);
  const index = once(() => new Map(changed(first, ({ id }, place) => [id, place] as const)));
  return (list) =>
    numbersOf(list, ({ id }, place) =>
      place < first.length && firstAt(place).id === id ? place : (index().get(id) ?? -1),
    );
}

/** Cuts any list to the ids that all of `lists` have, each at its largest weight, and with a credit only where all have one. */
function sharedBy(lists: readonly List<Weighed>[]): <T extends Weighed>(list: List<T>) => List<T> {
  const first = at(lists, 0);
  const placesOf = placesIn(first);
  const [met, weights, lacksCredit] = [
    new Int32Array(first.length),
    new Float64Array(first.length),
    new Uint8Array(first.length),
  ];
  for (const [order, list] of lists.entries()) {
    const itemAt = readerOf(list);
    placesOf(list).forEach((place, index) => {
      if (met[place] !== order) return;
      const { weight = 0, credit } = itemAt(index);
      met[place] = order + 1;
      weights[place] = Math.max(at(weights, place), weight);
      if (credit === undefined) lacksCredit[place] = 1;
    });
  }
  return (list) => {
    const all = placesOf(list);
    const isShared = (place: number): boolean => met[place] === lists.length;
    const [kept, places] = [list.filter((_, index) => isShared(at(all, index))), all.filter(isShared)];
    const isAsItWas = ({ weight, credit }: Weighed, index: number): boolean =>
      weight === weights[at(places, index)] && (credit === undefined || !lacksCredit[at(places, index)]);
    if (kept.filter(isAsItWas).length === kept.length) return kept;
    return changed(kept, (item, index) => {
      const place = at(places, index);
      return { ...item, weight: at(weights, place), ...(lacksCredit[place] && { credit: undefined }) };
    });
  };
}

/** Every target that was asked. One that was skipped stays in a series, and so still has its cost. */
function askedIn(column: Graded | undefined): List<Weighed> {
  return column?.series?.()?.pairs ?? joined<Weighed>([column?.rows ?? [], column?.unanswered ?? []]);
}

/**
 * Each set of columns cut to the answers that all of them gave, so that skipping a hard question never helps. Where they sampled
 * at different rates, a shared target stands for as many events as it does in the sparsest.
 */
export function inCommon(sets: readonly (readonly Graded[])[]): Graded[][] {
  function cutsFor(key: string): { rows(own: List<Row>): List<Row>; series(own: Series): Series } {
    const twins = sets.map((columns) => columns.find((column) => column.key === key));
    const asked = once(() => ({
      cut: sharedBy(twins.map(askedIn)),
      isByDraws: twins.flatMap((column) => column?.series?.() ?? []).some(restsOnDraws),
    }));
    return {
      rows: sharedBy(twins.map((column) => column?.rows ?? [])),
      series: (own) => ({ ...own, pairs: asked().cut<Pair>(own.pairs), isByDraws: asked().isByDraws }),
    };
  }
  const known = new Map<string, ReturnType<typeof cutsFor>>();
  return sets.map((columns) =>
    columns.map(({ series, ...column }) => {
      const { rows, series: cut } = remembered(known, column.key, () => cutsFor(column.key));
      const shared = (own = series?.()): Series | undefined => own && cut(own);
      return { ...column, rows: rows(column.rows), series: series && once(() => shared()) };
    }),
  );
}

/** Whether sets that were cut to their common answers tell of the same outcomes. */
export function haveSameTruths([first = [], ...others]: readonly (readonly Graded[])[]): boolean {
  return others.flat().every(({ key, rows }) => {
    const theirs = first.find((column) => column.key === key)?.rows ?? [];
    const places = placesIn(theirs)(rows);
    const isSame = ({ truth }: Row, index: number): boolean =>
      at(places, index) >= 0 && theirs.at(at(places, index))?.truth === truth;
    return rows.filter(isSame).length === rows.length;
  });
}
