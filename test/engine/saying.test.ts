import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { check, compare, evaluate, loadRun, saveReference, scorePredictions, showExchanges } from '../../api/index.js';
import { AMOUNTS, FLAGS, rowsOf } from '../../bench/stated-world.mjs';
import { omni, readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { importRows, writeScratch } from '../support/tables.js';

const server = await startServer();
afterAll(() => server.close());

const data = await importRows(rowsOf(12, 60, 1), { flags: FLAGS, amounts: AMOUNTS });
const model = { model: 'openai:m', baseUrl: server.url };
const run = (options: object) =>
  evaluate({ data, model, memory: 'none', targets: 5, cache: false, report: false, out: scratch(), ...options });

const CHANCES = { clicked: 0.45, liked: 0.3, shared: 0.1, disliked: 0.1, commented: 0.1 };
const REPLY = {
  ...Object.fromEntries(Object.entries(CHANCES).map(([key, chance]) => [key, { answer: true, chance }])),
  ...Object.fromEntries(AMOUNTS.map((key) => [key, { p10: 1, p50: 3, p90: 5 }])),
};
const brokenIn = (all: any[]) => all.filter(({ clicked, liked, seconds }) => !clicked && (liked || seconds > 0));

function replying(json: (request: any) => unknown) {
  server.requests.length = 0;
  server.script = (request) => ({ json: json(request) });
}

test('one request gives a skill, a drawn action and the hyperactivity of the own answers', async () => {
  replying(() => REPLY);
  const { folder, scores } = await run({});
  expect(server.requests).toHaveLength(60);
  expect([typeof scores!.skill, scores!.hyperactivity!.simulated]).toEqual(['number', 1]);
  const lines = readLines(join(folder, 'predictions.jsonl'));
  expect(lines[0]).toMatchObject({ probabilities: CHANCES, quantiles: { stars: [1, 3, 5] }, own: { clicked: true } });
  expect(new Set(lines.map(({ answers }) => answers.clicked)).size).toBe(2);
  expect(brokenIn(lines.map(({ answers }) => answers))).toEqual([]);

  // A baseline, a reference and a file are all scored on the same quantiles.
  const baseline = await run({ model: 'baseline:adaptive', memory: 'truncate' });
  const { metric, standings } = (await compare([folder, baseline.folder])) as any;
  expect([metric, standings.length]).toEqual(['skill', 2]);
  const reference = join(scratch(), 'reference.json');
  await saveReference(folder, reference);
  const { lines: checked } = (await check(folder, { against: reference })) as any;
  expect(checked.find(({ name }: any) => name === 'skill')).toMatchObject({ reference: scores!.skill, change: 0 });
  const stated = lines.map(({ id, probabilities, quantiles }) => JSON.stringify({ id, probabilities, quantiles }));
  const file = await scorePredictions(writeScratch('stated.jsonl', stated.join('\n')), { data, targets: 5 });
  expect([file.scores!.skill, file.scores!.coverage]).toEqual([scores!.skill, scores!.coverage]);
});

test('a plug-in that gives chances alone is drawn, and so are calibrated answers, with the funnel kept', async () => {
  const plugin = join(scratch(), 'chances.mjs');
  writeFileSync(
    plugin,
    `export default { stateless: true, answer: () => (${JSON.stringify({ probabilities: CHANCES })}) };`,
  );
  const { targets } = await loadRun((await run({ model: plugin, calibrate: true })).folder);
  for (const all of [
    targets.map((each) => each.prediction!.answers),
    targets.map((each) => each.calibrated!.answers),
  ]) {
    expect(all.filter(({ liked }) => liked).length).toBeGreaterThan(2);
    expect(brokenIn(all)).toEqual([]);
  }
});

test('reasoning comes first in the schema, has room, and is shown without the exchanges', async () => {
  const one = { users: 1, targets: 1 };
  replying(() => ({ reasoning: 'They like cats.', ...REPLY }));
  await run(one);
  const { folder } = await run({ ...one, reasonFirst: true, exchanges: false });
  const [plain, reasoned] = server.requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens);
  expect([server.requests[1]!.schema.required[0], reasoned - plain]).toEqual(['reasoning', 800]);
  const [{ id }] = readLines(join(folder, 'predictions.jsonl'));
  expect((await omni(['show', folder, id])).stdout).toMatch(/reasoning, repeat 1\s[\s\S]*They like cats\./);
});

test("a template changes the reply's form", async () => {
  const text = '{{! Reply: chances }}{{! First: mood, goal }}{{! Tokens: 999 }}{{#questions}}{{key}} {{/questions}}';
  replying(() => ({ mood: 'Bored.', goal: 'Cats.', ...REPLY }));
  const { folder } = await run({ users: 1, targets: 1, prompts: dirname(writeScratch('ask-joint.txt', text)) });
  const { schema, body } = server.requests[0]!;
  expect([schema.required.slice(0, 2), body.max_tokens ?? body.max_completion_tokens]).toEqual([['mood', 'goal'], 999]);
  const [{ id }] = readLines(join(folder, 'predictions.jsonl'));
  expect((await showExchanges(folder, id)).reasoning).toEqual([{ repeat: 1, text: 'mood: Bored.\ngoal: Cats.' }]);
});

test('plain repeats pool into a share', async () => {
  replying(({ index }) =>
    Object.fromEntries([...FLAGS.map((key) => [key, index > 0]), ...AMOUNTS.map((key) => [key, index])]),
  );
  const { folder, scores } = await run({ users: 1, targets: 1, reply: 'plain', repeats: 4, pool: 'share' });
  expect(server.requests[0]!.schema.properties.clicked).toEqual({ type: 'boolean' });
  expect(readLines(join(folder, 'predictions.jsonl'))[0].probabilities.clicked).toBe(0.75);
  expect([typeof scores!.skill, scores!.repeats!.pool]).toEqual(['number', 'share']);
});

test('--paper keeps the plain reply and its answer, whatever the log probabilities', async () => {
  server.requests.length = 0;
  server.script = ({ text }) =>
    text.endsWith('Yes or No.') ? { logprobs: [{ token: 'Yes', top: { Yes: 0.01, No: 0.99 } }] } : '7';
  const { folder } = await run({ data: undefined, paper: true, users: 1, targets: 2 });
  expect(server.requests.filter(({ schema }) => schema)).toEqual([]);
  const [{ answers, own }] = readLines(join(folder, 'predictions.jsonl'));
  expect([new Set(Object.values(answers)), own]).toEqual([new Set([7, true]), undefined]);
  await expect(run({ paper: true, data: undefined, reasonFirst: true })).rejects.toThrow(
    'cannot go with --reason-first',
  );
});
