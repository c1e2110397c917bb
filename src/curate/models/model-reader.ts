import { z } from 'zod';
import type { JsonObject } from '../../base/json.js';
import { askUntilRead } from '../../models/asking.js';
import { jsonIn } from '../../models/json-reply.js';
import type { Log, Model } from '../../models/types.js';
import type { Templates } from '../../text/templates.js';
import type { Tokenizer } from '../../text/tokenizer.js';
import { userMessage } from '../../text/user-message.js';
import type { ModelTask } from '../account.js';
import { LONGEST_PHRASE } from '../details/spans.js';
import type { Verdict } from '../texts.js';

const ANSWERS = { harmful: z.boolean(), cleaned: z.string(), names: z.array(z.string()) };

/**
 * Asks a language model all that is wanted of one text, in one request. A reply that cannot be read is a failure, and
 * never a clean bill: the text would go out unchecked.
 */
export function modelReader(
  model: Model,
  tasks: readonly ModelTask[],
  { log, templates, tokenizer }: { log: Log; templates: Templates; tokenizer: Tokenizer },
): (text: string, isTranscript: boolean) => Promise<Verdict> {
  return async (text, isTranscript) => {
    const wanted = {
      harmful: tasks.includes('harm'),
      cleaned: isTranscript && tasks.includes('text'),
      names: tasks.includes('names'),
    };
    const fields = Object.entries(ANSWERS).filter(([field]) => wanted[field as keyof typeof ANSWERS]);
    if (fields.length === 0) return {};
    const shape = z.object(Object.fromEntries(fields));
    const { $schema: _, ...schema } = z.toJSONSchema(shape);
    const content = templates.render('curate', { ...wanted, text: JSON.stringify(text) });
    const request = {
      ...userMessage(content, tokenizer),
      schema: { name: 'curation', schema: schema as JsonObject },
      maxTokens: 64 + tokenizer.count(text) * (2 * Number(wanted.cleaned) + Number(wanted.names)),
    };
    const verdict = await askUntilRead<Verdict>(model, request, {
      log,
      read: (reply) => shape.safeParse(jsonIn(reply)).data,
      fault: 'The model did not reply with the JSON that was asked for.',
    });
    // Cleaning only removes and mends, so a much longer text is the model's own.
    const isMadeUp = (verdict.cleaned?.length ?? 0) > 1.2 * text.length + 10;
    const names = verdict.names
      ?.map((name) => name.trim())
      .filter((name) => name.length > 1 && name.length <= LONGEST_PHRASE && !name.startsWith('<'));
    return { ...verdict, ...(isMadeUp && { cleaned: text }), ...(names && { names }) };
  };
}
