import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import type * as Undici from 'undici';
import type { Dispatcher } from 'undici';
import { isObject, isTooDeep, MAX_JSON_DEPTH, MAX_MESSAGE_SIZE } from '../../base/json.js';
import type { Address } from '../address.js';
import { BadReply } from '../errors.js';
import { jsonIn } from '../json-reply.js';
import { cameOf } from './faults.js';

const require = createRequire(import.meta.url);
// Its index loads WebSocket, fetch, caches and mocks too, in three times as long.
const Agent: typeof Undici.Agent = require('undici/lib/dispatcher/agent.js');
const requestBy: (
  this: Dispatcher,
  options: Dispatcher.RequestOptions,
) => Promise<Dispatcher.ResponseData> = require('undici/lib/api/api-request.js');

export function request(
  url: URL | string,
  { dispatcher, ...options }: Omit<Dispatcher.RequestOptions, 'origin' | 'path'> & { dispatcher: Dispatcher },
): Promise<Dispatcher.ResponseData> {
  const { origin, pathname, search } = new URL(url);
  return requestBy.call(dispatcher, { ...options, origin, path: pathname + search });
}

const BULK_SILENCE_MS = 300_000;

/** The SDKs add headers from the environment, such as an organisation's id. Other servers get only these, and their key. */
const PLAIN_HEADERS = /^(?:accept|content-type|user-agent|anthropic-version)$/;

interface Transport {
  fetch: typeof fetch;
  bulkFetch: typeof fetch;
  close(): Promise<void>;
}

export function dispatcherFor(url: URL): Dispatcher {
  // Zero lifts the runtime's limits of 300 s, which leaves the SDK's timeout to decide.
  const options = { headersTimeout: 0, bodyTimeout: 0 };
  const loopback = /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(url.hostname);
  const proxied = Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name));
  return proxied && !loopback
    ? new (require('undici') as typeof Undici).EnvHttpProxyAgent(options)
    : new Agent(options);
}

export async function readWhole(body: Dispatcher.ResponseData['body']): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MESSAGE_SIZE) throw new BadReply('The reply was over the limit of 16 MB.');
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  if (isTooDeep(text)) throw new BadReply(`The reply was nested over the limit of ${MAX_JSON_DEPTH} levels.`);
  return text;
}

/** The SDKs keep only an error in their own shape, and other servers have other shapes. */
function errorBody(text: string): string {
  const value = /^\s*[{[]/.test(text) && text.length < 2 ** 20 ? [jsonIn(text)].flat()[0] : undefined;
  if (isObject(value) && isObject(value.error)) return JSON.stringify(value);
  return JSON.stringify({ error: isObject(value) ? value : { message: text.slice(0, 2000) } });
}

/** The SDKs read JSON by these methods. A stream for a text that is already here would only cost time. */
function parsedResponse(text: string, head: ResponseInit): Response {
  const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
  return Object.assign(new Response(null, head), { json: async () => value, text: async () => text });
}

/** A `fetch` for the SDKs that talks to one server, follows no redirect, and has no time limit of its own. */
export function openTransport(address: Address, key: string | undefined): Transport {
  const base = new URL(address.baseUrl);
  const dispatcher = dispatcherFor(base);

  async function send(input: string | URL | Request, init: RequestInit = {}, bulk: boolean): Promise<Response> {
    const given = new URL(String(input));
    // Behind a proxy, a batch's results are given at the provider's own host, which must not get the proxy's key.
    const url = given.origin === base.origin ? given : new URL(address.baseUrl + given.pathname + given.search);
    const headers = Object.fromEntries(
      [...(init.headers instanceof Headers ? init.headers : new Headers(init.headers))].filter(
        ([name]) => address.trusted || PLAIN_HEADERS.test(name),
      ),
    );
    if (key && !address.trusted) {
      headers.authorization = `Bearer ${key}`;
      if (address.provider === 'anthropic') headers['x-api-key'] = key;
    }
    let body = typeof init.body === 'string' || init.body instanceof Uint8Array ? init.body : undefined;
    if (init.body && body === undefined) {
      const encoded = new Response(init.body);
      headers['content-type'] = encoded.headers.get('content-type') ?? headers['content-type'] ?? '';
      body = Buffer.from(await encoded.arrayBuffer());
    }
    const method = (init.method ?? 'GET') as Dispatcher.HttpMethod;
    const bodyTimeout = bulk ? BULK_SILENCE_MS : 0;
    const response = await request(url, { method, headers, body, signal: init.signal, dispatcher, bodyTimeout });
    const status = response.statusCode;
    const head = {
      status,
      headers: Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]),
    };
    if (bulk && method === 'GET' && status === 200)
      return new Response(Readable.toWeb(response.body) as ReadableStream, head);
    const text = await readWhole(response.body);
    if (status === 200 && /json/.test(String(response.headers['content-type']))) {
      try {
        return parsedResponse(text, head);
      } catch {
        // The SDKs would drop the text.
        throw cameOf(new BadReply(`${address.host} sent a reply that is not valid JSON.`), address, status, text);
      }
    }
    return new Response([204, 205, 304].includes(status) ? null : status < 300 ? text : errorBody(text), head);
  }

  // With `Response` in sight, OpenAI's SDK does not make a trial call to find it.
  const fetcher = (bulk: boolean): typeof fetch =>
    Object.assign((input: string | URL | Request, init?: RequestInit) => send(input, init, bulk), { Response });
  return { fetch: fetcher(false), bulkFetch: fetcher(true), close: () => dispatcher.destroy() };
}
