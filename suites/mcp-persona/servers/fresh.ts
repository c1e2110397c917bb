// A new process is no fresh server if it reads the file that the last one wrote. So each try gets its own copies.

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileError } from '../../../src/base/files.js';
import { hashOf } from '../../../src/base/hash.js';
import type { Json } from '../../../src/base/json.js';
import { withBareAddresses } from '../../../src/base/secrets.js';
import { pluginHash } from '../../../src/simulators/plugins/files.js';
import { expanded, type ServerEntry } from './config.js';
import type { Launch } from './real-server.js';
import { maskFor, SECRET_NAME } from './secrets.js';

/** An address, a mount such as `a.db:/data/a.db` and an assignment are no paths. */
const DATA_FILE = /^(?:[a-z]:\\)?[^:=]*\.(?:jsonl?|ndjson|db|sqlite3?|duckdb)$/i;
/** A renewed token must reach the real file, and settings may name files beside them. */
const isData = (value: string, label: string): boolean =>
  DATA_FILE.test(value) &&
  ![label, basename(value)].some((name) => SECRET_NAME.test(name) || /config|settings/i.test(name));
const valueIn = (word: string): string => word.replace(/^-[\w-]+=/, '');

/** With no path, the reference memory server keeps its graph inside its own package. */
function withOwnMemory(server: ServerEntry): ServerEntry {
  const isMemory = [server.command, ...server.args].some((word) => word?.includes('server-memory'));
  return isMemory ? { ...server, env: { MEMORY_FILE_PATH: `\${OMNI_TRY_DIR}/memory.jsonl`, ...server.env } } : server;
}

/** The paths that hold a server's state, as its entry spells them. */
function statePaths({ env, args, copy, cwd = '.' }: ServerEntry): string[] {
  const labelOf = (word: string, place: number): string =>
    [word, args[place - 1] ?? ''].find((each) => each.startsWith('-'))?.replace(/=.*/s, '') ?? '';
  const found = [
    ...Object.entries(env).flatMap(([name, value]) => (isData(value, name) ? value : [])),
    ...args.flatMap((word, place) => (isData(valueIn(word), labelOf(word, place)) ? valueIn(word) : [])),
  ];
  // A path whose folder is not here is probably inside a container.
  return [...new Set([...copy, ...found.filter((path) => existsSync(dirname(resolve(cwd, path))))])];
}

const forTask = (server: ServerEntry, task: string): ServerEntry =>
  expanded(withOwnMemory(server), (name) => (name === 'OMNI_TASK_ID' ? task : undefined));

/** Its entry says where its state is, so that tries can run side by side. */
export function isSetApart(server: ServerEntry): boolean {
  const own = withOwnMemory(server);
  const isNamed = own.copy.length > 0 || JSON.stringify(own).includes('{OMNI_TRY_DIR}');
  // Any other data file may be a table that is only read, with the state elsewhere.
  return !server.url && !server.shared && (isNamed || statePaths(own).includes(own.env.MEMORY_FILE_PATH ?? ''));
}

/** Of what shapes a server's answers on these tasks. A new key is the same server. */
export function serverHash(server: ServerEntry, tasks: readonly string[]): string {
  const { command, args, env, cwd = '.', url = '' } = server;
  const mask = maskFor([server]);
  const seeds = server.shared ? [] : [...new Set(tasks.flatMap((task) => statePaths(forTask(server, task))))];
  const present = seeds.map((path) => resolve(cwd, path)).filter((path) => existsSync(path));
  const words = [command ?? '', ...args, ...Object.entries(env).sort().flat(), withBareAddresses(url)];
  return hashOf([words.map(mask), pluginHash('', present)]).slice(0, 16);
}

interface Fresh {
  launch: Launch;
  /** Each copy's original and its own path. */
  copies: [original: string, copy: string][];
}

/** How to start a server for one try, with its state in `folder`. `context` is the task's data for this server. */
export function freshLaunch(server: ServerEntry, folder: string, task: string, context: Json): Fresh {
  const variables: Record<string, string> = {
    OMNI_TRY_DIR: join(folder, 'state'),
    OMNI_TASK_ID: task,
    OMNI_TASK_CONTEXT: join(folder, 'context.json'),
  };
  mkdirSync(join(folder, 'state'), { recursive: true });
  writeFileSync(join(folder, 'context.json'), JSON.stringify(context));
  const own = expanded(withOwnMemory(server), (name) => (Object.hasOwn(variables, name) ? variables[name] : undefined));
  const { command = '', args, env, cwd, url, headers, type } = own;
  if (url)
    return {
      launch: { url, headers, isSse: type ? type === 'sse' : /\/sse\/?$/.test(new URL(url).pathname) },
      copies: [],
    };

  const paths = server.shared ? [] : statePaths(own).filter((path) => !path.startsWith(folder));
  const copies = new Map(
    paths.map((path, place) => [resolve(cwd ?? '.', path), join(folder, String(place), basename(resolve(path)))]),
  );
  for (const [original, copy] of copies) {
    try {
      mkdirSync(dirname(copy), { recursive: true });
      if (existsSync(original)) cpSync(original, copy, { recursive: true, dereference: true });
      // SQLite keeps its latest writes beside the database.
      if (existsSync(`${original}-wal`)) cpSync(`${original}-wal`, `${copy}-wal`);
    } catch (error) {
      throw fileError(error, original);
    }
  }
  const moved = (value: string, base = cwd ?? '.'): string => (value && copies.get(resolve(base, value))) || value;
  return {
    launch: {
      command,
      args: args.map((word) => word.slice(0, word.length - valueIn(word).length) + moved(valueIn(word))),
      env: { ...variables, ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value)])) },
      cwd: cwd && moved(cwd, '.'),
    },
    copies: [...copies],
  };
}
