// What runs send to a model server, and how they stand up to faults. Run `npm run build` first.
//
//     node bench/cost.mjs [faults|dry-run|prefixes|slots|slow]...

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { get_encoding } from 'tiktoken';
import { PROBE_OPENING } from '../dist/src/models/probing/sending.js';
import { FRESH, OMNI, scratchFolder, startMeter } from './tools.mjs';
import { writeTraces } from './traces.mjs';

const chosen = process.argv.slice(2);
const AUTHORS = { requests: 452, chars: 18.2e6, fresh: 4.94e6 };
/** It fills prompts to about the 40,000 characters of the authors' evaluator. */
const LIKE_BUDGET = '9400';

const scratch = scratchFolder();
const env = { ...process.env, OMNI_CACHE_DIR: join(scratch, 'cache') };
const stops = [];
let runs = 0;

const traces = (users, events) => writeTraces(join(scratch, `traces-${users}`), users, events);

async function meter(...flags) {
  const server = await startMeter(...flags);
  stops.push(server.stop);
  return server;
}

function start(data, { url }, flags, out = join(scratch, `run-${runs++}`)) {
  const args = [
    'eval',
    data,
    '--protocol',
    'official',
    '--model',
    'openai:m',
    '--base-url',
    `${url}/v1`,
    '--out',
    out,
    '--no-report',
    '--json',
  ];
  const child = spawn(process.execPath, [OMNI, ...args, ...flags], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  stops.push(() => child.kill());
  const ended = Promise.all([json(child.stdout).catch(() => undefined), once(child, 'close')]);
  const done = ended.then(([printed, [code]]) => ({ ...printed, code }));
  return { child, out, done, predictions: () => readFileSync(join(out, 'predictions.jsonl')) };
}

async function until(server, run, reached) {
  while (run.child.exitCode === null && !reached(await server.stats())) await sleep(50);
}

const studies = {
  async faults(data) {
    const rows = [];
    for (const ask of ['joint', 'each']) {
      const flags = ['--ask', ask, '--budget', LIKE_BUDGET];
      const calm = start(data, await meter(), flags);
      const needed = (await calm.done).usage.requests;
      const server = await meter('--fail', '0.3', '--delay', '100');
      let run;
      for (const share of [0.2, 0.45, 0.7]) {
        run = start(data, server, flags, run?.out);
        await until(server, run, ({ answered }) => answered >= share * needed);
        run.child.kill('SIGKILL');
        await run.done;
      }
      const { code, coverage } = await start(data, server, flags, run.out).done;
      const { requests, faults, repeats } = await server.stats();
      await start(data, server, flags).done;
      const inNewFolder = (await server.stats()).requests - requests;
      const identical = run.predictions().equals(calm.predictions());
      rows.push({
        ask,
        needed,
        faults,
        sentAgain: repeats,
        code,
        unanswered: coverage.asked - coverage.answered,
        identical,
        inNewFolder,
      });
    }
    return rows;
  },

  async 'dry-run'(data) {
    const { url } = await meter();
    const encoder = get_encoding('o200k_base');
    let sent;
    const counter = createServer(async (request, response) => {
      if (request.method === 'GET') return void response.writeHead(404).end();
      const body = await json(request);
      if (!body.messages[0].content.startsWith(PROBE_OPENING)) {
        sent.requests++;
        for (const { content } of body.messages) sent.tokens += encoder.encode_ordinary(content).length;
      }
      const reply = await fetch(url + request.url, { method: 'POST', headers: FRESH, body: JSON.stringify(body) });
      response.writeHead(200, { 'content-type': 'application/json' }).end(await reply.text());
    }).listen(0, '127.0.0.1');
    counter.keepAliveTimeout = 0;
    await once(counter, 'listening');
    const server = { url: `http://127.0.0.1:${counter.address().port}` };
    const rows = [];
    for (const setting of ['--ask joint', '--ask each', '--memory rag', '--memory summary']) {
      const flags = [...setting.split(' '), '--budget', LIKE_BUDGET, '--no-cache'];
      sent = { requests: 0, tokens: 0 };
      const { requests, inputTokens, upperBound } = await start(data, server, [...flags, '--dry-run']).done;
      await start(data, server, flags).done;
      rows.push({ setting, requests, sent: sent.requests, inputTokens, sentTokens: sent.tokens, upperBound });
    }
    counter.close();
    return rows;
  },

  async prefixes(data) {
    const rows = [];
    const settings = [
      ...[1, 16, 32, 64].map((step) => `--budget ${LIKE_BUDGET} --window-step ${step}`),
      `--budget ${LIKE_BUDGET} --ask each`,
      ...[1, 64, 128].map((step) => `--budget 32k --window-step ${step}`),
      ...[1, 16, 64].map((step) => `--budget 32k --users 1 --targets 500 --window-step ${step}`),
    ];
    for (const setting of settings) {
      const server = await meter('--delay', '20', '--prefixes');
      const { context } = await start(data, server, setting.split(' ')).done;
      const { requests, chars, fresh } = await server.stats();
      rows.push({ setting, requests, chars, fresh, events: context.meanEvents, givenUp: context.meanGivenUp });
    }
    return [{ setting: "the authors' evaluator", ...AUTHORS }, ...rows];
  },

  async slots() {
    const data = traces(64, 1000);
    const rows = [];
    for (const setting of ['--ask joint', '--window-step 64', '--ask each --targets 8']) {
      const server = await meter('--delay', '1000');
      const began = performance.now();
      const run = start(data, server, ['--concurrency', '32', ...setting.split(' ')]);
      await until(server, run, ({ requests }) => requests > 0);
      const firstSent = performance.now();
      await run.done;
      const { answered } = await server.stats();
      const inUse = (since) => Math.round((100 * answered * 1000) / 32 / (performance.now() - since));
      rows.push({ setting, answered, 'in use %': inUse(firstSent), 'with start-up %': inUse(began) });
    }
    return rows;
  },

  async slow(data) {
    const server = await meter('--delay', '310000');
    const flags = ['--users', '1', '--targets', '6', '--budget', '2k', '--timeout', '400', '--retries', '0'];
    const { code, coverage } = await start(data, server, flags).done;
    return [{ 'seconds to headers': 310, code, asked: coverage.asked, answered: coverage.answered }];
  },
};

try {
  const data = traces(4, 8143);
  for (const name of chosen.length > 0 ? chosen : Object.keys(studies)) {
    console.log(name);
    console.table(await studies[name](data));
  }
} finally {
  for (const stop of stops) stop();
}
