import { Failure } from '../base/errors.js';
import type { FailedTry, Usage } from './types.js';

/** The server refused a prompt for its size. A shorter one may pass. */
export class PromptTooLong extends Failure {
  /** The most tokens that the server takes, where it says. */
  readonly limit: number | undefined;
  /** Its own count against that limit, where it says. Some servers include the room for the reply. */
  readonly count: number | undefined;

  constructor(message: string, sizes: { limit?: number | undefined; count?: number | undefined } = {}) {
    super(message);
    this.limit = sizes.limit;
    this.count = sizes.count;
  }
}

interface Fault {
  /** Absent when no response came. */
  status?: number | undefined;
  /** The error's code and type, or a system code such as `ECONNRESET`. */
  code?: string | undefined;
  param?: string | undefined;
  /** The server's own words. */
  said?: string | undefined;
  retryAfterMs?: number | undefined;
  /** It says that a quota is used up, which at some servers lasts a minute. */
  quota?: boolean;
}

/** One try got an error, or no response. */
export class ServerError extends Failure {
  constructor(
    message: string,
    readonly fault: Fault = {},
  ) {
    super(message);
  }
}

/** One try got a response that holds no whole answer. It may still have been billed. */
export class BadReply extends Failure {
  constructor(
    message: string,
    readonly usage: Usage = {},
    /** What the model was writing when it reached the output cap. */
    readonly cut?: 'answer' | 'thoughts',
  ) {
    super(message);
  }
}

export class EmptyReply extends BadReply {}

/** The server took the request, and then refused what the model wrote for not fitting the schema. */
export class InvalidOutput extends BadReply {}

/** All that the model wrote came as reasoning. The server's parser does that, so another try would end the same way. */
export class MisplacedReply extends BadReply {
  constructor(usage: Usage) {
    super(
      "The whole reply came as reasoning (reasoning_content), with no answer. Start the server without its reasoning parser, or with the model's own, or turn thinking on or off with --reasoning or --extra.",
      usage,
    );
  }
}

type RawResponse = Pick<FailedTry, 'status' | 'response'>;

/** Beside the errors and not on them, since any class of error may come of a response, and none may print it. */
const responses = new WeakMap<object, RawResponse>();

export function withResponse<E>(error: E, response: RawResponse): E {
  if (error instanceof Error) responses.set(error, response);
  return error;
}

export function responseBehind(error: unknown): RawResponse | undefined {
  return error instanceof Error ? responses.get(error) : undefined;
}
