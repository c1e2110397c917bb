// A model server on loopback that speaks OpenAI's chat completions, and meters what it is sent. It prints its port.
//
//     node bench/meter.mjs [--delay MS] [--fail SHARE] [--prefixes]
//
// A hash of the prompt picks each answer, and usage is a quarter of the characters. `GET /stats` gives `stats`.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import { seeded } from '../dist/src/base/random.js';
import { PROBE_OPENING } from '../dist/src/models/probing/sending.js';
import { filled, freeAnswer } from './replies.mjs';

const BLOCK = 512;
const { values: flags } = parseArgs({
  options: { delay: { type: 'string' }, fail: { type: 'string' }, prefixes: { type: 'boolean' } },
});

const stats = {
  requests: 0,
  answered: 0,
  faults: 0,
  /** Prompts that it had already begun to answer. */
  repeats: 0,
  chars: 0,
  /** With --prefixes: the characters that a prefix cache with no expiry would not have held. */
  fresh: 0,
  connections: 0,
  mostInFlight: 0,
  /** The time for which it held requests, summed, and the time from the first one to the last reply. Neither counts probes. */
  heldMs: 0,
  spanMs: 0,
};
const [prompts, cached] = [new Set(), new Set()];
const faulty = seeded('faults');
let inFlight = 0;
let firstAt;

const digest = (text) => createHash('sha1').update(text).digest('base64');
const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? ''));
const send = (response, status, body, headers) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

const FAULTS = [
  (response) => send(response, 429, { error: { message: 'Too many requests.' } }, { 'retry-after-ms': '20' }),
  (response) => response.writeHead(503).end('<h1>Service unavailable</h1>'),
  (response) => response.destroy(),
  (response) => send(response, 200, { choices: [] }),
];

/** A name for each prefix that ends at a block's end. */
function prefixesOf(prompt) {
  const names = [];
  for (let end = BLOCK; end <= prompt.length; end += BLOCK)
    names.push(digest((names.at(-1) ?? '') + prompt.slice(end - BLOCK, end)));
  return names;
}

function complete({ model, messages, response_format }, response) {
  stats.requests++;
  if (faulty() < Number(flags.fail ?? 0)) return FAULTS[stats.faults++ % FAULTS.length](response);
  const arrived = performance.now();
  const prompt = messages.map(({ content }) => textOf(content)).join('\n');
  const name = digest(prompt);
  const prefixes = flags.prefixes ? prefixesOf(prompt) : [];
  const held = BLOCK * prefixes.filter((prefix) => cached.has(prefix)).length;
  const isProbe = prompt.startsWith(PROBE_OPENING);
  if (!isProbe) firstAt ??= arrived;
  if (prompts.has(name)) stats.repeats++;
  prompts.add(name);
  stats.chars += prompt.length;
  stats.fresh += prompt.length - held;
  stats.mostInFlight = Math.max(stats.mostInFlight, ++inFlight);

  const schema = response_format?.json_schema?.schema;
  const content = schema ? JSON.stringify(filled(schema, seeded(name))) : freeAnswer(prompt, seeded(name));
  const [input, output] = [prompt, content].map(({ length }) => Math.ceil(length / 4));
  const reply = () => {
    // As on a real server, a prefix is served only after the request that wrote it has ended.
    for (const prefix of prefixes) cached.add(prefix);
    inFlight--;
    if (!isProbe) {
      stats.heldMs += performance.now() - arrived;
      stats.spanMs = performance.now() - firstAt;
    }
    send(response, 200, {
      id: `reply-${++stats.answered}`,
      object: 'chat.completion',
      model,
      choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
      usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: held / 4 } },
    });
  };
  if (flags.delay) setTimeout(reply, Number(flags.delay) - (performance.now() - arrived));
  else reply();
}

const server = createServer((request, response) => {
  if (request.url === '/stats') return send(response, 200, stats);
  if (!request.url.endsWith('/chat/completions')) return send(response, 404, { error: { message: 'No such path.' } });
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => complete(JSON.parse(Buffer.concat(chunks)), response));
});
server.on('connection', () => stats.connections++);
server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => console.log(server.address().port));
