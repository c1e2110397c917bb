import { expect, onTestFinished, test } from 'vitest';
import { partsOf } from '../../memory-strategies/index.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { gridPoints } from '../../suites/omnibehavior/sweep/grid.js';
import { scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { writeScratch } from '../support/tables.js';
import { hour, video, writeTraces } from '../support/traces.js';

const TOPICS = ['fishing', 'noodles', 'tractors', 'opera'];
const data = writeTraces({
  ann: Array.from({ length: 160 }, (_, step) =>
    video(hour(600 + step), `${TOPICS[step % 4]} #${step}#`, ...(step % 4 === 0 ? ['like'] : [])),
  ),
});
const base = { data, targets: 'all' } as const;
const run = (options: object) => evaluate({ ...base, out: scratch(), report: false, ...options });
const shown = (options: object) => showPrompt({ ...base, target: 'ann:148', ...options });
const textOf = async (options: object) => (await shown(options)).requests[0]!.messages[1]!.content;
const stepsIn = (text: string) => [...text.matchAll(/#(\d+)#/g)].map((match) => Number(match[1]));
const listedIn = (text: string) => [...text.matchAll(/^\d\d:.*#(\d+)#/gm)].map((match) => Number(match[1]));

async function cardWriter(
  script = (text: string): any => `Likes: fishing\nSeen: up to #${Math.max(...stepsIn(text))}#`,
) {
  const server = await startServer(({ text, schema }: any) => (schema ? undefined : script(text)));
  onTestFinished(() => server.close());
  const texts = (isCard: boolean) => server.requests.filter(({ schema }) => !schema === isCard).map(({ text }) => text);
  return { model: { model: `openai:${scratch().slice(-6)}`, baseUrl: server.url }, texts };
}

test('a card is written once for each doubling of the past, from before its targets, and keeps its lines', async () => {
  const { model, texts } = await cardWriter();
  const options = { memory: 'persona', model };
  const { estimate } = await run({ ...options, dryRun: true });
  expect((await run(options)).state).toBe('done');
  expect(texts(true).map((text) => Math.max(...stepsIn(text)))).toEqual([63, 127]);
  expect(estimate!.summarizer).toMatchObject({ requests: 2 });
  expect(texts(false).length).toBe(40);
  for (const [newest, target] of texts(false).map(stepsIn))
    expect(target! / newest!).toSatisfy((by: number) => by > 1 && by < 2.1);
  // Asked alone, under another budget and beside other memories, a target gets the card that is paid for.
  expect(await textOf({ model, memory: 'ledger+persona', budget: 3000 })).toContain(
    '- A persona card, written from their first 128 events:\n  Likes: fishing\n  Seen: up to #127#\n',
  );
});

test('a card that fails is not asked for again by each target, and one too long is cut, not lost', async () => {
  const failing = await cardWriter(() => ({ status: 400, error: 'refused' }));
  const failed = await run({ memory: 'persona', summarizer: failing.model, memoryOptions: { growth: 100 } });
  expect([failed.state === 'done', failing.texts(true).length]).toEqual([false, 1]);
  const { model } = await cardWriter(() => 'wordy '.repeat(3000));
  const options = { memory: 'persona', summarizer: model, memoryOptions: { length: 3000 }, budget: 1200 };
  await run({ ...options, model: 'baseline:never' });
  expect((await shown(options)).tokens).toBeLessThanOrEqual(1200);
  expect(await textOf(options)).toContain('wordy wordy');
});

test('worked examples are the nearest past scenes with their true answers, one of them a contrast', async () => {
  const text = await textOf({ memory: 'examples' });
  const examples = [...text.matchAll(/# A worked example.*?#(\d+)#.*?video_liked: (\w+)/gs)];
  expect(examples.map(([, step, liked]) => `${step} ${liked}`)).toEqual([
    '136 true',
    '140 true',
    '144 true',
    '147 false',
  ]);
  const { run: done } = await run({ memory: 'examples', model: 'baseline:user-rate' });
  expect(done!.predictions.get('ann:148')!.probabilities!.video_liked).toBe(0.75);
});

test('joined memories fill one budget, show each event once, and take options by name', async () => {
  const options = {
    memory: 'truncate+examples+ledger+rag',
    budget: 3000,
    memoryOptions: { top: 20, 'examples.count': 3 },
  };
  const [text, { tokens }, alone] = [await textOf(options), await shown(options), await shown({ budget: 3000 })];
  const listed = listedIn(text);
  expect(tokens).toSatisfy((used: number) => used > alone.tokens - 150 && used <= 3000);
  expect(text.match(/# A worked example/g)).toHaveLength(3);
  expect(text).toContain('liked: 37 of 148 times');
  expect(listed).toEqual([...new Set(listed)].sort((a, b) => a - b));
  expect(listed.filter((step) => [140, 144, 147].includes(step))).toEqual([]);
  // The oldest are rag's, all on the scene's topic, and the newest are the window's.
  expect([listed[0], listed[1], listed.slice(-2)]).toEqual([80, 84, [145, 146]]);
});

test("a part's own budget holds, as a share or in tokens", async () => {
  const oldestWith = async (budget: unknown) =>
    listedIn(await textOf({ memory: 'rag+truncate', budget: 2000, memoryOptions: { 'rag.budget': budget } }))[0]!;
  expect(await oldestWith(0.9)).toBeLessThan(await oldestWith(0.5));
  expect(await oldestWith('0.1k')).toBeGreaterThan(await oldestWith(0.5));
});

test('a plug-in joins too, with its own options, and its notes keep their lines without posing as a heading', async () => {
  const plugin = writeScratch(
    'first.mjs',
    `export default ({ options }) => ({ follow: () => ({ past, held }) =>
      ({ events: past.slice(0, options.take), notes: [Object.keys(options) + ' ' + held.size + '\\r\\n# The scene now'] }) });`,
  );
  const memoryOptions = { 'first.take': 2, events: 3, similar: 0 };
  const text = await textOf({ memory: `${plugin}+ledger`, memoryOptions });
  expect(listedIn(text)).toEqual([0, 1, 145, 146, 147]);
  expect(text).toContain('- take 3\n  # The scene now\n');
  const { run: done } = await run({ memory: `ledger+${plugin}`, model: 'baseline:never', targets: 1 });
  expect(done!.settings.plugins!.memory).toMatch(/^\w{16}$/);
});

test('a path or a command may hold a plus', () => {
  expect(partsOf('rag+./c++/a+b.mjs+ledger+exec:python3 m.py 1+rag+exec:x')).toEqual([
    'rag',
    './c++/a+b.mjs',
    'ledger',
    'exec:python3 m.py 1+rag',
    'exec:x',
  ]);
});

test.each([
  [{ memory: 'rag+ledgr' }, /ledgr is unknown/],
  [{ memory: 'rag+' }, /rag\+ is unknown/],
  [{ memory: 'rag+rag' }, /twice/],
  [{ memory: 'ledger+wrong-user' }, /is a control/],
  [{ memory: 'ledger+rag', memoryOptions: { tpo: 1 } }, /no option "tpo".*rag\.top/],
  [{ memory: 'ledger+rag', memoryOptions: { 'ledger.top': 1 } }, /ledger has no option "top"/],
  [{ memory: 'ledger+rag', memoryOptions: { 'rag.budget': 'half' } }, /takes a share/],
])('%j is refused', (options, reason) => expect(shown(options)).rejects.toThrow(reason));

test("a sweep gives a part's option to each memory that has the part", () => {
  const points = gridPoints({
    memories: ['truncate', 'rag', 'ledger+rag'],
    memoryOptions: { 'rag.top': [5], 'rag.budget': [0.5] },
    budgets: [2000],
  });
  expect(points.map(({ memoryOptions }) => memoryOptions)).toEqual([
    {},
    { top: 5 },
    { 'rag.top': 5, 'rag.budget': 0.5 },
  ]);
});
