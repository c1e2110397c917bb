import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { evaluate, mergeShards } from '../../api/index.js';
import { keepWordings, keptWordings, loadTemplates } from '../../src/text/templates.js';
import { omni, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows } from '../support/tables.js';

const server = await startServer();
afterAll(() => server.close());

const OLDER = 'As an older release put it.';
const model = { model: 'openai:m', baseUrl: server.url };
const data = await importRows(grid(4, 12, (user, step) => ({ clicked: (user + step) % 2 })));
const few = { data, model, users: 2, targets: 1, budget: 2000, cache: false, report: false };

/** Stands in for an older release: a run begun with it has other built-in words, and none of the user's own. */
function olderRelease(group: string, name: string, text = OLDER): string {
  const [folder, { wording }] = [scratch(), loadTemplates(group, 'en')];
  keepWordings(folder, [{ ...wording, builtIn: { ...wording.builtIn, [name]: `${wording.builtIn[name]}\n${text}` } }]);
  return folder;
}

/** The first request is answered and the rest are refused, which leaves a run open. */
function answerOnce() {
  const first = server.requests.length;
  server.script = () => (server.requests.length > first + 1 ? { status: 401, error: 'No.' } : undefined);
}

function answerAll() {
  server.script = () => undefined;
  server.probeScript = server.script;
  server.requests.length = 0;
}

test.each([
  ['eval DATA --users 2 --targets 1', 'simulator', 'instructions'],
  ['persona eval --pairs 2', 'persona', 'persona-choice'],
  ['agent eval --limit 2 --rounds 1', 'agent', 'agent-system'],
])('omni %s finds its run and finishes it under the prompts that it began with', async (command, group, name) => {
  const cwd = scratch();
  const flags = '--model openai:m --no-cache --no-report --concurrency 1 --base-url';
  const words = [...`${command} ${flags}`.split(' ').map((word) => (word === 'DATA' ? data : word)), server.url];
  answerOnce();
  expect((await omni([...words, '--prompts', olderRelease(group, name)], { cwd })).code).toBe(1);

  answerAll();
  const { code, stderr } = await omni(words, { cwd });
  expect([code, stderr]).toEqual([0, expect.stringContaining('keeps the prompts that it began with')]);
  expect(readdirSync(join(cwd, 'runs'))).toHaveLength(1);
  expect(new Set(server.requests.map(({ body }) => JSON.stringify(body).includes(OLDER)))).toEqual(new Set([true]));
});

test("a run resumes without the user's folder, and is refused with other words in it", async () => {
  const [out, prompts] = [scratch(), scratch()];
  writeFileSync(join(prompts, 'instructions.txt'), 'Be this user.');
  answerOnce();
  expect((await evaluate({ ...few, out, prompts, concurrency: 1 })).state).toBe('stopped');

  answerAll();
  writeFileSync(join(prompts, 'instructions.txt'), 'Be someone else.');
  await expect(evaluate({ ...few, out, prompts })).rejects.toThrow(`--prompts ${out}`);
  rmSync(prompts, { recursive: true });
  expect((await evaluate({ ...few, out })).state).toBe('done');
  expect(server.requests.map(({ body }) => body.messages[0].content)).toEqual(['Be this user.']);
});

test('the same command says why it does not take up a run that kept no prompts', async () => {
  const [cwd, words] = [scratch(), ['eval', data, '--model', 'baseline:never', '--no-report']];
  await omni([...words, '--prompts', olderRelease('simulator', 'instructions')], { cwd });
  const [old = ''] = readdirSync(join(cwd, 'runs'));
  rmSync(join(cwd, 'runs', old, 'prompts.json'));
  expect((await omni(words, { cwd })).stderr).toContain(`${old} was begun with other prompts`);
});

test('a folder with no result is not bound to its prompts', async () => {
  const out = scratch();
  server.script = () => ({ status: 401, error: 'No.' });
  server.probeScript = server.script;
  await evaluate({ ...few, out, prompts: olderRelease('simulator', 'instructions') }).catch(() => {});
  answerAll();
  await evaluate({ ...few, out });
  expect(keptWordings(out)).toEqual([loadTemplates('simulator', 'en').wording]);
});

test("a later shard takes the first one's prompts, and the merged run keeps them", async () => {
  const [first, second, out] = [scratch(), scratch(), scratch()];
  const prompts = olderRelease('simulator', 'instructions');
  await evaluate({ ...few, shard: { index: 1, count: 2 }, out: first, prompts });
  await evaluate({ ...few, shard: { index: 2, count: 2 }, out: second, prompts: first });
  await mergeShards([first, second], { out, report: false });
  expect(keptWordings(out)).toEqual(keptWordings(prompts));
});

test('a judge is not paid again for a rewording of ours', async () => {
  const judged = {
    model: 'baseline:repeat-last',
    users: 2,
    targets: 2,
    scenarios: ['service'],
    judge: model,
    cache: false,
    report: false,
    out: scratch(),
  };
  answerAll();
  await evaluate({ ...judged, prompts: olderRelease('judge', 'judge-instructions') });
  expect(server.requests.length).toBeGreaterThan(0);
  answerAll();
  await evaluate(judged);
  expect(server.requests).toEqual([]);
});

test('a kept template that names a value which is gone is refused', () => {
  expect(() => loadTemplates('simulator', 'en', olderRelease('simulator', 'event', '{{gone}}'))).toThrow(
    /The template event in .*prompts.json uses \{\{gone\}\}/,
  );
});
