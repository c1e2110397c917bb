// MCP-Persona's tasks as dialogues: the user says what they want, and keeps the particulars until asked.

import { groupBy } from '../../../src/base/collections.js';
import { isObject } from '../../../src/base/json.js';
import { escapeRegExp } from '../../../src/base/strings.js';
import type { AuthorsTask } from '../../mcp-persona/authors/files.js';
import { linesOf } from '../../mcp-persona/authors/play.js';
import type { Task } from '../../mcp-persona/tasks/task.js';
import { castOf } from '../../mcp-persona/world/cast.js';
import type { DialogueTask, Role } from '../types.js';
import { withoutDetails } from './details.js';

/** What a quoted text is, by the words before it. */
const QUOTED: readonly (readonly [RegExp, string])[] = [
  [/subject $/, 'subject'],
  [/(?:titled|called|note) $/, 'title'],
  [/tag $/, 'tag'],
  [/(?:)/, 'text'],
];

function detailsIn({ instruction, seed }: Task): Role['details'] {
  const names = castOf(seed).colleagues.map(({ name }) => escapeRegExp(name));
  const kinds = {
    quoted: String.raw`(?:[\w']+ ){0,2}"[^"]+"`,
    'phone number': String.raw`\d{3}-\d{3}-\d{4}`,
    'email address': String.raw`[\w.+-]+@[\w.-]+\w`,
    channel: String.raw`#[\w-]+`,
    colleague: names.join('|'),
  };
  const pattern = new RegExp(
    Object.values(kinds)
      .map((kind) => `(${kind})`)
      .join('|'),
    'g',
  );
  const found = new Map<string, string>();
  for (const [whole, ...groups] of instruction.matchAll(pattern)) {
    const [before = '', quoted] = whole.split('"');
    // Of `Answer "tentative"` and its like, the quoted word is the errand itself.
    if (quoted !== undefined && /answer $/i.test(before)) continue;
    const kind =
      quoted === undefined
        ? Object.keys(kinds)[groups.findIndex(Boolean)]
        : QUOTED.find(([words]) => words.test(before))?.[1];
    found.set(quoted ?? whole, kind ?? '');
  }
  return Object.fromEntries(
    [...groupBy(found, ([, kind]) => kind)].flatMap(([kind, all]) =>
      all.map(([value], place) => [all.length > 1 ? `${kind} ${place + 1}` : kind, value]),
    ),
  );
}

export function errandOf(task: Task): DialogueTask {
  const details = detailsIn(task);
  return {
    id: task.id,
    person: `world ${task.seed}`,
    role: { goal: withoutDetails(task.instruction, details), details, examples: [] },
    opening: [],
    test: { kind: 'accounts', task },
  };
}

/** What the authors would have told the agent, the user now has to be asked for. */
export function authorsErrandOf(task: AuthorsTask): DialogueTask {
  const context = task.context?.necessary_context;
  const details = Object.fromEntries(
    isObject(context)
      ? Object.entries(context).map(([name, value]) => [name, linesOf(value).join(', ')])
      : linesOf(context).map((line, place) => [`fact ${place + 1}`, line]),
  );
  return {
    id: task.id,
    role: { goal: withoutDetails(task.instruction, details), details, examples: [] },
    opening: [],
    test: { kind: 'checkpoints', task },
  };
}
