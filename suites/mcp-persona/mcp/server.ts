import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Json } from '../../../src/base/json.js';
import { VERSION } from '../../../src/base/paths.js';
import type { World } from '../world/world.js';

export const IDENTITY = { name: 'omni-eval', version: VERSION };

/** What a server needs of a world. */
export type Accounts = Pick<World, 'tools' | 'call'>;

/** The low-level server is used because the apps word their own errors, which the high-level one would pre-empt. */
export function serverFor(world: Accounts, instructions?: string): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [...world.tools] }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { output, isError } = await world.call(params.name, (params.arguments ?? {}) as Json);
    return { content: [{ type: 'text', text: output }], isError };
  });
  return server;
}

/** A client joined to a world's server within this process. */
export async function clientFor(world: Accounts): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(IDENTITY);
  await serverFor(world).connect(far);
  await client.connect(near);
  return client;
}
