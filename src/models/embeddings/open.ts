import { Deferred } from '../../base/errors.js';
import { addressOf } from '../address.js';
import type { Halt } from '../halt.js';
import { identityOf } from '../identity.js';
import { tally } from '../money/estimate.js';
import { FREE } from '../money/prices.js';
import type { Routes } from '../routes.js';
import type { Embedder, Endpoint, GatewayOptions, RoleEstimate } from '../types.js';
import { borrowing } from './borrowing.js';
import { cachedEmbedder } from './embedder.js';
import { localVectors } from './local.js';
import { remoteVectors } from './remote.js';
import type { VectorStore } from './vector-store.js';

/** What an embedder shares with the rest of its gateway. */
interface Shared {
  options: GatewayOptions;
  routes: Routes;
  halt: Halt;
  storeFor(identity: string): VectorStore;
  /** Keeps the gateway open until paid work is in. */
  tracked<T>(work: Promise<T>): Promise<T>;
  /** Only in a dry run. */
  estimate: RoleEstimate | undefined;
  countedBefore(key: string): boolean;
}

export function openEmbedder(endpoint: Endpoint, shared: Shared): Embedder {
  const { options, routes, halt, storeFor, tracked, estimate, countedBefore } = shared;
  const { countTokens } = options;
  const local = /^local:(.+)/.exec(endpoint.model)?.[1];
  const route = local ? undefined : routes.to('embedder', endpoint, addressOf('embedder', endpoint));
  const make = route ? remoteVectors(route, endpoint.extra) : localVectors(local ?? '', endpoint.extra, halt);
  const identity = route?.identity ?? identityOf(endpoint, undefined);
  const store = storeFor(identity);
  if (!estimate) {
    const onUse = route && borrowing(route.account, options);
    return cachedEmbedder({ store, countTokens, make: (call) => tracked(make(call)), onUse });
  }

  const seen = new Set<string>();
  return cachedEmbedder({
    store,
    countTokens,
    async make(call) {
      tally(estimate, call, route ? route.account.price : FREE, false);
      throw new Deferred();
    },
    isDue(digest, kept) {
      const key = identity.slice(0, 8) + digest.toString('base64', 0, 9);
      if (seen.size === seen.add(key).size) return false;
      if (!kept && !countedBefore(key)) return true;
      estimate.cached++;
      return false;
    },
  });
}
