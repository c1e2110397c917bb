import type { JsonObject } from '../base/json.js';

const encoded = new WeakMap<JsonObject, Buffer>();

/** A request's body as JSON. A long prompt is slow to encode, so the server and the run's exchanges get the same bytes. */
export function bytesOf(body: JsonObject): Buffer {
  const bytes = encoded.get(body) ?? Buffer.from(JSON.stringify(body));
  encoded.set(body, bytes);
  return bytes;
}

/** The SDKs' options for sending a body as it is. */
export const posted = (body: JsonObject) => ({ body: bytesOf(body), headers: { 'content-type': 'application/json' } });
