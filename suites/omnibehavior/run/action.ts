import { groupBy } from '../../../src/base/collections.js';
import type { Marked } from '../../../src/scoring/answer-set.js';
import { type Acting, createActor } from '../../../src/simulators/action/acting.js';
import type { Dataset } from '../../../src/store/types.js';
import { pastWalker } from '../../../src/tasks/protocol.js';
import { protocolOf } from '../../../src/tasks/resolve.js';
import type { Selection } from '../../../src/tasks/selection.js';
import type { Case } from '../../../src/tasks/target.js';
import { picksByOutcome } from './floors.js';

export function actingOf(settings: Selection & Partial<Pick<Acting, 'action'>>): Acting {
  return { seed: settings.seed, action: settings.action ?? 'own', takesLikelier: picksByOutcome(settings) };
}

/** Answers that were made elsewhere, with an action wherever they give a chance or quantiles alone. `cases` are in target order. */
export async function withActions(
  dataset: Dataset,
  selection: Selection,
  cases: readonly Case[],
  given: ReadonlyMap<string, Marked>,
): Promise<Map<string, Marked>> {
  const [protocol, act] = [protocolOf(dataset.manifest, selection), createActor(actingOf(selection))];
  const open = cases.filter(({ id }) => {
    const { answers = {}, probabilities, quantiles } = given.get(id) ?? {};
    return Object.keys({ ...probabilities, ...quantiles }).some((key) => answers[key] === undefined);
  });
  const filled = new Map(given);
  for (const [user, targets] of groupBy(open, (each) => each.user)) {
    const timeline = await dataset.timeline(user);
    const pastOf = pastWalker(protocol, timeline);
    const crowdAt = dataset.crowd(user, timeline, { without: protocol.leftOut, seed: selection.seed });
    for (const each of targets) {
      const recall = { events: pastOf({ ...each.scene, index: each.index }) };
      const place = { target: each, recall, crowd: crowdAt(each.scene.time), repeat: 0 };
      filled.set(each.id, await act(given.get(each.id) as Marked, place));
    }
  }
  return filled;
}
