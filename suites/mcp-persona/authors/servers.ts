import type { AuthorsTask } from './files.js';

export interface Needs {
  /** Each server that the tasks call, with how many do, the `--app` that simulates it, and whether it can be run. */
  servers: { name: string; tasks: number; simulatedBy: string | null; available: boolean }[];
  /** The tasks that call a server which no `--app` simulates. */
  unsimulated: { task: string; servers: string[] }[];
  /** Those that call a server which is not in `--servers` either. */
  unrunnable: { task: string; servers: string[] }[];
}

/** `Lark-MCP` and `lark_mcp` are one server. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export function stepsOf({ chains }: Pick<AuthorsTask, 'chains'>): { server: string; tool: string }[] {
  return chains.map((step) => {
    const [server = '', tool = ''] = step.split(/:(.*)/s).map((part) => part.trim());
    return { server, tool };
  });
}

type Named = readonly { name: string }[];

/** The built-in apps stand for none of the authors' servers, since their tools are others. */
export function needsOf(tasks: readonly AuthorsTask[], { joined, servers }: { joined: Named; servers: Named }): Needs {
  const serversOf = (task: AuthorsTask): string[] => [...new Set(stepsOf(task).map(({ server }) => server))];
  const among = (all: Named, server: string): string | null =>
    all.find(({ name }) => bareName(name) === bareName(server))?.name ?? null;
  const lacking = (all: Named): Needs['unrunnable'] =>
    tasks
      .map((task) => ({ task: task.id, servers: serversOf(task).filter((server) => !among(all, server)) }))
      .filter((each) => each.servers.length > 0);
  const called = tasks.flatMap(serversOf);
  return {
    servers: [...new Set(called)].sort().map((name) => ({
      name,
      tasks: called.filter((server) => server === name).length,
      simulatedBy: among(joined, name),
      available: among([...joined, ...servers], name) !== null,
    })),
    unsimulated: lacking(joined),
    unrunnable: lacking([...joined, ...servers]),
  };
}
