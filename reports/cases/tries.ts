// What the benchmarks share whose cases are tries of a task.
import { at, once } from '../../src/base/collections.js';
import type { Json } from '../../src/base/json.js';
import type { BenchmarkRun } from '../../src/runs/benchmark-run.js';
import type { Casebook, Entry, Turn } from './types.js';

export function outcomeTag(success: boolean | undefined): NonNullable<Entry['tags']>[number] {
  return success === undefined ? ['Not judged', 'open'] : success ? ['Succeeded', 'hit'] : ['Failed', 'miss'];
}

/** For a case with no output. */
export function absenceOf(
  { failed }: Pick<BenchmarkRun, 'failed'>,
  id: string,
  repeat = 0,
): NonNullable<Entry['tags']>[number] {
  return failed?.[repeat]?.has(id) ? ['No usable reply', 'unanswered'] : ['No answer yet', 'open'];
}

export function callTurn(
  { tool, input, output, isError }: { tool: string; input: Json; output: string; isError?: boolean },
  note?: string,
): Turn {
  return {
    side: 'tool',
    who: tool,
    text: JSON.stringify(input),
    result: output,
    note: isError ? 'Refused' : note,
    isFault: isError,
  };
}

/** An entry for each try, answered or not, with failures first. */
export function triesOf<Task extends { id: string }, Made>(
  { cases, repeats, failed }: Pick<BenchmarkRun<unknown, Task, Made>, 'cases' | 'repeats' | 'failed'>,
  hasFailed: (task: Task, made: Made) => boolean,
  entryOf: (task: Task, made: Made | undefined) => Omit<Entry, 'title' | 'before'>,
): Pick<Casebook, 'size' | 'entryAt'> {
  const sorted = once(() =>
    cases
      .flatMap((task) =>
        repeats.map((tries, repeat) => {
          const made = tries.get(task.id);
          return { task, repeat, rank: made === undefined ? 2 : hasFailed(task, made) ? 0 : 1 };
        }),
      )
      .sort((a, b) => a.rank - b.rank),
  );
  return {
    size: cases.length * repeats.length,
    entryAt(place) {
      const { task, repeat } = at(sorted(), place);
      const made = at(repeats, repeat).get(task.id);
      return {
        // The first try has one title whatever the repeats, so that it pairs with another run's.
        title: repeat > 0 ? `${task.id}, try ${repeat + 1}` : task.id,
        before: [],
        asked: { ids: [task.id], repeat: repeat + 1 },
        ...entryOf(task, made),
        ...(made === undefined && { tags: [absenceOf({ failed }, task.id, repeat)] }),
      };
    },
  };
}
