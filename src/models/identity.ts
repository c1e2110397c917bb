import { createHash } from 'node:crypto';
import { remembered, sumBy } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import { canonicalJson } from '../base/json.js';
import type { Endpoint, Message, Request } from './types.js';

const KEY_LENGTH = 32;

export function textOf(content: Message['content']): string {
  return typeof content === 'string' ? content : content.map((part) => part.text).join('');
}

/** All of an endpoint but its key counts, so a new setting cannot be forgotten. */
export function identityOf(endpoint: Endpoint, baseUrl: string | undefined): string {
  return hashOf({ ...endpoint, baseUrl, keyEnv: undefined }).slice(0, KEY_LENGTH);
}

const MOST_KEPT_SETTINGS = 200;
const settingsTexts = new Map<string, string>();

/** A run's requests have few schemas, and to put one's keys in order takes much longer than to write it. */
function settingsText(settings: object): string {
  if (settingsTexts.size > MOST_KEPT_SETTINGS) settingsTexts.clear();
  return remembered(settingsTexts, JSON.stringify(settings), () => canonicalJson(settings));
}

/** Names a request's reply in the cache, the log and a batch. How its text is split and marked does not count. */
export function requestKey(identity: string, request: Request): string {
  const { messages, inputTokens: _count, prefixGroup: _group, provisional: _provisional, ...rest } = request;
  const hash = createHash('sha256').update(identity);
  hash.update(settingsText({ ...rest, repeat: rest.repeat || undefined, logprobs: rest.logprobs || undefined }));
  for (const { content, ...fields } of messages) {
    // The long texts go in as they are, which is several times quicker than as JSON.
    const texts = typeof content === 'string' ? [content] : content.map((part) => part.text);
    hash.update(canonicalJson([fields, sumBy(texts, (text) => text.length)]));
    for (const text of texts) hash.update(text);
  }
  return hash.digest('hex').slice(0, KEY_LENGTH);
}
