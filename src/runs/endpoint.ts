import type { Endpoint } from '../models/types.js';

/** An endpoint as a run may store it: what shapes its replies, and nothing that could hold a key. */
export function recordable({ keyEnv: _, baseUrl, ...endpoint }: Endpoint): Endpoint {
  if (baseUrl === undefined) return endpoint;
  return {
    ...endpoint,
    baseUrl: baseUrl
      .replace(/\/\/[^/]*@/, '//')
      .replace(/[?#].*/, '')
      .replace(/\/+$/, ''),
  };
}
