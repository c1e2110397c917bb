import { dirname } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';
import { hour, record, video, writeTraces } from '../support/traces.js';

const server = await startServer();
afterAll(() => server.close());

const TOPICS = ['fishing', 'noodles', '拖拉机维修', 'opera'];
const timeline = (name: string) =>
  Array.from({ length: 160 }, (_, step) =>
    video(hour(600 + step), `${TOPICS[step % 4]} ${name} #${step}#`, ...(step % 4 === 0 ? ['like'] : [])),
  );
const data = writeTraces({ ann: timeline('ann'), bob: timeline('bob') });
const base = { data, protocol: 'strict', targets: 'all' } as const;

const userText = async (options: object) =>
  (await showPrompt({ ...base, target: 'ann:150', ...options })).requests[0]!.messages[1]!.content;
const stepsIn = (text: string) => [...text.matchAll(/#(\d+)#/g)].map((match) => Number(match[1]));
const pastSteps = async (options: object) => stepsIn(await userText(options)).slice(0, -1);

test('truncate keeps the newest whole events, and more of them with more budget', async () => {
  const [few, all] = [await pastSteps({ budget: 1500 }), await pastSteps({ budget: 128_000 })];
  expect(all).toEqual(Array.from({ length: 150 }, (_, step) => step));
  expect(few.length).toBeGreaterThan(10);
  expect(few).toEqual(all.slice(-few.length));
  expect(few.length).toBeLessThan(50);
});

test('a stepped window starts at a multiple of its step, and the run records what it gave up', async () => {
  expect((await pastSteps({ budget: 3000, windowStep: 20 }))[0]! % 20).toBe(0);
  const { scores } = await evaluate({ ...base, budget: 3000, windowStep: 20, out: scratch(), report: false });
  expect(scores!.context!.meanGivenUp).toBeGreaterThan(5);
});

test('rag finds the nearest events in Chinese too, and gives them in time order', async () => {
  expect(await pastSteps({ memory: 'rag', memoryOptions: { top: 3 } })).toEqual([138, 142, 146]);
  expect(await pastSteps({ memory: 'rag' })).toHaveLength(100);
});

test('with an embedder, rag embeds each event once', async () => {
  const own = await startServer();
  const embedder = { model: 'openai:vectors', baseUrl: own.url };
  const options = { memory: 'rag', memoryOptions: { top: 5 }, embedder };
  expect((await evaluate({ ...base, ...options, out: scratch(), report: false })).state).toBe('done');
  const texts = own.requests.flatMap(({ body }: any) => body.input);
  expect(new Set(texts).size).toBe(texts.length);
  expect((await pastSteps({ ...options, target: 'ann:149' })).map((step) => step % 4)).toEqual([1, 1, 1, 1, 1]);
  await own.close();
});

test('a written summary folds each chunk once, and never covers its target or what follows', async () => {
  server.script = ({ text, schema }: any) => (schema ? undefined : `summary through #${stepsIn(text).at(-1)}#`);
  const options = {
    ...base,
    users: 1,
    memory: 'summary',
    memoryOptions: { chunk: 500 },
    budget: 1200,
    model: { model: 'openai:folds', baseUrl: server.url },
    report: false,
  };
  const { estimate } = await evaluate({ ...options, dryRun: true, out: scratch() });
  expect((await evaluate({ ...options, out: scratch() })).state).toBe('done');
  const [asks, folds] = [true, false].map((asked) =>
    server.requests.filter(({ schema }: any) => Boolean(schema) === asked).map(({ text }: any) => stepsIn(text)),
  );
  const folded = folds!.flatMap((steps, place) => steps.slice(place === 0 ? 0 : 1));
  expect(folded).toEqual(folded.map((_, step) => step));
  for (const steps of asks!) expect(steps.at(-1)! - steps[0]!).toSatisfy((gap: number) => gap > 0 && gap < 20);
  expect(estimate).toMatchObject({
    summarizer: { requests: folds!.length, upperBound: true },
    simulator: { requests: asks!.length, upperBound: true },
  });
});

test('a chunk that fails is not paid for again by each later target', async () => {
  const own = await startServer(() => ({ status: 400, error: 'refused' }));
  const summarizer = { model: 'openai:refuser', baseUrl: own.url };
  const options = { users: 1, targets: 10, memory: 'summary', memoryOptions: { chunk: 500 }, summarizer };
  expect((await evaluate({ ...base, ...options, out: scratch(), report: false })).state).not.toBe('done');
  expect(own.requests).toHaveLength(1);
  await own.close();
});

test('an event with an unknown outcome is not told as one with no action', async () => {
  const log = await importRows(grid(1, 4, (_, step) => ({ title: `t${step}`, clicked: ['1', '', '0', '1'][step] })));
  expect((await userText({ data: log, target: 'u0:3' })).match(/t\d"?\n(->.*)?/g)).toEqual([
    't0"\n-> clicked',
    't1"\n',
    't2"\n-> no action',
    't3\n',
  ]);
});

test('with no language model the summary counts, and the run says so', async () => {
  expect(await userText({ memory: 'summary', budget: 1500 })).toMatch(
    /liked: 38 of 150 times \(25%\)[\s\S]*Drawn to the word "fishing".*: acted on 38 of 38/,
  );
  expect(
    (await evaluate({ ...base, targets: 2, memory: 'summary', out: scratch(), report: false })).run!.notes.join(),
  ).toContain('by counting');
});

test("the controls show no past, or a stranger's", async () => {
  expect(await pastSteps({ memory: 'none' })).toEqual([]);
  const text = await userText({ memory: 'wrong-user' });
  expect([text.match(/ann #/g)!.length, text.match(/bob #/g)!.length]).toEqual([1, 150]);
});

const search = (time: number, keyword: string) =>
  record('Search Behavior', hour(time), null, { type: 'search', keyword });
const item = (time: number, title: string, ...actions: object[]) =>
  record('E-commerce', hour(time), { item_title: title }, ...actions);
const talk = record(
  'Customer Service',
  hour(703),
  { product_name: 'kettle' },
  { type: 'dialogue', content: [{ role: 'user', content: 'refund me now' }] },
);
const shopper = writeTraces({
  ann: [
    search(700, 'steel kettle'),
    search(701, 'camping tent'),
    item(702, 'big steel kettle', { type: 'purchase', is_pay: true }),
    talk,
    item(772, 'camping tent for two'),
  ],
});

test('the ledger tells open intents from closed ones, and quotes the user, within 2k', async () => {
  const text = await userText({ data: shopper, target: 'ann:4', memory: 'ledger', budget: 2000 });
  expect(text.match(/Not yet bought.*/g)).toEqual(['Not yet bought, 3 days on: searched for "camping tent"']);
  expect(text).toContain('matches 100% of an open intent');
  expect(text).toContain('They wrote, in Customer service: "refund me now"');
  expect(await userText({ memory: 'ledger', budget: 2000, target: 'ann:148' })).toMatch(
    /liked: 37 of 148 times \(25%\).*content like this [5-9]\d%.*Other users: 25%/,
  );
});

test('--same-scenario hides the other scenarios from any memory', async () => {
  for (const memory of ['truncate', 'rag', 'summary', 'ledger']) {
    const options = { data: shopper, target: 'ann:4', memory };
    expect(await userText(options)).toContain('searched for');
    expect(await userText({ ...options, sameScenario: true })).toSatisfy(
      (text: string) => text.includes('big steel') && !text.includes('searched for'),
    );
  }
});

test('--prompts overrides an event or one question, and refuses a misspelt name', async () => {
  const folderWith = (name: string, text: string) => dirname(writeScratch(name, text));
  expect(await userText({ prompts: folderWith('event.video.txt', '\ufeffsaw <{{context.caption}}>\r\n') })).toContain(
    'saw <noodles ann #149#>\n',
  );
  expect(await userText({ prompts: folderWith('question.video_liked.txt', 'Thumbs up?') })).toContain(
    'video_liked: Thumbs up? (',
  );
  await expect(userText({ prompts: folderWith('event.txt', '{{tiem}}') })).rejects.toThrow(
    /event.txt uses \{\{tiem\}\}/,
  );
  await expect(userText({ prompts: folderWith('instruction.txt', 'x') })).rejects.toThrow(/overrides no template/);
});
