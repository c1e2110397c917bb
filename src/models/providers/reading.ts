import { z } from 'zod';
import { isObject, jsonOrNothing } from '../../base/json.js';
import { oneLine, shorten } from '../../base/strings.js';
import { BadReply, EmptyReply, MisplacedReply } from '../errors.js';
import { splitThoughts } from '../thoughts.js';
import type { Reply, Request, Usage } from '../types.js';

/** A usage figure. One that is missing or senseless is unknown. */
export const tokenCount = z.number().nonnegative().optional().catch(undefined);

/** The names under which providers bill at their list prices. A batch's share is applied apart. */
const USUAL_TARIFFS = ['default', 'standard', 'standard_only', 'auto', 'batch', 'global', 'not_available'];

/** The names among these that move a price, as one text. */
export function tariffOf(names: readonly unknown[]): string | undefined {
  return (
    names.filter((name) => name && typeof name === 'string' && !USUAL_TARIFFS.includes(name)).join(' ') || undefined
  );
}

/** The figures that are known. No prompt has zero tokens, so a server that says so is not counting. */
export function usageFrom(
  figures: Record<Exclude<keyof Usage, 'tariff'>, number | undefined>,
  tariffs: readonly unknown[],
): Usage {
  if (figures.input === 0) return {};
  return Object.fromEntries(
    Object.entries({ ...figures, tariff: tariffOf(tariffs) }).filter(([, value]) => value !== undefined),
  );
}

const ERROR_OPENING =
  /^(?:\[(?:\w+ )?error\]|(?:(?:api|http|server|upstream|request|connection|proxy) ?)?error(?: code)?(?: ?[:：]| \(?[45]\d\d\b)|(?:http )?(?:[45]\d\d:? )?(?:internal server error|bad gateway|service unavailable|gateway time-?out|too many requests|rate limit (?:exceeded|reached)|upstream connect error)|<!doctype html|<html|traceback \(most recent)/i;

/** Some proxies send an error with status 200, in the place of the model's words. */
export function readsAsError(text: string): boolean {
  if (ERROR_OPENING.test(text)) return true;
  if (!/^\{\s*"(?:error|type|object)"/.test(text)) return false;
  const value = jsonOrNothing(text);
  const fields = ['error', 'type', 'object', 'message', 'code', 'status', 'param', 'request_id'];
  if (!isObject(value) || !Object.keys(value).every((field) => fields.includes(field))) return false;
  return Boolean(value.error) || value.object === 'error';
}

/** What of a request bears on the reading of its reply. */
export interface Reading {
  hasTools?: true;
  /** It ends with a tool's result, after which a model may have nothing to add. */
  afterTool?: true;
  partial?: true;
  /** The server's own word for a whole reply, where it is not a usual one. */
  wholeEnding?: string | undefined;
}

export function readingOf({ messages, tools, partial }: Request): Reading {
  return {
    ...(tools?.length && { hasTools: true }),
    ...(messages.at(-1)?.role === 'tool' && { afterTool: true }),
    ...(partial && { partial }),
  };
}

/** A response as a wire reads it, whole or not. */
export interface Raw {
  reply: Reply;
  /** Why it ended, in the server's word. */
  ending: string | null | undefined;
  /** It reasoned outside its text. */
  reasoned: boolean;
}

const WHOLE = /^(?:|stop|stop_sequence|eos|eos_token|end|end_turn|completed?|tool_calls|tool_use|function_call)$/i;
const CUT = /^(?:length|model_length|max_tokens|max_output_tokens)$/i;

export const isCut = ({ ending }: Raw): boolean => CUT.test(ending ?? '');
export const endsWhole = ({ ending }: Raw): boolean => WHOLE.test(ending ?? '');

export function withThoughtsApart<R extends Reply>(reply: R): R {
  const { answer, thoughts } = splitThoughts(reply.text);
  const reasoning = [reply.reasoning, thoughts].join('\n').trim();
  return { ...reply, text: answer, ...(reasoning && { reasoning }) };
}

/** Moves thoughts to the reasoning, and refuses what is not a whole answer. An ending that we do not know is no whole one. */
export function wholeReply(raw: Raw, reading: Reading): Reply {
  const { thinks, unclosed } = splitThoughts(raw.reply.text);
  const reply = withThoughtsApart(raw.reply);
  const { text, reasoning, usage } = reply;
  // An agent that refuses its task has given its answer.
  if (raw.ending === 'refusal' && reading.hasTools) return { text: '', reasoning, usage };
  if (isCut(raw)) {
    if (reading.partial && text && !unclosed) return reply;
    const part = raw.reasoned || thinks ? 'thoughts' : 'answer';
    throw new BadReply('The reply was cut by the output cap. Raise it with --max-tokens.', usage, part);
  }
  if (!endsWhole(raw) && raw.ending !== reading.wholeEnding) {
    throw new BadReply(`The model gave no answer (${shorten(oneLine(raw.ending ?? ''), 40)}).`, usage);
  }
  if (unclosed) throw new BadReply('The reply ended inside its thoughts, with no answer.', usage);
  if (text || reply.toolCalls?.length || reading.afterTool) return reply;
  throw raw.reply.reasoning ? new MisplacedReply(usage) : new EmptyReply('The reply was empty.', usage);
}
