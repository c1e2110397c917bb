import { hashOf } from '../../../src/base/hash.js';
import type { JsonObject } from '../../../src/base/json.js';
import { askUntilRead } from '../../../src/models/asking.js';
import type { Model } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import { userMessage } from '../../../src/text/user-message.js';
import type { Wording } from '../choice.js';

interface Order<T> {
  /** Also the type of its record in the journal. */
  template: 'persona-expand' | 'persona-questions' | 'persona-answer';
  values: object;
  schema?: JsonObject;
  maxTokens: number;
  /** Undefined for a reply of no use. */
  read(text: string): T | undefined;
  /** For a dry run: a result made from a text that is as long as the reply could be. */
  standIn(filler: string): T;
}

export interface Writer {
  /** Undefined where the work is still open. */
  write<T>(order: Order<T>): Promise<T | undefined>;
  /** The text holds a dry run's stand-in. */
  isProvisional(text: string): boolean;
}

const FILLER = 'stand-in';

/** Each distinct prompt is written once, and kept in the journal. */
export function createWriter(job: Job, model: Model, { templates, tokenizer }: Wording): Writer {
  const isProvisional = (text: string): boolean => job.dryRun && text.includes(FILLER);
  return {
    isProvisional,
    async write({ template, values, schema, maxTokens, read, standIn }) {
      const content = templates.render(template, values);
      const key = hashOf(content).slice(0, 24);
      const request = {
        ...userMessage(content, tokenizer),
        schema: schema && { name: template.replace('-', '_'), schema },
        maxTokens,
        provisional: isProvisional(content),
      };
      const fault = `The model's replies to ${template} were not in the form asked for.`;
      const written = await job.once(template, key, () =>
        askUntilRead(model, request, { read, fault, log: job.journal }),
      );
      return written ?? (job.dryRun ? standIn(`${FILLER} ${key}${' x'.repeat(maxTokens)}`) : undefined);
    },
  };
}

/** Like `job.each`, with the results in the items' order. */
export async function gather<T, R>(
  job: Job,
  label: string,
  items: readonly T[],
  make: (item: T) => Promise<readonly R[]>,
): Promise<R[]> {
  const results: (readonly R[])[] = items.map(() => []);
  await job.each(
    [...items.entries()],
    async ([place, item]) => {
      results[place] = await make(item);
    },
    { label },
  );
  return results.flat();
}
