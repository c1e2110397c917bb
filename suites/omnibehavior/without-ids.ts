import type { BenchmarkRun } from '../../src/runs/benchmark-run.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import { sharesName } from '../../src/runs/several.js';

/** Shorter ids, such as `12`, turn up in names by chance. */
const SHORTEST_TELLING_ID = 4;

/** One user's file gives its name to its dataset and its runs, and that name is often the user's id. */
export function withoutIds<Own extends BenchmarkRun<RunSettings, { id: string; user: string }>>(
  runs: readonly Own[],
): Own[] {
  return namesWithout(runs, ({ cases }) => [...new Set(cases.map(({ user }) => user))]);
}

export function namesWithout<Own extends BenchmarkRun<Pick<RunSettings, 'data' | 'simulator' | 'answers'>>>(
  runs: readonly Own[],
  usersOf: (run: Own) => readonly string[],
): Own[] {
  return runs.map((run, index) => {
    const { data } = run.settings;
    const users = usersOf(run);
    const bare = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
    const tells = (name: string): boolean =>
      users.some((user) => name === user || (user.length >= SHORTEST_TELLING_ID && bare(name).includes(bare(user))));
    const { answers, simulator } = run.settings;
    const settings = {
      ...run.settings,
      data: tells(data.name) ? { ...data, name: 'unnamed data' } : data,
      simulator: answers && tells(simulator.model) ? { model: 'a file' } : simulator,
    };
    // Runs of one name are told apart by their whole paths.
    return { ...run, settings, name: tells(run.name) || sharesName(run, runs) ? `run ${index + 1}` : run.name };
  });
}
