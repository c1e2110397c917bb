import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import type { JsonObject } from '../../../src/base/json.js';
import { readStored } from '../../../src/base/read.js';
import { jsonValue } from '../json-value.js';
import type { Kind } from '../world/tree.js';
import type { JoinedApp } from '../world/world.js';
import { simulate } from './simulate.js';

export const APP_VERSION = 1;
export const APP_NAME = /^[a-z][a-z0-9-]{0,23}$/;

const appFile = z.object({
  version: z.int(),
  /** It starts the names of its tools, and is the type of its state in a task's checkpoints. */
  name: z.string().regex(APP_NAME, 'use up to 24 small letters, digits and hyphens'),
  tools: z.array(ToolSchema).min(1),
  code: z.string(),
  /** In place of the code's own first state. */
  state: z.record(z.string(), jsonValue).optional(),
});
export type AppFile = z.output<typeof appFile>;

/** Reads a simulator, to join a world. Its whole state is one item of the tree, under the app's name. */
async function loadApp(path: string): Promise<JoinedApp> {
  const file = readStored(path, appFile, APP_VERSION);
  const { name, code } = file;
  const first = await simulate(code, { state: file.state });
  if ('fault' in first) throw new InputError(`${path} has code that ${first.fault}. Mend it, or run traverse again.`);
  if ('id' in first.state) throw new InputError(`${path} has a state with the reserved key "id". Rename that key.`);
  const kind: Kind = { name, prefix: name, schema: z.custom<JsonObject>() };
  return {
    name,
    hash: hashOf(file),
    // A simulator gives text alone, which would break a promise of structured output.
    tools: file.tools.map(({ outputSchema: _, ...tool }) => tool),
    fill: (tree) => void tree.add(kind, first.state, name),
    async call(tool, input, tree) {
      const { id: _, ...state } = tree.get(kind, name);
      const result = await simulate(code, { state, tool, input });
      if ('fault' in result)
        return { output: `The simulator of ${name} ${result.fault}, and was stopped.`, isError: true };
      tree.add(kind, { ...result.state, id: name }, name);
      return { output: result.output, isError: result.isError };
    },
  };
}

export async function loadApps(paths: readonly string[] = []): Promise<JoinedApp[]> {
  const apps = await Promise.all(paths.map(loadApp));
  const twice = apps.find(({ name }, index) => apps.findIndex((app) => app.name === name) < index);
  if (twice) throw new InputError(`Two apps are named ${twice.name}. Change the "name" in one's file.`);
  return apps;
}
