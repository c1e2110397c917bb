import { z } from 'zod';
import type { Json } from '../../../src/base/json.js';
import { askUntilRead } from '../../../src/models/asking.js';
import { jsonIn, objectSchema } from '../../../src/models/json-reply.js';
import type { Log, Model } from '../../../src/models/types.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Tokenizer } from '../../../src/text/tokenizer.js';
import { userMessage } from '../../../src/text/user-message.js';
import type { AuthorsCheckpoint, AuthorsResult, AuthorsTask } from './files.js';

export const verdict = z.object({
  reason: z.string().catch(''),
  score: z.preprocess(
    (score) => (typeof score === 'string' && score.trim() ? Number(score) : score),
    z.literal([0, 0.5, 1]),
  ),
});
export type Verdict = z.output<typeof verdict>;

const SCHEMA = {
  name: 'verdict',
  schema: objectSchema({ reason: { type: 'string' }, score: { type: 'number', enum: [0, 0.5, 1] } }),
};
const REPLY_TOKENS = 400;

export interface Judge {
  model: Model;
  log: Log;
  templates: Templates;
  tokenizer: Tokenizer;
}

/** The agent's own words must not be able to close one of the prompt's tags. */
export function asText(value: Json | undefined): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? '');
  return ['""', '{}', '[]'].includes(text) ? '' : text.replaceAll('</', '<\\/');
}

function promptFor(
  task: AuthorsTask,
  result: AuthorsResult,
  checkpoint: AuthorsCheckpoint,
  templates: Templates,
): string {
  const common = {
    instruction: asText(task.instruction),
    context: asText(task.context?.necessary_context),
    reference: [task.gt_annotation?.summary].flat().map(asText).join('\n'),
    // Nothing is cut: the evidence for a checkpoint may be anywhere in a result.
    calls: result.tool_calls.map(({ tool_name, input, output }, index) => ({
      number: index + 1,
      tool: asText(tool_name),
      input: asText(input),
      output: asText(output),
    })),
    answer: asText(result.final_answer),
  };
  if (checkpoint.checkpoint_type === 'personalized_search') {
    return templates.render('checkpoint-judge', { ...common, isSearch: true, value: asText(checkpoint.GT_value) });
  }
  const { tool, operate_type, summary, context } = checkpoint;
  const items = context.flatMap(({ server_name, context_id }) =>
    Object.entries(task.sampled_contexts ?? {}).flatMap(([server, sampled]) =>
      server === server_name ? sampled.filter(({ id }) => id === context_id) : [],
    ),
  );
  const operation = asText({ tool, operate_type, summary });
  return templates.render('checkpoint-judge', { ...common, operation, items: asText(items) });
}

export function judgeCheckpoint(
  { model, log, templates, tokenizer }: Judge,
  task: AuthorsTask,
  result: AuthorsResult,
  checkpoint: AuthorsCheckpoint,
): Promise<Verdict> {
  const content = promptFor(task, result, checkpoint, templates);
  const request = { ...userMessage(content, tokenizer), schema: SCHEMA, maxTokens: REPLY_TOKENS };
  return askUntilRead(model, request, {
    log,
    read: (text) => verdict.safeParse(jsonIn(text)).data,
    fault: 'The judge gave no score of 0, 0.5 or 1. Use a stronger --judge.',
  });
}
