import type { ZodType } from 'zod';
import { jsonOrNothing, MAX_MESSAGE_SIZE } from '../../base/json.js';
import { lineSplitter } from '../../base/lines.js';
import type { BatchResult } from './types.js';

/** Streams a batch's results. A line that is broken or over a limit is passed over, since the others are paid for. */
export async function* resultsIn({ body }: Response, schema: ZodType<BatchResult>): AsyncIterable<BatchResult> {
  const split = lineSplitter(MAX_MESSAGE_SIZE);
  const read = (text: string): BatchResult[] =>
    split(text).flatMap((line) => schema.safeParse(jsonOrNothing(line)).data ?? []);
  const decoder = new TextDecoder();
  for await (const chunk of body ?? []) yield* read(decoder.decode(chunk, { stream: true }));
  yield* read('\n');
}
