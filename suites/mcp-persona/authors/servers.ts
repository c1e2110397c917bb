import type { AuthorsTask } from './files.js';

/** Our app of the same sort as each of the paper's personal servers. Its tools are its own, not theirs. */
const COUNTERPARTS: readonly (readonly [RegExp, string])[] = [
  [/lark|feishu|slack|wecom/i, 'chat'],
  [/mail/i, 'mail'],
  [/notion|obsidian/i, 'notes'],
  [/rednote|xiaohongshu|reddit|instagram/i, 'social'],
];

export interface Needs {
  /** Each server that the tasks call, with how many do and the app that stands for it. */
  servers: { name: string; tasks: number; simulatedBy: string | null }[];
  /** The tasks that call a server with no app here. */
  unsimulated: { task: string; servers: string[] }[];
}

function serversOf({ chains }: AuthorsTask): string[] {
  return [...new Set(chains.map((step) => step.replace(/:.*/s, '').trim()))];
}

function appFor(server: string, joined: readonly string[]): string | null {
  const bare = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');
  return (
    joined.find((name) => bare(name) === bare(server)) ??
    COUNTERPARTS.find(([names]) => names.test(server))?.[1] ??
    null
  );
}

export function needsOf(tasks: readonly AuthorsTask[], joined: readonly string[]): Needs {
  const called = tasks.flatMap(serversOf);
  return {
    servers: [...new Set(called)].sort().map((name) => ({
      name,
      tasks: called.filter((server) => server === name).length,
      simulatedBy: appFor(name, joined),
    })),
    unsimulated: tasks
      .map((task) => ({ task: task.id, servers: serversOf(task).filter((server) => !appFor(server, joined)) }))
      .filter(({ servers }) => servers.length > 0),
  };
}
