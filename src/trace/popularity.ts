import { at, remembered } from '../base/collections.js';
import type { Crowd, OptionCounts, OptionTallies, Popularity } from './crowd.js';
import { PRECISION_MS, type Scene } from './event.js';
import type { Choice } from './questions/choice.js';
import { idsOf } from './questions/options.js';

/** News goes stale within hours, so the last day and the last hours are told apart from all time. */
const RECENT_MS = [PRECISION_MS.day, 3 * 60 * PRECISION_MS.minute];

const known = new WeakMap<object, Map<string, Promise<OptionTallies>>>();

/** What a crowd had done with a scene's options. With `recent`, lately too. */
export async function popularityOf(
  question: Choice,
  scene: Pick<Scene, 'context' | 'time'>,
  crowd: Pick<Crowd, 'options'>,
  recent = false,
): Promise<Popularity> {
  const ids = idsOf(question, scene);
  const upTo = async (before: number): Promise<OptionTallies> => {
    const nothing = ids.map(() => 0);
    const tallies = await crowd.options?.(question.key, ids, before);
    return tallies ?? { taken: nothing, won: nothing, due: nothing, picks: { count: 0, sum: 0 } };
  };
  // The floors and the simulator each ask.
  const asked = remembered(known, crowd, () => new Map<string, Promise<OptionTallies>>());
  const ever = await remembered(asked, JSON.stringify([question.key, scene.time, ids]), () => upTo(scene.time));
  const lately: Popularity['lately'][number][] = [];
  for (const span of recent ? RECENT_MS : []) {
    const older = await upTo(scene.time - span);
    const since = (name: keyof OptionCounts): number[] =>
      ids.map((_, place) => at(ever[name], place) - at(older[name], place));
    lately.push({ taken: since('taken'), won: since('won'), due: since('due') });
  }
  return { ...ever, lately };
}
