import { z } from 'zod';
import { hashOf } from '../../src/base/hash.js';
import { isObject } from '../../src/base/json.js';
import { cutText } from '../../src/base/strings.js';
import { jsonIn, objectSchema } from '../../src/models/json-reply.js';
import type { Request } from '../../src/models/types.js';
import type { Templates } from '../../src/text/templates.js';
import type { Tokenizer } from '../../src/text/tokenizer.js';
import { userMessage } from '../../src/text/user-message.js';
import { TONE_SCALES } from './scales.js';

/** A message's marks. A scale that was not marked is absent. */
export const Tone = z.partialRecord(z.enum(TONE_SCALES), z.number());
export type Tone = z.infer<typeof Tone>;

/** Gives a message's marks, or nothing where it has none. */
export type Marker = (text: string) => Tone | undefined;

/** Only the start of a longer message is marked. */
export const MAX_MESSAGE_LENGTH = 4000;

export function marksOn(scale: string): readonly number[] {
  return scale === 'sentiment' ? [-1, 0, 1] : [0, 1, 2, 3, 4];
}

/** Marks are kept under the text's hash, so the same words get the same marks on either side, and are paid for once. */
export function toneKey(text: string): string {
  return hashOf(text).slice(0, 24);
}

const SCHEMA = objectSchema(
  Object.fromEntries(TONE_SCALES.map((scale) => [scale, { type: 'integer', enum: marksOn(scale) }])),
);

/** The judge sees the message alone, so nothing tells it who wrote it. */
export function toneRequest(text: string, templates: Templates, tokenizer: Tokenizer): Request {
  const content = templates.render('tone', { message: JSON.stringify(cutText(text, MAX_MESSAGE_LENGTH)) });
  return {
    ...userMessage(content, tokenizer),
    schema: { name: 'tone', schema: SCHEMA },
    maxTokens: 120,
  };
}

/** A mark that is missing or off its scale is left out. Undefined if none can be read. */
export function readTone(reply: string): Tone | undefined {
  const marks = jsonIn(reply);
  if (!isObject(marks)) return undefined;
  const read = TONE_SCALES.flatMap((scale) => {
    const mark = marksOn(scale).find((allowed) => String(allowed) === String(marks[scale]).trim());
    return mark === undefined ? [] : [[scale, mark] as const];
  });
  return read.length > 0 ? Object.fromEntries(read) : undefined;
}
