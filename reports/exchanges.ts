import { isObject, type Json, type JsonObject } from '../src/base/json.js';
import { counted } from '../src/base/strings.js';
import type { FailedTry } from '../src/models/types.js';
import type { KeptExchange } from '../src/runs/exchanges/format.js';
import type { TargetExchanges } from '../src/runs/exchanges/show.js';
import type { Block, Report, Section } from './report.js';

const line = (text: string): Block => ({ kind: 'text', text, private: true });

/** A text under its label, or nothing where there is none. */
function labelled(label: string, value: unknown): Block[] {
  if (value === undefined || value === '') return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return [line(`${label}:`), { kind: 'code', text, private: true }];
}

/** Both APIs give a message's content as a text or as parts. What is not text, such as a tool's call, stays JSON. */
function contentText(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map(contentText).join('');
  const text = (isObject(content) ? content.text : content) ?? '';
  return typeof text === 'string' && (text || !isObject(content)) ? text : `\n${JSON.stringify(content)}\n`;
}

function requestBlocks({ system, messages, input, ...parameters }: JsonObject): Block[] {
  return [
    ...labelled('Sent as system', contentText(system)),
    ...(Array.isArray(messages) ? messages : []).filter(isObject).flatMap(({ role, content, ...rest }) => {
      const others = Object.keys(rest).length > 0 ? `\n${JSON.stringify(rest)}` : '';
      return labelled(`Sent as ${role}`, (contentText(content) + others).trim());
    }),
    ...labelled('Sent to embed', Array.isArray(input) ? counted(input.length, 'text') : input),
    ...labelled('Parameters', parameters),
  ];
}

function tryBlocks({ error, response }: FailedTry, place: number): Block[] {
  return [line(`Try ${place + 1} failed. ${error}`), ...labelled('Its raw response', response)];
}

function costLine({ usage = {}, cached, seconds }: KeptExchange): string {
  const tokens = (count: number | undefined): string => (count === undefined ? 'unknown' : counted(count, 'token'));
  const source = cached ? ' It came from the cache.' : seconds === undefined ? '' : ` It took ${seconds.toFixed(1)} s.`;
  return `Input: ${tokens(usage.input)}. Output: ${tokens(usage.output)}.${source}`;
}

function sectionOf(exchange: KeptExchange, place: number): Section {
  const { role, model, repeat, error, unread } = exchange;
  return {
    title: `${place + 1}. The ${role}, ${model}${repeat === undefined ? '' : `, repeat ${repeat}`}`,
    blocks: [
      ...requestBlocks(exchange.request),
      ...exchange.failedTries.flatMap(tryBlocks),
      ...labelled('Raw response', exchange.response),
      ...labelled('Reasoning', exchange.reasoning),
      ...labelled('Reply', exchange.text),
      ...labelled('Tool calls', exchange.toolCalls),
      ...(unread === undefined ? [] : [line(`Not read: ${unread}`)]),
      line(error === undefined ? costLine(exchange) : `No reply: ${error}`),
    ],
  };
}

export function exchangesReport({ synthetic, exchanges, reasoning }: TargetExchanges): Report {
  const unanswered = exchanges.filter(({ error }) => error !== undefined).length;
  const unread = exchanges.filter((exchange) => exchange.unread !== undefined).length;
  return {
    title: counted(exchanges.length, 'exchange'),
    verdict: [
      ...(unanswered > 0 ? [`${counted(unanswered, 'request')} got no reply.`] : []),
      ...(unread > 0 ? [`${counted(unread, 'reply', 'replies')} could not be read in full.`] : []),
    ],
    notices: synthetic ? ['The data is synthetic.'] : [],
    sections: [
      ...exchanges.map(sectionOf),
      ...reasoning.map(
        ({ repeat, text }): Section => ({
          title: `The simulator’s reasoning, repeat ${repeat}`,
          blocks: [{ kind: 'code', text, private: true }],
        }),
      ),
    ],
  };
}
