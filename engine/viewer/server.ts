// The viewer's server. Runs hold users' own words, so it answers only pages of its own, on this machine.
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '../../src/base/errors.js';
import { listFolder } from '../../src/base/files.js';
import { type Answer, routesOf } from './routes.js';
import { NotFound, openShelf, type Registry } from './shelf.js';

export interface Viewer {
  /** Such as `http://127.0.0.1:7664/`. */
  url: string;
  close(): Promise<void>;
}

/** The same at each start, so that a saved link works the next day. */
const USUAL_PORT = 7664;
/** With any port, since an SSH tunnel may change it. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const NO_FRAMES = "frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
const POLICY = `default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; ${NO_FRAMES}`;

function refusalOf({ method, headers }: IncomingMessage): [status: number, reason: string] | undefined {
  const { host = '', origin, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers;
  // Another site can point its own name at 127.0.0.1, and would then be of one origin with us.
  if (!OWN_HOST.test(host)) return [403, 'The viewer answers only to 127.0.0.1 and localhost.'];
  // A link from elsewhere opens a page for the reader, and gives that site nothing.
  const isOwn = site === 'none' || site === 'same-origin' || destination === 'document';
  if (!isOwn || (origin !== undefined && origin !== `http://${host}`))
    return [403, 'The viewer answers only its own pages.'];
  return method === 'GET' || method === 'HEAD' ? undefined : [405, 'The viewer is read-only.'];
}

function send(response: ServerResponse, status: number, { type, body, isReport }: Answer): void {
  response.writeHead(status, {
    'content-type': `${type}; charset=utf-8`,
    'content-security-policy': isReport ? NO_FRAMES : POLICY,
    'cross-origin-resource-policy': 'same-origin',
    'cross-origin-opener-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-store',
    allow: 'GET, HEAD',
  });
  response.end(body);
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
  } catch (error) {
    if (port === undefined) return listen(server, 0);
    throw new InputError(`Port ${port} cannot be used (${messageOf(error)}). Choose another, or 0 for any free one.`);
  }
}

export async function serveRuns(folder: string, port: number | undefined, benchmarkFor: Registry): Promise<Viewer> {
  listFolder(folder);
  const root = realpathSync(folder);
  const routes = routesOf(openShelf(root, benchmarkFor), root);
  async function answer(request: IncomingMessage): Promise<[number, Answer]> {
    const [status, reason] = refusalOf(request) ?? [];
    if (status) return [status, { type: 'text/plain', body: reason ?? '' }];
    try {
      const [, path = '', query] = /^([^?]*)(.*)$/s.exec(request.url ?? '') ?? [];
      const route = routes.get(path);
      if (!route) throw new NotFound('The viewer has no such page.');
      return [200, await route(new URLSearchParams(query))];
    } catch (error) {
      return [
        error instanceof NotFound ? 404 : error instanceof InputError ? 400 : 500,
        { type: 'text/plain', body: messageOf(error) },
      ];
    }
  }
  const server = createServer(async (request, response) => send(response, ...(await answer(request))));
  // Reading a large run holds the process up, and a connection that seemed idle meanwhile may have a request waiting.
  server.keepAliveTimeout = 0;
  await listen(server, port);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
