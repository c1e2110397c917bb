import { join } from 'node:path';
import { remembered } from '../base/collections.js';
import { Deferred, Stop } from '../base/errors.js';
import { canonicalJson, type JsonObject } from '../base/json.js';
import { cachePath } from '../base/paths.js';
import { addressOf } from './address.js';
import { openAnswers } from './answers.js';
import { flushQueues } from './batches/flush.js';
import { openOffline } from './batches/offline.js';
import { openQueue, type Queue } from './batches/queue.js';
import type { ChatCall, Send, Sent } from './call.js';
import { openEmbedder } from './embeddings/open.js';
import { openVectorStore, type VectorStore } from './embeddings/vector-store.js';
import { onReading } from './exchange.js';
import { haltOn } from './halt.js';
import { requestKey } from './identity.js';
import type { Bill } from './money/bill.js';
import { counting, emptyEstimate } from './money/estimate.js';
import { openCuts } from './probing/cuts.js';
import { NO_PROBES, openProbes } from './probing/probes.js';
import type { Served } from './probing/recognition.js';
import { chatProbe } from './probing/sending.js';
import { wireFor } from './providers/index.js';
import { openReplyStore } from './reply-store.js';
import { openRoutes } from './routes.js';
import { shaperFor } from './shaping/shaper.js';
import type { Embedder, Endpoint, Gateway, GatewayOptions, Model, ModelOptions, Reply, RoleEstimate } from './types.js';
import { caching } from './wrappers/caching.js';
import { keeping } from './wrappers/keeping.js';
import { liveSender } from './wrappers/live.js';
import { watching } from './wrappers/watching.js';

/** The one door to models. A request is watched, looked up in the cache, and then sent live, batched or written to a file. */
export function openGateway(options: GatewayOptions): Gateway & { bill: Bill } {
  const { dryRun, warn, countTokens, counted = new Set<string>() } = options;
  const halt = haltOn(options.signal);
  const routes = openRoutes(options, halt);
  const offline = openOffline(options);
  const models = new Map<string, Promise<Model>>();
  const embedders = new Map<string, Promise<Embedder>>();
  const estimates = new Map<string, RoleEstimate>();
  const queues: Queue[] = [];
  const vectorStores: VectorStore[] = [];
  const inFlight = new Set<Promise<unknown>>();

  function tracked<T>(work: Promise<T>): Promise<T> {
    inFlight.add(work);
    return work.finally(() => inFlight.delete(work));
  }
  /** Where things of one kind are kept: the shared cache first, unless it is off. */
  function foldersFor(shared: boolean, ...parts: readonly string[]): [string, ...string[]] {
    const { folder, cache = true, cacheFolder = cachePath() } = options;
    if (folder === undefined) return [join(cacheFolder, ...parts)];
    const own = join(folder, ...parts);
    return shared && cache ? [join(cacheFolder, ...parts), own] : [own];
  }
  const register = openReplyStore<Served[]>(foldersFor(true, 'replies'), warn);
  const countedBefore = (key: string): boolean => counted.size === counted.add(key).size;
  const estimateFor = (role: string, model: string): RoleEstimate =>
    remembered(estimates, role, () => emptyEstimate(model));

  async function openModel(role: string, endpoint: Endpoint, use: ModelOptions): Promise<Model> {
    const { sequential } = use;
    const given = addressOf(role, endpoint);
    // A sequential role takes a round of files for each step, so it goes by file only for want of a server.
    const byFile = (!sequential || (given.hosted && given.provider === 'openai')) && offline.covers(role, given);
    // Whoever ran a file of requests, it may not have been the server that the cache would credit.
    const address = byFile ? { ...given, hosted: false, official: false } : given;
    const store = openReplyStore(foldersFor(!byFile, 'replies'), warn);
    const route = routes.to(role, endpoint, address, byFile);
    const wire = await wireFor(address);
    const shaper = shaperFor(route, endpoint, wire, use);
    const probe = byFile ? undefined : chatProbe(route, wire, shaper);
    const probes = probe ? openProbes(route, { ...use, endpoint, shaper, probe, register }) : NO_PROBES;
    const answers = openAnswers(route, store, shaper, probes);
    const channel = { ...route, wire, shaper, answers, probes, cuts: openCuts(route, shaper, probe) };
    const queue = openQueue(channel);
    queues.push(queue);
    const batch = Boolean(options.batch) && !sequential;

    let send: Send;
    if (dryRun) {
      send = counting({
        estimate: estimateFor(role, endpoint.model),
        answers,
        account: route.account,
        batch,
        isCovered: (key) => queue.isOut(key) || countedBefore(key),
      });
    } else {
      const uncached = queue.guard(batch ? undefined : byFile ? offline.sender(channel) : liveSender(channel));
      send = watching(caching(uncached, channel, queue.isOut), { role, model: endpoint.model }, options);
    }
    // A file of requests names no prefix groups.
    const bodyOf = ({ request }: ChatCall, sent: Sent): JsonObject =>
      shaper.rebuild(byFile ? { ...request, prefixGroup: undefined } : request, sent);
    async function kept(call: ChatCall): Promise<Reply> {
      const entry = send(call);
      const reply = await keeping(() => entry, route, bodyOf)(call);
      const whole = await entry;
      onReading(reply, {
        hear: (wasRead) => answers.noteReading(call.key, whole, wasRead),
        staysOpen: () => answers.staysOpen(call.key),
      });
      return reply;
    }
    return {
      async send(request) {
        if (request.provisional && !dryRun) throw new Deferred();
        const key = requestKey(route.identity, request);
        // Tools can be most of an agent's prompt.
        const inputTokens =
          request.inputTokens + (request.tools?.length ? countTokens(JSON.stringify(request.tools)) : 0);
        const call = { key, request, inputTokens, outputCap: shaper.outputCap(key, request) };
        return tracked(kept(call));
      },
    };
  }

  function storeFor(name: string, inherited?: string): VectorStore {
    const older = inherited ? foldersFor(true, 'embeddings', inherited) : [];
    const store = openVectorStore([...foldersFor(true, 'embeddings', name), ...older]);
    vectorStores.push(store);
    return store;
  }

  return {
    model: (role, endpoint, { sequential = false, ownTemperature } = {}) =>
      remembered(models, canonicalJson([role, endpoint, sequential]), () =>
        openModel(role, endpoint, { sequential, ownTemperature }),
      ),
    embedder: (endpoint) =>
      remembered(embedders, canonicalJson(endpoint), async () => {
        const estimate = dryRun ? estimateFor('embedder', endpoint.model) : undefined;
        return openEmbedder(endpoint, { options, routes, halt, register, storeFor, tracked, estimate, countedBefore });
      }),
    async flush() {
      if (dryRun) return 'done';
      const written = offline.flush();
      const state = await flushQueues(queues, halt, options);
      return written ? 'waiting' : state;
    },
    estimate: () => Object.fromEntries(estimates),
    spent: routes.spent,
    bill: routes.bill,
    async close() {
      halt.stop(new Stop('The run has ended.'));
      await Promise.allSettled(inFlight);
      await routes.close();
      for (const store of vectorStores) store.close();
      for (const queue of queues) queue.discard();
      offline.discard();
      halt.dispose();
    },
  };
}
