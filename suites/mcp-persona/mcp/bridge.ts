// A program of its own: it relays MCP between stdio and the URL of a world that an evaluation holds. So an outside
// agent that speaks only stdio may start its server as often as it likes, and always finds the same accounts.

import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { messageOf } from '../../../src/base/errors.js';
import { stdioTransport } from './stdio.js';

const agent = stdioTransport(() => giveUp('a message was over the limit of 16 MB'));
const world = new StreamableHTTPClientTransport(new URL(process.argv[2] ?? ''));

function giveUp(error: unknown): never {
  process.stderr.write(`omni: the simulated accounts are gone (${messageOf(error)}). They last for one try.\n`);
  process.exit(1);
}

agent.onmessage = (message) => void world.send(message).catch(giveUp);
world.onmessage = (message) => void agent.send(message);
await world.start();
await agent.start();
