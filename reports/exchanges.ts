import { isObject, type Json, type JsonObject } from '../src/base/json.js';
import { counted } from '../src/base/strings.js';
import type { KeptExchange } from '../src/runs/exchanges/format.js';
import type { TargetExchanges } from '../src/runs/exchanges/show.js';
import type { Entry, Part, ShownExchange } from './cases/types.js';
import type { Block, Report, Section } from './report.js';

const line = (text: string): Block => ({ kind: 'text', text, private: true });

/** A text under its label, or nothing where there is none. */
function labelled(kind: Part[0], label: string, value: unknown): Part[] {
  if (value === undefined || value === '') return [];
  return [[kind, label, typeof value === 'string' ? value : JSON.stringify(value)]];
}

/** Both APIs give a message's content as a text or as parts. What is not text, such as a tool's call, stays JSON. */
function contentText(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map(contentText).join('');
  const text = (isObject(content) ? content.text : content) ?? '';
  return typeof text === 'string' && (text || !isObject(content)) ? text : `\n${JSON.stringify(content)}\n`;
}

function requestParts({ system, messages, input, ...parameters }: JsonObject): Part[] {
  // The Responses API names its messages as the embeddings' names its texts.
  const sent = [messages, input].flat().filter(isObject);
  const embedded = Array.isArray(input) ? counted(input.length, 'text') : input;
  return [
    ...labelled('prompt', 'Sent as system', contentText(system)),
    ...sent.flatMap(({ role, content, ...rest }) => {
      const others = Object.keys(rest).length > 0 ? `\n${JSON.stringify(rest)}` : '';
      return labelled('prompt', `Sent as ${role ?? rest.type}`, (contentText(content) + others).trim());
    }),
    ...labelled('prompt', 'Sent to embed', sent.length > 0 ? undefined : embedded),
    ...labelled('raw', 'Parameters', parameters),
  ];
}

function costLine({ usage = {}, cached, seconds }: KeptExchange): string {
  const tokens = (count: number | undefined): string => (count === undefined ? 'unknown' : counted(count, 'token'));
  const source = cached ? ' It came from the cache.' : seconds === undefined ? '' : ` It took ${seconds.toFixed(1)} s.`;
  return `Input: ${tokens(usage.input)}. Output: ${tokens(usage.output)}.${source}`;
}

export function shownExchange(exchange: KeptExchange): ShownExchange {
  const { role, model, repeat, error, unread } = exchange;
  return {
    title: `The ${role}, ${model}${repeat === undefined ? '' : `, repeat ${repeat}`}`,
    parts: [
      ...requestParts(exchange.request),
      ...exchange.failedTries.map(
        (made, place): Part => [
          'response',
          `Try ${place + 1} failed. ${made.error}`,
          labelled('raw', '', made.response)[0]?.[2] ?? '',
        ],
      ),
      ...labelled('response', 'Raw response', exchange.response),
      ...labelled('reasoning', 'Reasoning', exchange.reasoning),
      ...labelled('reply', 'Reply', exchange.text),
      ...labelled('reply', 'Tool calls', exchange.toolCalls?.length ? exchange.toolCalls : undefined),
    ],
    problem: error === undefined ? unread && `Not read: ${unread}` : `No reply: ${error}`,
    cost: error === undefined ? costLine(exchange) : undefined,
  };
}

/** The ids that an entry's exchanges are kept under. */
export const idsOf = ({ asked, title }: Entry): readonly string[] => asked?.ids ?? [title];

/** Of the exchanges under an entry's ids, some may serve another try. */
export const isOwn = ({ asked }: Entry, { repeat }: Pick<KeptExchange, 'repeat'>): boolean =>
  asked?.repeat === undefined || repeat === undefined || repeat === asked.repeat;

function sectionOf({ title, parts, problem, cost }: ShownExchange, place: number): Section {
  return {
    title: `${place + 1}. ${title}`,
    blocks: [
      ...parts.flatMap(([, label, text]): Block[] => [
        line(/[.?!]$/.test(label) ? label : `${label}:`),
        ...(text ? [{ kind: 'code', text, private: true } as const] : []),
      ]),
      ...[problem, cost].flatMap((text) => (text ? line(text) : [])),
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
      ...exchanges.map(shownExchange).map(sectionOf),
      ...reasoning.map(
        ({ repeat, text }): Section => ({
          title: `The simulator’s reasoning, repeat ${repeat}`,
          blocks: [{ kind: 'code', text, private: true }],
        }),
      ),
    ],
  };
}
