import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import pLimit from 'p-limit';
import { z } from 'zod';
import { remembered } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import { isObject, isShallow, type Json, MAX_JSON_DEPTH } from '../../../src/base/json.js';
import { seeded } from '../../../src/base/random.js';
import { chat } from '../apps/chat.js';
import { mail } from '../apps/mail.js';
import { notes } from '../apps/notes.js';
import { social } from '../apps/social.js';
import type { App, AppTool } from './app.js';
import { castOf } from './cast.js';
import { ToolError } from './tool-error.js';
import { type Change, Tree } from './tree.js';

export const APPS: readonly App[] = [chat, mail, notes, social];

export const TOOLS: ReadonlyMap<string, AppTool> = new Map(
  APPS.flatMap((app) => app.tools.map((tool) => [tool.name, tool])),
);

export interface Outcome {
  output: string;
  isError: boolean;
}

/** One call, as it was made and answered. */
export interface Call extends Outcome {
  tool: string;
  input: Json;
  /** What it did to the state. */
  changes: readonly Change[];
}

/** An app from outside, such as a simulator that `traverse` wrote. It keeps its state in the tree. */
export interface JoinedApp {
  name: string;
  /** Of all that shapes its behaviour. */
  hash: string;
  tools: readonly Tool[];
  fill(tree: Tree): void;
  call(tool: string, input: Json, tree: Tree): Promise<Outcome>;
}

interface WorldOptions {
  seed: number;
  joined?: readonly JoinedApp[];
  /** Offers these tools alone. */
  only?: readonly string[];
}

/** One person's accounts, fresh from their seed, and the record of what has been done to them. */
export interface World {
  tools: readonly Tool[];
  tree: Tree;
  calls: readonly Call[];
  /** A bad call is an outcome like any other, and changes nothing. */
  call(tool: string, input: Json): Promise<Outcome>;
  changes(): Change[];
}

const filled = new Map<number, Tree>();

export function treeOf(seed: number): Tree {
  return remembered(filled, seed, () => {
    const tree = new Tree(seed);
    const cast = castOf(seed);
    for (const app of APPS) app.fill(tree, cast, seeded(app.name, seed));
    return tree;
  }).copy();
}

const listings = new Map<AppTool, Tool>();

function listingOf(tool: AppTool): Tool {
  return remembered(listings, tool, () => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(tool.params, { io: 'input' });
    return {
      name: tool.name,
      description: tool.description,
      inputSchema: inputSchema as Tool['inputSchema'],
      annotations: {
        readOnlyHint: tool.effect === 'read',
        destructiveHint: tool.effect === 'delete',
        openWorldHint: false,
      },
    };
  });
}

export function refusal({ kind, message }: ToolError): Outcome {
  return { output: JSON.stringify({ error: kind, message }), isError: true };
}

function callBuiltIn(tool: AppTool, input: Json, tree: Tree): Outcome {
  try {
    return { output: JSON.stringify(tool.run(input, tree)), isError: false };
  } catch (error) {
    if (error instanceof ToolError) return refusal(error);
    throw error;
  }
}

export function openWorld({ seed, joined = [], only }: WorldOptions): World {
  const tree = treeOf(seed);
  const handlers = new Map<string, { listing: Tool; call(input: Json): Outcome | Promise<Outcome> }>();
  for (const tool of TOOLS.values()) {
    handlers.set(tool.name, { listing: listingOf(tool), call: (input) => callBuiltIn(tool, input, tree) });
  }
  for (const app of joined) {
    app.fill(tree);
    for (const tool of app.tools) {
      const name = `${app.name}_${tool.name}`;
      if (handlers.has(name)) throw new InputError(`Two apps have the tool ${name}. Change the "name" in one's file.`);
      handlers.set(name, { listing: { ...tool, name }, call: (input) => app.call(tool.name, input, tree) });
    }
  }
  for (const name of handlers.keys()) if (only && !only.includes(name)) handlers.delete(name);

  const start = tree.copy();
  const calls: Call[] = [];
  function dispatch(tool: string, input: Json): Outcome | Promise<Outcome> {
    const handler = handlers.get(tool);
    if (!handler) return refusal(new ToolError('not_found', `There is no tool ${tool}.`));
    if (isObject(input) && isShallow(input)) return handler.call(input);
    return refusal(
      new ToolError('wrong_type', `The arguments must be one JSON object, at most ${MAX_JSON_DEPTH} deep.`),
    );
  }
  async function answer(tool: string, input: Json): Promise<Outcome> {
    const before = tree.copy();
    const outcome = await dispatch(tool, input);
    calls.push({ tool, input: isShallow(input) ? input : null, ...outcome, changes: tree.changesSince(before) });
    return outcome;
  }
  // Calls take turns, so that each one's changes are its own.
  const inTurn = pLimit(1);
  return {
    tools: [...handlers.values()].map(({ listing }) => listing),
    tree,
    calls,
    call: (tool, input) => inTurn(() => answer(tool, input)),
    changes: () => tree.changesSince(start),
  };
}
