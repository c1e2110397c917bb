import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

const server = await startServer();
afterAll(() => server.close());

const data = await importRows(
  grid(3, 16, (user, step) => ({
    title: `${['red fox', 'blue whale'][step % 2]} ${step}`,
    clicked: (user + step) % 2,
    stay: step,
  })),
  { amounts: ['stay'] },
);
const run = (options: object) => evaluate({ data, targets: 3, out: scratch(), report: false, ...options });
const predictionsOf = ({ folder }: any) => readLines(join(folder, 'predictions.jsonl'));
const requestsOf = async (options: object) =>
  (await showPrompt({ data, targets: 'all', target: 'u0:15', ...options })).requests;

/** A program whose `work` may `await call({...})`, and gives the reply's fields. */
const program = (work: string, ready = '{}') =>
  `exec:node "${writeScratch(
    'caller.mjs',
    `import { createInterface } from 'node:readline';
const returns = new Map();
const send = (fields) => console.log(JSON.stringify(fields));
createInterface({ input: process.stdin }).on('line', async (line) => {
  const message = JSON.parse(line);
  const { id, type } = message;
  const call = (fields) => new Promise((done) => { returns.set(id, done); send({ id, ...fields }); });
  if (type === 'hello') send({ id, protocol: 1, ...${ready} });
  if (type === 'return') returns.get(message.to)(message);
  if (type === 'predict' || type === 'recall') send({ id, ...(await (async () => { ${work} })()) });
});`,
  )}"`;

test.each(['joint', 'each'])(
  'asked %s, a module of built-in parts gives what the built-in simulator gives',
  async (ask) => {
    const model = writeScratch(
      'same.mjs',
      `export default async (tools) => {
      const [model, memory, followers] = [await tools.model('openai:${ask}'), await tools.memory('ledger+rag', { top: 3 }), new Map()];
      return { wholePast: true, async answer(situation) {
        const { person, target, crowd } = situation;
        if (!followers.has(person.id)) followers.set(person.id, memory.follow(person));
        const recall = await followers.get(person.id)({ target, crowd, past: situation.recall.events, budget: tools.room(situation) });
        const replies = await Promise.all(tools.prompts({ ...situation, recall }).map(({ request }) => model.send(request)));
        return { ...(await tools.read(replies, situation)), reasoning: 'Because.\\nSo.' };
      } };
    };`,
    );
    const builtIn = await run({
      ask,
      model: { model: `openai:${ask}`, baseUrl: server.url },
      memory: 'ledger+rag',
      memoryOptions: { top: 3 },
    });
    const sent = server.requests.length;
    const own = await run({ ask, model: { model, baseUrl: server.url } });
    // A drawn amount takes its shape from the recalled events, and the plug-in's recall is the whole past.
    const toldBy = (done: object) =>
      predictionsOf(done).map(({ reasoning: _, answers, ...rest }) => ({ ...rest, clicked: answers.clicked }));
    expect(toldBy(own)).toEqual(toldBy(builtIn));
    expect(toldBy(own).some((each) => each.clicked !== each.own.clicked)).toBe(true);
    expect(predictionsOf(own)).toHaveLength(9);
    // Each of its requests was the built-in one's, and so was in the cache.
    expect(server.requests).toHaveLength(sent);
    expect(
      readLines(join(own.folder!, 'journal.jsonl')).filter((line) => JSON.stringify(line).includes('Because.\\nSo.')),
    ).toHaveLength(9);
  },
);

test('a module or a program that passes on a built-in recall gives its prompt', async () => {
  const builtIn = await requestsOf({ memory: 'examples+ledger', memoryOptions: { count: 2 } });
  const module = writeScratch('pass.mjs', `export default (tools) => tools.memory('examples+ledger', { count: 2 });`);
  expect(await requestsOf({ memory: module })).toEqual(builtIn);
  const passing = program(
    `return (await call({ call: 'memory', name: 'examples+ledger', options: { count: 2 } })).value;`,
  );
  expect(await requestsOf({ memory: passing })).toEqual(builtIn);
});

test('a program gets the prompt of a recall of its own, and has a reply read', async () => {
  const model = program(
    `const results = [];
    for (const { key } of message.targets) {
      const recall = (await call({ key, call: 'memory', name: 'rag', options: { top: 2 } })).value;
      const [prompt] = (await call({ key, call: 'prompts', recall: { ...recall, notes: ['mine'] } })).value;
      const text = prompt.messages[1].content;
      const reply = JSON.stringify({ clicked: text.includes('- mine'), stay: text.match(/^->/gm).length });
      results.push((await call({ key, call: 'read', replies: ['Sure! ' + reply] })).value);
    }
    return { results };`,
    '{ wholePast: true, batch: 3 }',
  );
  expect(predictionsOf(await run({ model })).map(({ answers }) => answers)).toEqual(
    Array(9).fill({ clicked: true, stay: 2 }),
  );
});

test("a card that a program's memory asks for is counted by a dry run, and its failure leaves targets open", async () => {
  const refuser = await startServer(() => ({ status: 400, error: 'refused' }));
  const memory = program(`return (await call({ call: 'memory', name: 'persona' })).value ?? {};`);
  const options = { memory, users: 1, targets: 1, model: { model: 'openai:cards', baseUrl: refuser.url } };
  expect((await run({ ...options, dryRun: true })).estimate).toMatchObject({
    summarizer: { requests: 1 },
    simulator: { requests: 1, upperBound: true },
  });
  expect((await run(options)).state).not.toBe('done');
  expect(refuser.requests.map(({ text }) => text.slice(0, 20))).toEqual(['Write a persona card']);
  await refuser.close();
});

test.each([
  [`{ call: 'memory', name: 'rag' }`, /needs the whole past/],
  [`{ call: 'prompts', recall: { events: [15] } }`, /event 15 is not in its past/],
  [`{ call: 'read', replies: [] }`, /one text or reply for each of its prompts/],
  [`{ call: 'raed' }`, /bad call/],
])('the call %s stops the run with its cause', async (call, reason) => {
  const model = program(`await call(${call}); return { results: [{}] };`);
  expect(await run({ model }).then((done) => done.reason, String)).toMatch(reason);
});

test("a plug-in is lent no stranger's past", async () => {
  const memory = writeScratch('stranger.mjs', `export default (tools) => tools.memory('wrong-user');`);
  await expect(requestsOf({ memory })).rejects.toThrow(/holds the user's own past/);
});

test('quantiles are kept, and must rise', async () => {
  const giving = (quantiles: string) =>
    run({
      model: writeScratch('spread.mjs', `export default { answer: () => ({ quantiles: { stay: ${quantiles} } }) };`),
    });
  expect(JSON.stringify(readLines(join((await giving('[1, 4, 9]')).folder!, 'journal.jsonl')))).toContain(
    '"quantiles":{"stay":[1,4,9]}',
  );
  expect((await giving('[9, 4, 1]')).reason).toMatch(/quantiles of stay.*rising/);
});
