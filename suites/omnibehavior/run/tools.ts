import { sumBy } from '../../../src/base/collections.js';
import { Stop } from '../../../src/base/errors.js';
import type { JsonObject } from '../../../src/base/json.js';
import { textOf } from '../../../src/models/identity.js';
import { providerOf } from '../../../src/models/model-name.js';
import type { Endpoint, Model, Request } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import { fitRecall, type RenderCache } from '../../../src/simulators/language/render-cache.js';
import type { Tools } from '../../../src/simulators/types.js';
import type { Setup } from '../setup.js';

const DEFAULT_REPLY_TOKENS = 1000;

const REQUEST_FIELDS: Record<keyof Request, 0> = {
  messages: 0,
  schema: 0,
  tools: 0,
  logprobs: 0,
  maxTokens: 0,
  partial: 0,
  repeat: 0,
  inputTokens: 0,
  prefixGroup: 0,
  provisional: 0,
};

/** What a memory or a simulator is lent. `onModel` tells that it has asked for a model. */
export function toolsOf(
  { job, setup, renderCache }: { job: Job; setup: Setup; renderCache: RenderCache },
  role: 'memory' | 'simulator',
  onModel?: () => void,
): Tools {
  const { settings, endpoints } = setup;
  const { taxonomy, language, templates, tokenizer } = renderCache;
  const options: JsonObject = (role === 'memory' ? settings.memoryOptions : settings.modelOptions) ?? {};
  const inputOf = ({ messages }: Pick<Request, 'messages'>): number =>
    sumBy(messages, ({ content }) => tokenizer.count(textOf(content)));

  /** A model that a plug-in names is on the run's own server, unless that serves another provider. */
  function named(model: string): Endpoint {
    const provider = providerOf(endpoints.simulator.model);
    return !provider || provider === providerOf(model) ? { ...endpoints.simulator, model } : { model };
  }

  return {
    taxonomy,
    language,
    templates,
    tokenizer,
    options,
    seed: settings.seed,
    dryRun: job.dryRun,
    note: job.note,
    render(shown) {
      if (!('events' in shown))
        return 'actions' in shown ? renderCache.of(shown).text.trimEnd() : renderCache.renderer.scene(shown);
      const { before, listed, after } = renderCache.history(shown);
      return [...before, ...listed, ...after]
        .map(({ text }) => text)
        .join('')
        .trimEnd();
    },
    shownFields: renderCache.renderer.shownFields,
    size: (part) => renderCache.of(part).tokens,
    sizeAfter: renderCache.sizeAfter,
    sizeOf: renderCache.sizeOf,
    fit: (recall, budget) => fitRecall(recall, budget, renderCache),
    async model(name) {
      const endpoint = typeof name === 'string' ? named(name) : (name ?? endpoints.summarizer);
      if (!endpoint) return undefined;
      onModel?.();
      const isMemory = role === 'memory';
      const open = (own: Endpoint): Promise<Model> =>
        job.models.model(isMemory ? 'summarizer' : 'simulator', own, { sequential: isMemory });
      const model = await open(endpoint);
      return {
        async send({ temperature, topP, ...request }) {
          const unknown = Object.keys(request).find((key) => !Object.hasOwn(REQUEST_FIELDS, key));
          if (unknown !== undefined)
            throw new Stop(
              `A plug-in's request has the unknown field "${unknown}". Use messages, schema, tools, logprobs, maxTokens, temperature or topP, and give other settings to tools.model({model, …}).`,
            );
          const sampling = { ...(temperature !== undefined && { temperature }), ...(topP !== undefined && { topP }) };
          const sampled = Object.keys(sampling).length > 0 ? await open({ ...endpoint, ...sampling }) : model;
          return sampled.send({
            maxTokens: DEFAULT_REPLY_TOKENS,
            ...request,
            inputTokens: request.inputTokens ?? inputOf(request),
          });
        },
      };
    },
    embedder: async () => endpoints.embedder && job.models.embedder(endpoints.embedder),
  };
}
