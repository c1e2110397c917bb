// The authors' tasks with the servers to run them on, for an evaluation or a dialogue.

import type { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { isFolder } from '../../../src/base/files.js';
import { isObject } from '../../../src/base/json.js';
import { optional, Positive, Text, Texts } from '../../../src/base/options.js';
import { recordsIn } from '../../../src/base/records.js';
import { counted } from '../../../src/base/strings.js';
import { readServers } from '../servers/config.js';
import type { FleetSetup } from '../servers/fleet.js';
import { serverHash } from '../servers/fresh.js';
import { loadApps } from '../simulators/app-file.js';
import { type Choice, chosenTasks } from '../tasks/task.js';
import { type AuthorsTask, readAuthorsTasks } from './files.js';
import { bareName, type Needs, needsOf } from './servers.js';

export const ServerOptions = optional({
  /** For tasks in the authors' format: a file of `mcpServers`. */
  servers: Text,
  /** Seconds for one answer of a server. */
  serverTimeout: Positive,
  /** Simulators. They join each built-in world, or stand for the authors' server of their name. */
  apps: Texts,
});
type ServerOptions = z.infer<typeof ServerOptions>;

export interface Staged extends FleetSetup {
  tasks: [AuthorsTask, ...AuthorsTask[]];
  /** Of all the tasks that were chosen, with those that cannot be run. */
  needs: Needs;
  /** By server or app, for a run's settings. */
  hashes: Record<string, string>;
}

export function isAuthorsFile(path: string): boolean {
  if (isFolder(path)) return true;
  const first = recordsIn(path)[0]?.parse();
  return isObject(first) && ('gt' in first || 'chains' in first) && !('checkpoints' in first);
}

export async function serversFor({ servers: file, apps, serverTimeout = 60 }: ServerOptions): Promise<FleetSetup> {
  const [joined, servers] = [await loadApps(apps), file === undefined ? [] : readServers(file)];
  const names = [...joined, ...servers].map(({ name }) => name);
  const twice = names.find((name, place) => names.findIndex((other) => bareName(other) === bareName(name)) < place);
  if (twice) throw new InputError(`Two servers or apps are named ${twice}. Rename one, or leave it out.`);
  return { joined, servers, serverTimeout };
}

/** A task that calls a server which is not there is left out, since the agent would be blamed for that. */
export async function stageTasks(path: string, options: ServerOptions & Choice): Promise<Staged> {
  const fleet = await serversFor(options);
  const wanted = chosenTasks(readAuthorsTasks(path), { ids: options.ids });
  const { servers, unrunnable } = needsOf(wanted, fleet);
  const isRunnable = ({ id }: AuthorsTask): boolean => !unrunnable.some(({ task }) => task === id);
  const [first, ...rest] = wanted.filter(isRunnable).slice(0, options.limit);
  if (!first || fleet.servers.length + fleet.joined.length === 0) {
    const missing = servers.filter(({ available }) => !available).map(({ name }) => name);
    throw new InputError(
      `${path} is in the authors' format, and its ${counted(wanted.length, 'task')} need servers${missing.length > 0 ? ` that are not given: ${missing.join(', ')}` : ''}. List them under "mcpServers" in a file, and name it with --servers.`,
    );
  }
  const tasks: Staged['tasks'] = [first, ...rest];
  const ids = tasks.map(({ id }) => id);
  return {
    ...fleet,
    tasks,
    needs: needsOf(
      wanted.filter((task) => ids.includes(task.id) || !isRunnable(task)),
      fleet,
    ),
    hashes: Object.fromEntries([
      ...fleet.joined.map(({ name, hash }) => [name, hash]),
      ...fleet.servers.map((server) => [server.name, serverHash(server, ids)]),
    ]),
  };
}
