// Real turns, shown to a simulated user as examples of style.

import { groupBy } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import { pick, seeded } from '../../../src/base/random.js';
import type { Dialogue } from '../../../src/dialogue/dialogue.js';
import { speechOf } from '../../../src/dialogue/turns.js';
import type { DialogueTask } from '../types.js';

/** A pasted document says little of style, and would be paid for in every request. */
const LONGEST = 600;
/** Draws for each example, before all the allowed turns are listed instead. */
const DRAWS = 20;

/**
 * Gives each task its examples. None comes from the task's own person or dialogue, which is also known by its opening,
 * since two files may name it differently. The draw depends on the task's id alone.
 */
export function withExamples(
  tasks: readonly DialogueTask[],
  real: readonly Dialogue[],
  count: number,
  path: string,
): DialogueTask[] {
  const known = real.map((dialogue) => ({ ...dialogue, said: speechOf(dialogue).turns.map(({ text }) => text) }));
  const pool = known.flatMap((from) =>
    from.said.flatMap((text) => (text && text.length <= LONGEST ? [{ text, from }] : [])),
  );
  const [byId, byOpening] = [groupBy(known, ({ id }) => id), groupBy(known, ({ said }) => said[0])];
  return tasks.map((task) => {
    const opening = task.opening.find(({ role }) => role === 'user')?.content;
    const own = new Set([...(byId.get(task.source ?? task.id) ?? []), ...((opening && byOpening.get(opening)) || [])]);
    const people = new Set([task.person, ...[...own].map(({ person }) => person)]);
    const isOthers = ({ from }: (typeof pool)[number]): boolean =>
      !own.has(from) && (from.person === undefined || !people.has(from.person));
    const random = seeded('examples', task.id);
    const examples = new Set<string>();
    for (let draw = 0; draw < DRAWS * count && examples.size < count && pool.length > 0; draw++) {
      const turn = pick(pool, random);
      if (isOthers(turn)) examples.add(turn.text);
    }
    if (examples.size < count) for (const { text } of pool.filter(isOthers)) examples.add(text);
    if (examples.size === 0)
      throw new InputError(
        `${path} has no turn of anyone but the user of task ${task.id}. Give --examples other people's dialogues.`,
      );
    return { ...task, role: { ...task.role, examples: [...examples].slice(0, count) } };
  });
}
