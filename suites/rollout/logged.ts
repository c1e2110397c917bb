// The default environment. It shows a real session's scenes, and after them others from the log, with no seam between.
import { at, leading, sumBy } from '../../src/base/collections.js';
import type { Json } from '../../src/base/json.js';
import { pick, seeded } from '../../src/base/random.js';
import { bandOf } from '../../src/scoring/verdict/sessions.js';
import { inDrawnOrder } from '../../src/store/peers.js';
import { categoriesOf } from '../../src/trace/content.js';
import type { Scene } from '../../src/trace/event.js';
import { scenarioOf } from '../../src/trace/taxonomy.js';
import { type Log, sessionsIn, stepOf, withoutNoise } from './real.js';
import type { Start } from './types.js';

/** The sample stops growing at any of these, so its cost does not grow with the dataset. */
const MOST = { moves: 20_000, events: 200_000, characters: 20e6, ofAUser: 200 };
/** A session draws on the latest moves before it. Only at the start of a log do later ones make up the fewest. */
const WINDOW = { most: 500, fewest: 50 };
/** A likeness is asked for only while this many moves have it. */
const FEWEST_ALIKE = 5;
/** The share of moves that must keep to a rule, for it to be a rule of a field. */
const NEARLY_ALL = 0.97;
const LONE_PAUSE_MS = 30_000;

/** From one scene of a session to the next. It holds nothing that the user did. */
interface Move {
  user: string;
  from: Scene;
  to: Scene;
  /** Its item had been shown earlier in the session. */
  isReturn: boolean;
  likeness: readonly string[];
}

/** The scene for a step, given those that were shown before it. */
export type Replay = (shown: readonly Scene[]) => Scene;

const textOf = (value: Json | undefined): string => JSON.stringify(value ?? null);

async function sampleMoves(log: Log): Promise<(Omit<Move, 'likeness'> & { step: number })[]> {
  const moves: Awaited<ReturnType<typeof sampleMoves>> = [];
  const read = { events: 0, characters: 0 };
  for (const user of inDrawnOrder(await log.dataset.people())) {
    if (moves.length >= MOST.moves || read.events >= MOST.events || read.characters >= MOST.characters) break;
    const events = withoutNoise(await log.dataset.timeline(user), log);
    read.events += events.length;
    const own = sessionsIn(events, log.taxonomy).flatMap((session) =>
      session.map((_, step) => ({ session, step })).slice(1),
    );
    const stride = Math.ceil(own.length / MOST.ofAUser);
    for (const { session, step } of own.filter((_, place) => place % stride === 0)) {
      const [from, to] = [step - 1, step].map((place) => stepOf(at(session, place), user, log).scene) as [Scene, Scene];
      const isReturn = to.item !== undefined && session.findIndex(({ item }) => item === to.item) < step;
      moves.push({ user, from, to, step, isReturn });
      read.characters += textOf(to.context).length;
    }
  }
  return moves.sort((a, b) => a.to.time - b.to.time);
}

/** The fields that hold through a session, as a device does, and those that only rise in one, as a position does. */
function rulesOf(moves: readonly Pick<Move, 'from' | 'to'>[]): { fixed: string[]; rising: string[] } {
  const keys = [...new Set(moves.flatMap(({ to }) => Object.keys(to.context)))];
  function holds(key: string, test: (before: Json | undefined, after: Json) => boolean): boolean {
    const own = moves.filter(({ from, to }) => to.context[key] !== undefined && from.scenario === to.scenario);
    const kept = sumBy(own, ({ from, to }) => Number(test(from.context[key], to.context[key] as Json)));
    return own.length >= FEWEST_ALIKE && kept >= NEARLY_ALL * own.length;
  }
  const fixed = keys.filter((key) => holds(key, (before, after) => textOf(before) === textOf(after)));
  const rises = (before: unknown, after: unknown): boolean =>
    typeof before === 'number' && typeof after === 'number' && after >= before;
  return { fixed, rising: keys.filter((key) => !fixed.includes(key) && holds(key, rises)) };
}

/** Gives each session's environment. `real` are the scenes of the real one. */
export async function openReplays(log: Log, seed: number): Promise<(start: Start, real: readonly Scene[]) => Replay> {
  const sampled = await sampleMoves(log);
  const { fixed, rising } = rulesOf(sampled);
  /** What the next scene may depend on, the weightiest first. */
  const likenessOf = (from: Scene, step: number): string[] => [
    from.scenario,
    textOf(fixed.map((key) => from.context[key] ?? null)),
    textOf(categoriesOf(from, scenarioOf(log.taxonomy, from.scenario))),
    String(bandOf(step + 1)),
    from.item ?? '',
  ];
  const moves = sampled.map(({ step, ...move }): Move => ({ ...move, likeness: likenessOf(move.from, step) }));

  function borrowed(near: readonly Move[], shown: readonly Scene[], random: () => number): Scene {
    const last = at(shown, shown.length - 1);
    if (near.length === 0) return pick(shown, random);
    let alike = near;
    for (const [place, wanted] of likenessOf(last, shown.length).entries()) {
      const narrowed = alike.filter(({ likeness }) => likeness[place] === wanted);
      if (narrowed.length >= FEWEST_ALIKE) alike = narrowed;
    }
    // Items come back within a session as often as they do in the log.
    const first = pick(alike, random);
    const items = new Set(shown.flatMap(({ item }) => item ?? []));
    const isNew = ({ to, isReturn }: Move): boolean => !isReturn && !items.has(to.item ?? '');
    const fresh =
      first.isReturn || isNew(first)
        ? [first]
        : [alike, near].map((some) => some.filter(isNew)).find(({ length }) => length > 0);
    const { from, to } = pick(fresh ?? [first], random);
    const scene = first.isReturn ? pick(shown, random) : to;
    const context = { ...scene.context };
    for (const key of scene.scenario === last.scenario ? fixed : []) context[key] = last.context[key];
    for (const key of rising) {
      const next = Number(last.context[key]) + Number(to.context[key]) - Number(from.context[key]);
      if (key in context && Number.isFinite(next)) context[key] = Number(next.toPrecision(15));
    }
    return { ...scene, context };
  }

  return ({ id, user, time }, real) => {
    const isFair = (move: Move): boolean => move.user !== user || move.to.time < time;
    const earlier = leading(moves, ({ to }) => to.time < time);
    const near = moves.slice(Math.max(0, earlier - WINDOW.most), earlier);
    for (let place = earlier; near.length < WINDOW.fewest && place < moves.length; place++)
      if (isFair(at(moves, place))) near.push(at(moves, place));

    return (shown) => {
      const last = shown.at(-1);
      if (!last) return at(real, 0);
      const random = seeded('replay', seed, id, shown.length);
      // Every pause is drawn. A real one would tell what the person did, and the first drawn one that they had left.
      const paced = near.length > 0 ? pick(near, random) : undefined;
      const now = last.time + (paced ? paced.to.time - paced.from.time : LONE_PAUSE_MS);
      const scene = real[shown.length] ?? borrowed(near, shown, random);
      const context = Object.fromEntries(Object.entries(scene.context).filter(([, value]) => value !== undefined));
      return { ...scene, context, time: now, timeText: new Date(now).toISOString(), precision: last.precision };
    };
  };
}
