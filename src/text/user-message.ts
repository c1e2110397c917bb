import type { Request } from '../models/types.js';
import type { Tokenizer } from './tokenizer.js';

/** The part of a request that one message from the user settles. */
export function userMessage(content: string, tokenizer: Tokenizer): Pick<Request, 'messages' | 'inputTokens'> {
  return { messages: [{ role: 'user', content }], inputTokens: tokenizer.count(content) };
}
