import { Failure } from '../base/errors.js';
import { requestKey } from './identity.js';
import type { Log, Model, Request } from './types.js';

const DRAWS = 3;
/** The log's type of record for the draws of a request that were of no use. */
const UNREAD = 'unread';

/**
 * Asks until `read` takes a reply, a few times at most, and then fails with `fault`. A reply of no use is cached like
 * any other, so each is a new draw, and a resume goes on to further ones.
 */
export async function askUntilRead<T>(
  model: Model,
  request: Request,
  { read, fault, log }: { read(text: string): T | undefined; fault: string; log: Log },
): Promise<T> {
  const key = requestKey('', request);
  const first = log.get<number>(UNREAD, key) ?? 0;
  for (let repeat = first; repeat < first + DRAWS; repeat++) {
    const result = read((await model.send({ ...request, repeat })).text);
    if (result !== undefined) return result;
  }
  log.put(UNREAD, key, first + DRAWS);
  throw new Failure(fault);
}
