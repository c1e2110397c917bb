import { z } from 'zod';
import type { Json, JsonObject } from '../base/json.js';
import {
  Amount,
  Count,
  Fields,
  Flag,
  numberWhere,
  optional,
  Positive,
  Text,
  Texts,
  wholeNumber,
} from '../base/options.js';
import type { Others } from './money/limit.js';

export interface Part {
  text: string;
  /** Later requests repeat everything up to the end of this part, so a provider should keep it. */
  cache?: boolean;
}

interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which may not be valid JSON. */
  arguments: string;
}

export type Message =
  | { role: 'system' | 'user'; content: string | readonly Part[] }
  /** `native` is a reply's own, handed back so that a provider gets its turn again as it came. */
  | { role: 'assistant'; content: string; toolCalls?: readonly ToolCall[]; native?: JsonObject }
  | { role: 'tool'; content: string; callId: string; isError?: boolean };

export interface Tool {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface Request {
  messages: readonly Message[];
  /** The reply must be JSON of this shape. The prompt should say so too, for servers that take no schema. */
  schema?: { name: string; schema: JsonObject };
  tools?: readonly Tool[];
  /** Wanted, not needed: a model that has none answers without. */
  logprobs?: boolean;
  /** Room for the answer itself. The endpoint's `maxTokens` overrides it, and reasoning models get more. */
  maxTokens: number;
  /** A reply cut by the output cap is still of use, as a summary is, so it is given and kept. */
  partial?: boolean;
  /** Requests that differ only in this are answered and cached apart. */
  repeat?: number;
  /** Our count of the messages, for dry runs, limits and spotting a server that cuts them. Not part of the identity. */
  inputTokens: number;
  /** Requests in one group share a prefix. Not part of the identity. */
  prefixGroup?: string;
  /** Only in a dry run: the text stands in for one that rests on an unmade reply, and `inputTokens` is an upper bound. */
  provisional?: boolean;
}

/** Unknown figures are absent, never zero. */
export interface Usage {
  /** All input tokens, cached ones included. */
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** All output tokens, reasoning included. */
  output?: number;
  /** The tariffs that the server says it billed under, such as `priority`, where they are not the usual ones. */
  tariff?: string;
}

export interface TokenChoice {
  token: string;
  logprob: number;
  /** The likeliest tokens at this place. */
  top: readonly { token: string; logprob: number }[];
}

export interface Reply {
  /** With any thoughts taken out. It is empty only in a conversation with tools. */
  text: string;
  /** What the model thought before it answered, where the server shows that. */
  reasoning?: string;
  toolCalls?: readonly ToolCall[];
  /** For all the tokens that the model wrote, thoughts included. */
  logprobs?: readonly TokenChoice[];
  usage: Usage;
  native?: JsonObject;
  /** It came from the cache on disk, and cost nothing this time. */
  cached?: boolean;
}

/** One try of a request that gave no whole reply. */
export interface FailedTry {
  error: string;
  /** The server's response, where one came. */
  status?: number | undefined;
  response?: Json | undefined;
  /** Where the try was billed all the same. */
  usage?: Usage | undefined;
  /** Those of the request, which may change from try to try. */
  parameters: JsonObject;
  /** When a live try was sent. */
  time?: string;
  /** Our tag for the batch, or the line of a file, that it came back in. */
  batch?: string;
}

/** A request to a model, and all that came of it. */
export interface Exchange extends Partial<Pick<Reply, 'text' | 'reasoning' | 'toolCalls' | 'usage' | 'cached'>> {
  role: string;
  model: string;
  /** The request's name in the cache, the journal and a batch. */
  key: string;
  /** The body of the last try. */
  request: JsonObject;
  /** The body of the response that held the reply. */
  response?: Json | undefined;
  /** How long that response took, if it was waited for. */
  seconds?: number | undefined;
  failedTries: readonly FailedTry[];
  /** Why there is no reply. */
  error?: string | undefined;
  /** Why the reply, or a part of it, was of no use to its reader. */
  unread?: string;
}

/**
 * `send` gives a whole reply or throws: `Failure` when this request cannot be answered for now, `PromptTooLong` when
 * the server refuses its size, `Stop` when no request can be, and `Deferred` in a dry run or a batch.
 */
export interface Model {
  send(request: Request): Promise<Reply>;
}

export interface Embedder {
  /** One unit vector for each text. Each distinct text is paid for once. It throws as a model does. */
  embed(texts: readonly string[]): Promise<Float32Array[]>;
}

const Sampling = numberWhere('a number from 0', (value) => Number.isFinite(value) && value >= 0);

/** A model and all that shapes its replies. */
export const Endpoint = optional({
  baseUrl: Text,
  /** The variable that holds the key, where it is not the provider's usual one. It shapes no reply. */
  keyEnv: Text,
  /** Tells apart models that were served under one name. */
  revision: z.string(),
  temperature: Sampling,
  topP: Sampling,
  maxTokens: Count,
  /** An effort, such as `low` or `high`. */
  reasoning: Text,
  /** Fields added to each request's body. */
  extra: Fields,
}).extend({
  /** `openai:NAME` or `anthropic:NAME`; for an embedder, `openai:NAME` or `local:NAME`. */
  model: Text,
});
export type Endpoint = z.infer<typeof Endpoint>;

/** How requests are sent and paid for. None of it shapes a reply, so all of it may change on a resume. */
export const Spending = optional({
  /** Sends nothing, and counts what would be sent. */
  dryRun: Flag,
  /** US dollars for the whole run, resumes included. */
  maxCost: Amount,
  /** Counts the other runs in the folder that holds this one toward `maxCost`, also those that are at work. */
  shareLimit: Flag,
  /** A file of prices that override the built-in ones. */
  prices: Text,
  concurrency: Count,
  /** Requests and tokens a minute, for each server. */
  rpm: Positive,
  tpm: Positive,
  /** Seconds for one request. */
  timeout: Positive,
  retries: wholeNumber(0),
  /** With false, replies are kept only in the run's own folder, so that a resume still pays for nothing twice. */
  cache: Flag,
  /** With false, the run does not keep its requests and raw replies. */
  exchanges: Flag,
  /** Takes each server to serve the model that it last did, whatever a probe shows. */
  sameModel: Flag,
  /** Uses the provider's batch API. With `wait` false, it submits or collects, and returns. */
  batch: Flag,
  wait: Flag,
  /** Offline inference: a file to write the open requests to, and files of results to read back. */
  requestsOut: Text,
  resultsIn: Texts,
});
export type Spending = z.infer<typeof Spending>;

/** What the runs of one sweep have in common. No export takes these. */
export interface Sharing {
  /** For dry runs that share a cache: what an earlier one counted is cached for a later one. */
  counted?: Set<string>;
  /** The others may use models, so a limit has something to hold even if this run reports no cost. */
  inSweep?: boolean;
  /** In place of the user's cache. */
  cacheFolder?: string;
  /** Only these clusters' cases are asked for now, and the run is left unfinished. */
  clusters?: ReadonlySet<string>;
}

/** What one role, such as `simulator` or `judge`, used over all of a run's sittings. */
export interface RoleUsage extends Usage {
  model: string;
  /** Paid replies, and replies from the cache on disk. */
  requests: number;
  cached: number;
  /** Those of `requests` that asked about the server itself. */
  probes?: number;
  /** US dollars; null where the price or the usage is unknown. */
  cost: number | null;
  /** The most US dollars that may also be billed: for open batches, and requests cut off by a kill or a timeout. */
  unsettled?: number;
  /** Where it differs: what the role's replies use by themselves, with those from the cache and without the probes. */
  alone?: Pick<Usage, 'input' | 'output'> & { cost: number | null };
}

/** What one role would use. */
export interface RoleEstimate {
  model: string;
  /** To be sent; those already cached are apart. */
  requests: number;
  cached: number;
  inputTokens: number;
  /** The most that the replies may hold. */
  outputTokens: number;
  /** US dollars with replies of that size, and no prefix read from a provider's cache. */
  cost: number | null;
  /** The prompts' part of `cost`. Most replies are far below their cap, so a bill lies between the two. */
  inputCost?: number | null;
  /** Some prompts rest on replies not yet made, so the input figures are upper bounds. */
  upperBound: boolean;
}

/** Typed, keyed records that outlive a crash. A later record replaces an earlier one of its type and key. */
export interface Log {
  types(): string[];
  has(type: string, key: string): boolean;
  get<T>(type: string, key: string): T | undefined;
  all<T>(type: string): ReadonlyMap<string, T>;
  put(type: string, key: string, value: unknown): void;
}

export interface ModelOptions {
  sequential?: boolean;
  ownTemperature?: boolean;
}

/** The one door to every model of a job: it adds the cache, retries, rate limits and the spending limit. */
export interface Gateway {
  /**
   * Refuses at once a missing key, or an unknown price under a spending limit. A `sequential` role needs each reply
   * to build its next request, so it is never batched. With `ownTemperature` the product chose the temperature and not
   * the user, so a model that takes none goes without.
   */
  model(role: string, endpoint: Endpoint, options?: ModelOptions): Promise<Model>;
  embedder(endpoint: Endpoint): Promise<Embedder>;
  /** Deals with deferred requests. `again`: new replies are in. `waiting`: some are still out. `done`: none was due. */
  flush(): Promise<'again' | 'waiting' | 'done'>;
  /** By role. */
  estimate(): Record<string, RoleEstimate>;
  /** US dollars so far, over all sittings; null where a price is unknown. */
  spent(): number | null;
  close(): Promise<void>;
}

export interface GatewayOptions extends Spending, Sharing {
  log: Log;
  /** The job's folder. A rehearsal has none, and reads the shared cache alone. */
  folder: string | undefined;
  /** The other runs under `maxCost`. */
  others?: Others | undefined;
  /** A warning for the user and the run's report. Repeats are dropped. */
  warn(message: string): void;
  /** A passing word for the user, such as a batch's state. */
  notice(message: string): void;
  /** Hears of each exchange as it ends, in the async context of the work that asked. It must not throw. */
  keep?: ((exchange: Exchange) => void) | undefined;
  /** Our token count of a text, for embeddings and tools. */
  countTokens(text: string): number;
  signal: AbortSignal;
}
