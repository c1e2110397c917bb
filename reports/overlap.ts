// Equal series would hide each other. Their points are set side by side, and their lines share one stroke in stripes.
import { groupBy } from '../src/base/collections.js';
import { type Axis, distinct, type Grouped } from './chart-parts.js';

/** Points nearer than these shares of the axes, about 3 pixels, look like one. */
const NEAR = { x: 0.005, y: 0.012 };
/** In a cloud of more points, only equal ones are moved. */
const MOST_LOOSE = 400;
/** In pixels. */
const POINT_STEP = 7;
const STRIPE = 7;
/** A line that lies on another for this share of its points is striped. */
const SHARED = 1 / 3;

type Point = Grouped & { x: number; y: number };

export const NUDGED = { xOffset: { expr: 'datum.nudge || 0' } };
export const STRIPED = { strokeDash: { expr: 'datum && datum.stripes || []' } };

function sharesOn({ log, domain }: Axis, values: readonly number[]): (value: number) => number {
  const forth = log ? Math.log : Number;
  const all = [...values, ...(domain ?? [])].map(forth);
  const span = all.reduce((a, b) => Math.max(a, b), -Infinity) - all.reduce((a, b) => Math.min(a, b), Infinity);
  return (value) => forth(value) / (span || 1);
}

/** The points that stand in one place, for each place with more than one series. */
function heapsOf<T extends Point>(points: readonly T[], axes: { x: Axis; y: Axis }): T[][] {
  const [x, y] = (['x', 'y'] as const).map((side) =>
    sharesOn(
      axes[side],
      points.map((point) => point[side]),
    ),
  ) as [(value: number) => number, (value: number) => number];
  const isNear = (a: T, b: T): boolean =>
    a.panel === b.panel && Math.abs(x(a.x) - x(b.x)) <= NEAR.x && Math.abs(y(a.y) - y(b.y)) <= NEAR.y;
  const heaps: T[][] = [];
  if (points.length > MOST_LOOSE)
    heaps.push(...groupBy(points, (each) => `${each.x} ${each.y} ${each.panel}`).values());
  else {
    for (const point of points) {
      const heap = heaps.find(([first = point]) => isNear(first, point));
      if (heap) heap.push(point);
      else heaps.push([point]);
    }
  }
  return heaps.filter((heap) => heap.some(({ series }) => series !== heap[0]?.series));
}

const lineOf = ({ series, panel }: Grouped): string => JSON.stringify([series, panel]);

/** Each point with the fields that `NUDGED` and `STRIPED` read, where it needs them. */
export function keptApart<T extends Point>(
  points: readonly T[],
  axes: { x: Axis; y: Axis },
): (T & { nudge?: number; stripes?: number[] })[] {
  const lines = groupBy(points, lineOf);
  const order = distinct(points.map(({ series }) => series));
  const nudges = new Map<T, number>();
  const covered = new Map<string, string[]>();
  for (const heap of heapsOf(points, axes)) {
    const names = order.filter((name) => heap.some(({ series }) => series === name));
    for (const point of heap) {
      const place = names.indexOf(point.series ?? '');
      nudges.set(point, POINT_STEP * (place - (names.length - 1) / 2));
      // Vega draws a line over those that came before it.
      covered.set(lineOf(point), [...(covered.get(lineOf(point)) ?? []), ...names.slice(0, Math.max(0, place))]);
    }
  }
  const depths = new Map(
    [...covered].map(([line, names]) => {
      const least = SHARED * (lines.get(line)?.length ?? 0);
      return [line, [...groupBy(names, String).values()].filter(({ length }) => length >= least).length];
    }),
  );
  const layers = 1 + Math.max(0, ...depths.values());
  return points.map((point) => {
    const [nudge, depth] = [nudges.get(point), depths.get(lineOf(point))];
    const stripes = depth ? [STRIPE * (layers - depth), STRIPE * depth] : undefined;
    return { ...point, ...(nudge && { nudge }), ...(stripes && { stripes }) };
  });
}
