import type { Figure } from '../../src/simulators/figures.js';
import { createHabits } from '../../src/simulators/habits.js';
import type { Tools } from '../../src/simulators/types.js';
import { packed } from '../../src/simulators/window.js';
import { createOverview } from '../ledger/overview.js';
import type { Condenser } from './condensed.js';

/** With no model to write one, a summary is the past's rates and its leading interests. */
export function countedSummary(tools: Tools, length: number): Condenser {
  const [habits, overview] = [createHabits(tools.taxonomy), createOverview(tools.taxonomy)];
  return (past, { scene, questions }, room) => {
    habits.catchUp(past);
    overview.catchUp(past);
    const rates = questions.flatMap((question): Figure[] => {
      const { count = 0, sum = 0 } = habits.of(question) ?? {};
      return count > 0 ? [{ kind: 'rate', question: question.key, lifetime: { count, mean: sum / count } }] : [];
    });
    const wanted = [...rates, ...overview.interests(), ...overview.tallies.scenarios(scene.scenario)];
    const recall = packed(wanted, Math.min(length, room), tools);
    return { figures: recall.figures, tokens: tools.sizeOf(recall) };
  };
}
