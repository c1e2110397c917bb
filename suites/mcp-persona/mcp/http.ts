import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { InputError, messageOf } from '../../../src/base/errors.js';
import { MAX_MESSAGE_SIZE } from '../../../src/base/json.js';
import { type Accounts, serverFor } from './server.js';

interface Listening {
  url: string;
  close(): Promise<void>;
}

/** Offers a world over HTTP on the loopback interface. Its path is random, so only who is given the URL can use it. */
export async function listen(world: Accounts, port = 0, instructions?: string): Promise<Listening> {
  const path = `/${randomUUID()}/mcp`;
  // The state is in the world, so each request has a server of its own, and clients may come and go.
  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url !== path || request.method !== 'POST') {
      response.writeHead(request.url === path ? 405 : 404).end();
      return;
    }
    const server = serverFor(world, instructions);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
      maxRequestBodySize: MAX_MESSAGE_SIZE,
    });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
  const http = createServer((request, response) => respond(request, response).catch(() => response.destroy()));
  try {
    await once(http.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new InputError(`Port ${port} cannot be used (${messageOf(error)}). Choose another, or 0 for any free one.`);
  }
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}${path}`,
    async close() {
      const closed = once(http.close(), 'close');
      http.closeAllConnections();
      await closed;
    },
  };
}
