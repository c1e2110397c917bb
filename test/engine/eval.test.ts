import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { omni, omniJson, readJson, readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { writeScratch } from '../support/tables.js';
import { hour, record, video, writeTraces } from '../support/traces.js';

const turns = ['where is my parcel', 'One moment.', 'this is junk'].map((content, place) => ({
  role: place === 1 ? 'assistant' : 'user',
  content,
}));
const talk = (time: number) =>
  record('Customer Service', hour(time), { product_name: 'kettle' }, { type: 'dialogue', content: turns });
const data = writeTraces({
  ann: Array.from({ length: 70 }, (_, step) =>
    step % 8 === 7 ? talk(690 + step) : video(hour(690 + step), `clip ${step}`),
  ),
});

test('with no flags it scores the sample, says that it is synthetic, and resumes in the same folder', async () => {
  const cwd = scratch();
  const first = await omni(['eval', '--memory', 'summary', '--users', '3'], { cwd });
  expect(first.code).toBe(0);
  expect(first.stdout).toMatch(/synthetic[\s\S]*--judge[\s\S]*video_binary +\d/);
  const [name, ...others] = readdirSync(join(cwd, 'runs'));
  const folder = join(cwd, 'runs', name!);
  expect(readdirSync(folder).sort()).toEqual([
    'journal.jsonl',
    'predictions.jsonl',
    'prompts.json',
    'report.html',
    'run.json',
    'scores.json',
  ]);
  const records = readLines(join(folder, 'journal.jsonl')).length;
  const scores = await omniJson(['eval', '--memory', 'summary', '--users', '3', '--concurrency', '2'], { cwd });
  expect(scores).toEqual(readJson(join(folder, 'scores.json')));
  expect(scores).toMatchObject({
    overall: null,
    components: { text: null },
    coverage: { answered: scores.coverage.asked },
  });
  expect([others, readLines(join(folder, 'journal.jsonl')).length]).toEqual([[], records]);
  expect(await omni(['eval', '--memory', 'rag', '--users', '3', '--budget', '8k', '--out', folder])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--memory \("summary" there, "rag" here\); --budget \(32000 there, 8000 here\)/),
  });
});

test.each([
  [['--memory', 'magic'], /--memory magic is unknown. Use truncate/],
  [['--model', 'gpt-4o'], /--model gpt-4o is unknown.*openai:NAME/],
  [['--budget', 'lots'], /--budget.*such as 32k/],
  [['--scenario', 'tv'], /--scenario tv is unknown. Use one of: video/],
  [['--model', 'openai:gpt-4o'], /needs a key. Set OPENAI_API_KEY/],
  [['--budget', '100'], /smallest budget that would do is \d+/],
  [['--protocol', 'official', '--history', '2024-01-01..2024-02-01'], /No user of traces qualifies.*--protocol strict/],
  [['--judge-base-url', 'http://127.0.0.1:1/v1'], /--judge-base-url needs --judge MODEL/],
  [['--base-url', 'http://127.0.0.1:1/v1'], /--base-url needs --model/],
  [['--scenario', 'video', 'live'], /too many arguments.*with commas/],
  [['--frobnicate'], /unknown option '--frobnicate'\. Add --help/],
  [['--paper', '--ask', 'joint'], /--paper sets --ask each/],
  [['--memory', 'rag', '--window-step', '8'], /--memory rag has no option/],
])('%j is refused in one line, and leaves nothing behind', async (flags, message) => {
  const cwd = scratch();
  const { code, stderr } = await omni(['eval', data, '--out', 'run', ...flags], { cwd });
  expect([code, stderr.trim().split('\n').at(-1)]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(cwd, 'run'))).toBe(false);
});

test.each(['joint', 'each'] as const)('--ask %s sends exactly what the prompt command shows', async (ask) => {
  const server = await startServer();
  const options = {
    data,
    ask,
    protocol: 'strict' as const,
    targets: 2,
    scenarios: ['video'],
    model: { model: 'openai:shown', baseUrl: server.url },
  };
  await evaluate({ ...options, out: scratch(), report: false });
  const textOf = ({ content }: any) =>
    typeof content === 'string' ? content : content.map((part: any) => part.text).join('');
  const sent = server.requests.map(({ body }: any) => body.messages.map(textOf));
  expect(sent.sort()).toEqual((await showPrompt(options)).requests.map(({ messages }) => messages.map(textOf)).sort());
  expect(sent).toHaveLength(ask === 'joint' ? 1 : 11);
  await server.close();
});

test('a judge can be added to a finished run, and repeats are asked apart', async () => {
  const server = await startServer();
  const options = {
    data,
    repeats: 2,
    out: scratch(),
    report: false,
    model: { model: 'anthropic:talker', baseUrl: server.url },
  };
  expect((await evaluate(options)).scores!.components.text).toBeNull();
  expect(server.requests).toHaveLength(60);
  server.script = () => ({
    json: { reason: '', intent_fidelity: 8, persona_mimicry: 6, knowledge_boundary: 4, semantic_alignment: 2 },
  });
  const { scores } = await evaluate({ ...options, judge: { model: 'openai:judge', baseUrl: server.url } });
  expect(scores!.components.text).toBe(50);
  const { requests, probes } = scores!.usage!.roles.simulator!;
  expect(requests - probes!).toBe(60);
  await server.close();
});

test("--paper asks one question at a time at the paper's temperature, and lists what still differs", async () => {
  const server = await startServer();
  const scores = await omniJson([
    'eval',
    data,
    '--paper',
    '--targets',
    '3',
    '--no-report',
    '--model',
    'openai:paper',
    '--base-url',
    server.url,
  ]);
  expect(server.requests.map(({ body }: any) => body.temperature)).toSatisfy(
    (all: number[]) => all.length > 3 && all.every((each) => each === 0.1),
  );
  expect(scores.paperDifferences.join()).toMatch(/worded/);
  await server.close();
});

test('predict puts new scenes to each user, and says how the simulator scored', async () => {
  const liker = (likes: string) =>
    Array.from({ length: 70 }, (_, step) =>
      video(
        hour(690 + step),
        step % 2 ? 'kittens' : 'tractors',
        ...((step % 2 ? 'kittens' : 'tractors') === likes ? ['like'] : []),
      ),
    );
  const [cwd, fans] = [scratch(), writeTraces({ ann: liker('kittens'), bob: liker('kittens'), cat: liker('kittens') })];
  const scenes = writeScratch(
    'scenes.csv',
    'ID;Scenario;caption;duration\na;video;more kittens;30\nb;Video Browsing;more tractors;30\n',
  );
  const predict = ['predict', fans, '--scenes', scenes, '--calibrate', '--no-report'];
  expect((await omni(predict, { cwd })).stdout).toContain('never evaluated');
  const { behavior } = await omniJson(['eval', fans, '--no-report'], { cwd });
  const forecast = await omniJson(predict, { cwd });
  expect(forecast).toMatchObject({ calibrated: true, evaluation: { behavior, calibrated: false } });
  expect(
    forecast.answers.map(({ user, scene, answers }: any) => [user, scene, answers.video_liked]).slice(0, 2),
  ).toEqual([
    ['ann', 'a', true],
    ['ann', 'b', false],
  ]);
  expect(forecast.scenes.map(({ expected }: any) => Math.round(expected.video_liked.value))).toEqual([1, 0]);
});

test('a run whose requests are all out prints no table of blanks', async () => {
  const offline = ['--model', 'openai:m', '--base-url', 'http://127.0.0.1:1/v1', '--requests-out', 'requests.jsonl'];
  const { code, stdout, stderr } = await omni(['eval', data, ...offline, '--no-report']);
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining('add --results-in FILE')]);
});
