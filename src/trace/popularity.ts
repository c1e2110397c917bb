import type { Crowd, OptionTallies, Popularity } from './crowd.js';
import { PRECISION_MS, type Scene } from './event.js';
import type { Choice } from './questions/choice.js';
import { idsOf } from './questions/options.js';

/** News goes stale within hours, so the last day and the last hours are told apart from all time. */
const RECENT_MS = [PRECISION_MS.day, 3 * 60 * PRECISION_MS.minute];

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
  const ever = await upTo(scene.time);
  const lately: Popularity['lately'][number][] = [];
  for (const span of recent ? RECENT_MS : []) {
    const older = await upTo(scene.time - span);
    const since = (name: 'taken' | 'won' | 'due'): Float32Array =>
      Float32Array.from(ever[name], (total, place) => total - (older[name][place] ?? 0));
    lately.push({ taken: since('taken'), won: since('won'), due: since('due') });
  }
  return { ...ever, lately };
}
