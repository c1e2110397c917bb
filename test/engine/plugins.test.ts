import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { pluginHash } from '../../src/simulators/plugins/files.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

const data = await importRows(grid(4, 12, (user, step) => ({ n: step, clicked: (user + step) % 2 })));
const run = (options: object) => evaluate({ data, out: scratch(), report: false, ...options });
const answersOf = ({ run: done }: any) => [...done.predictions.values()].map(({ answers }) => answers.clicked);

/** A program that speaks the protocol by hand. `onPredict` gives the reply's fields. */
const program = (onPredict: string, ready = '{}') =>
  `exec:node "${writeScratch(
    'program.mjs',
    `import { createInterface } from 'node:readline';
const seen = {};
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const reply = (fields) => console.log(JSON.stringify({ id: message.id, ...fields }));
  if (message.type === 'hello') reply({ protocol: 1, ...${ready} });
  if (message.type === 'events') (seen[message.key] ??= []).push(...message.events.map((event) => event.index));
  if (message.type === 'predict' || message.type === 'recall') { ${onPredict} }
}`,
  )}"`;

test("a program gets each event once, in order, and never before its target's answer", async () => {
  const exact = 'seen[key].join() === Array.from({ length: target.scene.context.n }, (_, n) => n).join()';
  const done = await run({
    model: program(
      `reply({ results: message.targets.map(({ key, target }) => ({ answers: { clicked: ${exact} } })) })`,
      '{ batch: 3, wholePast: true }',
    ),
    budget: 10,
  });
  expect(answersOf(done)).toEqual(Array(32).fill(true));
  expect(done.run!.notes.join()).toContain('whole past');
});

test.each([
  ['a crash', 'console.error("out of memory"); process.exit(3)', /ended early \(exit code 3\).*out of memory/],
  ['a hang', '', /gave no reply in 4 s/],
  ['a bad line', 'console.log("loading…")', /not JSON: loading…/],
  ['too few results', 'reply({ results: [] })', /bad reply, at results/],
  ['a chance as an answer', 'reply({ results: [{ answers: { clicked: 0.7 } }] })', /clicked is 0.7.*"probabilities"/],
  ['an unknown question', 'reply({ results: [{ answers: { click: true } }] })', /no question "click"/],
])('%s stops the run with its cause', async (name, onPredict, reason) => {
  const timeout = name === 'a hang' ? 4 : undefined;
  expect(await run({ model: program(onPredict), timeout })).toMatchObject({
    state: 'stopped',
    reason: expect.stringMatching(reason),
  });
});

test('a key that a plug-in prints or is given is in no message', async () => {
  vi.stubEnv('SERVICE_KEY', 'a-made-up-key');
  const notices: string[] = [];
  const model = program('console.error("Error: refused " + process.env.SERVICE_KEY); process.exit(3)');
  const { reason } = await run({ model, onNotice: (notice: string) => notices.push(notice) });
  expect(reason).toContain('refused [SERVICE_KEY]');
  expect(notices).toContain('Error: refused [SERVICE_KEY]');
  await expect(run({ model: `${model} a-made-up-key` })).rejects.toThrow(/\[SERVICE_KEY\]" is named with a key/);
});

test('a command that does not exist is bad usage', async () => {
  await expect(run({ model: 'exec:no-such-program-here' })).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining('could not start'),
  });
});

test('a memory cannot recall an event that is not in the past', async () => {
  expect((await run({ memory: program('reply({ events: [message.target.scene.context.n] })') })).reason).toMatch(
    /event 4 is not in its past/,
  );
});

test('a module is handed no truth, and a memory that overshoots is cut to the budget', async () => {
  const model = writeScratch(
    'sim.mjs',
    `export default { answer: (s) => ({ answers: { clicked: !/truth|weight/.test(JSON.stringify(s.target, (key, value) => key === 'questions' ? undefined : value)) && s.recall.events.length > 0 } }) };`,
  );
  const memory = writeScratch(
    'memory.mjs',
    'export default { follow: () => ({ past }) => ({ events: past.reverse() }) };',
  );
  const done = await run({ model, memory, budget: 330, reply: 'plain' });
  expect(answersOf(done)).toEqual(Array(32).fill(true));
  expect(done.run!.shown.get('u0:11')).toSatisfy(({ tokens, events }: any) => tokens <= 330 && events < 11);
});

test('an edit to a plug-in, or to a file that it imports, is a new plug-in', async () => {
  const model = writeScratch(
    'sim.mjs',
    `import { yes } from './rule.mjs'; export default { answer: () => ({ answers: { clicked: yes } }) };`,
  );
  const rule = join(dirname(model), 'rule.mjs');
  writeFileSync(rule, 'export const yes = true;');
  const { folder } = await run({ model });
  writeFileSync(rule, 'export const yes = false;');
  await expect(run({ model, out: folder })).rejects.toThrow(/a plug-in's files/);

  const script = writeScratch('sim.py', 'import os, rules\n');
  const hashWith = (name: string, text: string) => {
    writeFileSync(join(dirname(script), name), text);
    return pluginHash(`exec:python3 "${script}" "${join(dirname(script), 'calls.log')}"`);
  };
  expect(new Set([hashWith('rules.py', 'a = 1'), hashWith('rules.py', 'a = 2')]).size).toBe(2);
  expect(hashWith('calls.log', 'one')).toBe(hashWith('calls.log', 'two'));
});

test("a module's model calls go through the cache, the dry run and the spending limit", async () => {
  const server = await startServer();
  const source = `export default async (tools) => {
  const model = await tools.model('openai:lent');
  return { answer: async ({ target }) => ({ answers: { clicked: (await model.send({ messages: [{ role: 'user', content: tools.options.ask + target.id + ' Yes or No' }], maxTokens: 5 })).text } }) };
};`;
  const options = {
    model: { model: writeScratch('lent.mjs', source), baseUrl: server.url },
    modelOptions: { ask: 'Click? ' },
  };
  const prices = writeScratch('prices.json', '{"models":{"openai:lent":{"input":1000,"output":1000}}}');
  expect((await run({ ...options, dryRun: true })).estimate!.simulator!.requests).toBe(32);
  const limited = await run({ ...options, prices, maxCost: 0.15 });
  expect(limited.state).toBe('stopped');
  expect(limited.scores!.usage!.cost).toBeLessThanOrEqual(0.15);
  expect(answersOf(await run(options))).toEqual(Array(32).fill(true));
  expect(server.requests).toHaveLength(32);
  await server.close();
});

test('a module that throws names its line', async () => {
  const model = writeScratch('broken.mjs', 'export default {\n  answer() { throw new Error("no weights"); },\n};');
  expect((await run({ model })).reason).toMatch(/broken.mjs failed, at line 2: no weights/);
});
