import { InputError } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import type { AgentRun } from './run.js';

/** The runs, each cut to the tasks that all of them answered. A task is the same only if all of it is. */
export function onCommonTasks(runs: readonly AgentRun[]): AgentRun[] {
  const answered = runs.map(
    ({ results }) => new Set(results.flatMap(({ task, tries }) => (tries.length > 0 ? [hashOf(task)] : []))),
  );
  const cut = runs.map((run) => ({
    ...run,
    results: run.results.filter(({ task }) => {
      const hash = hashOf(task);
      return answered.every((tasks) => tasks.has(hash));
    }),
  }));
  if (cut[0]?.results.length) return cut;
  throw new InputError('No task was answered in all of these runs. Compare runs on the same task file.');
}
