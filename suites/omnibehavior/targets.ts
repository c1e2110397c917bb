import type { z } from 'zod';
import { DataOptions, withDataset } from '../../src/runs/with-dataset.js';
import { planCases } from '../../src/tasks/plan.js';
import { resolveSelection, SelectionOptions } from '../../src/tasks/resolve.js';
import type { Answers } from '../../src/tasks/target.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import { idsOf } from '../../src/trace/questions/options.js';
import { plainTime } from '../../src/trace/time-text.js';

interface TargetRow {
  id: string;
  time: string;
  scenario: string;
  truth: Answers;
  /** By choice: its options' ids, in the order that a list of chances follows. */
  options?: Record<string, string[]>;
  /** Under the strict protocol: how many events it stands for. */
  weight?: number;
}

export const TargetsOptions = DataOptions.extend(SelectionOptions.shape);

/** The events that an evaluation with these options would ask about, with their true answers. */
export function listTargets(options: z.infer<typeof TargetsOptions> = {}): Promise<TargetRow[]> {
  return withDataset(options, async (dataset) => {
    if (dataset.manifest.synthetic) options.onNotice?.('These targets come from synthetic data.');
    const selection = resolveSelection(dataset.manifest, options);
    const { cases } = await planCases(dataset, selection, { signal: options.signal });
    return cases.map(({ id, scene, questions, truth, weight }) => ({
      id,
      time: plainTime(scene),
      scenario: scene.scenario,
      truth,
      ...(questions.some(isChoice) && {
        options: Object.fromEntries(
          questions.filter(isChoice).map((question) => [question.key, idsOf(question, scene)]),
        ),
      }),
      ...(selection.protocol === 'strict' && { weight }),
    }));
  });
}
