import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { afterAll, describe, expect, it } from 'vitest';
import { evaluateAgent } from '../../api/agent/index.js';
import { compare, score, showExchanges } from '../../api/runs.js';
import { serverFor } from '../../suites/mcp-persona/mcp/server.js';
import { readServers } from '../../suites/mcp-persona/servers/config.js';
import { freshLaunch } from '../../suites/mcp-persona/servers/fresh.js';
import { omniJson, ROOT, readLines, scratch } from '../support/omni.js';
import { type Seen, startServer } from '../support/server.js';

const node = (path: string) => ({ command: process.execPath, args: [join(ROOT, path)] });
const MEMORY = node('node_modules/@modelcontextprotocol/server-memory/dist/index.js');
const LEAKY = node('test/agent/programs/leaky-server.mjs');

type Step = [tool: string, input?: object];

/** Its instruction holds the calls that the scripted agent makes, and the judge looks for its value in their results. */
const task = (id: number, steps: Step[], value = 'anything') => ({
  id,
  instruction: `Do <${JSON.stringify(steps)}>`,
  context: { necessary_context: { city: 'Oslo' }, unnecessary_context: ['It rained.'] },
  chains: steps.map(([tool]) => tool),
  sampled_contexts: { leaky: [{ id: 1, data: `for task ${id}` }] },
  gt: [{ checkpoint_type: 'personalized_search', GT_value: value }],
});

function script({ body, text }: Seen) {
  const wanted = /<value>\n(.*)/.exec(text)?.[1];
  if (wanted)
    return { json: { reason: 'Looked.', score: Number(/<calls>.*<\/calls>/s.exec(text)![0].includes(wanted)) } };
  const steps: Step[] = JSON.parse(/Do <(.*)>/.exec(text)![1]!);
  const [tool, input = {}] = steps[body.messages.filter(({ role }: any) => role === 'assistant').length] ?? [];
  return tool ? { toolCalls: [{ name: tool.replace(':', '__'), arguments: input }] } : 'Done.';
}

const server = await startServer(script);
afterAll(() => server.close());
const model = { model: 'openai:m', baseUrl: server.url };

function setUp(tasks: object[], entries: (folder: string) => object) {
  const folder = scratch();
  const options = { tasks: join(folder, 'tasks.json'), servers: join(folder, 'mcp.json'), out: join(folder, 'run') };
  writeFileSync(options.tasks, JSON.stringify(tasks));
  writeFileSync(options.servers, JSON.stringify({ mcpServers: entries(folder) }));
  server.requests.length = 0;
  return { folder, options: { ...options, model, cache: false, report: false, retries: 0 } };
}

const outputsIn = (run: string): string[][] =>
  readLines(join(run, 'tries.jsonl')).map(({ tool_calls }) => tool_calls.map(({ output }: any) => output));
const namesIn = (graph: string): string[] => JSON.parse(graph).entities.map(({ name }: any) => name);
const remember = (name: string): Step[] => [
  ['memory:create_entities', { entities: [{ name, entityType: 'person', observations: [] }] }],
  ['memory:read_graph'],
];

describe('the real memory server', () => {
  it('starts each task from the seed, which is never changed, and a judge can come later', async () => {
    const seed = `${JSON.stringify({ type: 'entity', name: 'Seed', entityType: 'person', observations: [] })}\n`;
    const tasks = [task(1, remember('Anna'), 'Seed'), task(2, remember('Boris'), 'Anna'), task(3, [['maps:route']])];
    const { folder, options } = setUp(tasks, (at) => ({
      memory: { ...MEMORY, env: { MEMORY_FILE_PATH: join(at, 'seed.jsonl') } },
    }));
    writeFileSync(join(folder, 'seed.jsonl'), seed);
    const flags = [
      '--servers',
      'mcp.json',
      '--model',
      model.model,
      '--base-url',
      server.url,
      '--out',
      'run',
      '--no-report',
    ];
    expect(
      await omniJson(['agent', 'eval', 'tasks.json', ...flags, '--concurrency', '1'], { cwd: folder }),
    ).toMatchObject({
      tasks: 2,
      success: null,
      unrunnable: [{ task: '3', servers: ['maps'] }],
    });
    expect(outputsIn(options.out).map(([, graph]) => namesIn(graph!))).toEqual([
      ['Seed', 'Anna'],
      ['Seed', 'Boris'],
    ]);
    expect(readFileSync(join(folder, 'seed.jsonl'), 'utf8')).toBe(seed);
    expect([server.requests[0]!.text.includes('city: Oslo'), server.requests[0]!.text.includes('rained')]).toEqual([
      true,
      false,
    ]);

    server.requests.length = 0;
    const { scores } = await evaluateAgent({ ...options, judge: model });
    expect([scores?.success, scores?.coverage, server.requests.length]).toEqual([50, { asked: 2, answered: 2 }, 2]);
    expect(await score(options.out)).toEqual(scores);
    const idle = await evaluateAgent({ ...options, model: 'baseline:idle', judge: model, out: scratch() });
    expect((await compare([idle.folder, options.out])).standings.map(({ value }) => value)).toEqual([50, 0]);
  });

  it('keeps nothing between tries where its entry names no file, and a dry run calls no tool', async () => {
    const { options } = setUp([task(1, remember('Anna').toReversed())], () => ({ memory: MEMORY }));
    const { estimate } = await evaluateAgent({ ...options, judge: model, dryRun: true });
    expect([estimate?.agent?.requests, estimate?.judge?.requests, server.requests.length]).toEqual([3, 1, 0]);
    await evaluateAgent({ ...options, repeats: 2, concurrency: 1 });
    expect(outputsIn(options.out).map(([graph]) => namesIn(graph!))).toEqual([[], []]);
  });
});

it('runs a task on a simulated app in place of its server, fresh for each try', async () => {
  const {
    folder,
    options: { servers: _, ...options },
  } = setUp([task(1, [['tally:add'], ['tally:add']])], () => ({}));
  const code = 'const initialState = { count: 0 }; const call = (state) => ++state.count;';
  const apps = [join(folder, 'tally.json')];
  writeFileSync(
    apps[0]!,
    JSON.stringify({ version: 1, name: 'tally', tools: [{ name: 'add', inputSchema: { type: 'object' } }], code }),
  );
  await evaluateAgent({ ...options, apps, repeats: 2 });
  expect(outputsIn(options.out)).toEqual([
    ['1', '2'],
    ['1', '2'],
  ]);
});

it('stops at a server that keeps state elsewhere, unless it is shared or its folder is copied', async () => {
  const tasks = [1, 2].map((id) =>
    task(id, [['leaky:add', { text: `note ${id};` }], ['leaky:list'], ['leaky:context']]),
  );
  const { folder, options } = setUp(tasks, (cwd) => ({ leaky: { ...LEAKY, cwd } }));
  expect(await evaluateAgent(options)).toMatchObject({
    state: 'stopped',
    reason: expect.stringContaining('keeps what one task wrote'),
  });
  expect(outputsIn(options.out)).toHaveLength(1);
  await expect(evaluateAgent(options)).rejects.toThrow('keeps what one task wrote');
  writeFileSync(options.servers, JSON.stringify({ mcpServers: { leaky: { ...LEAKY, cwd: folder, shared: true } } }));
  await evaluateAgent(options);
  expect(outputsIn(options.out)[1]![1]).toBe('note 1;note 2;');

  const copied = setUp(tasks, (at) => ({ leaky: { ...LEAKY, cwd: join(at, 'vault'), copy: ['.'] } }));
  mkdirSync(join(copied.folder, 'vault'));
  await evaluateAgent(copied.options);
  expect(outputsIn(copied.options.out)).toEqual(
    [1, 2].map((id) => ['added', `note ${id};`, `[{"id":"1","data":"for task ${id}"}]`]),
  );
  expect(readdirSync(join(copied.folder, 'vault'))).toEqual([]);
});

it("keeps the secrets in env and headers from the model and the run's files, and a new key resumes", async () => {
  const heard = new Set<string | undefined>();
  const http = createServer(async (request, response) => {
    const { authorization } = request.headers;
    heard.add(authorization);
    const tools = [{ name: 'whoami', inputSchema: { type: 'object' as const }, annotations: { readOnlyHint: true } }];
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await serverFor({
      tools,
      call: async () => ({ output: `You are ${authorization?.slice(7)}`, isError: false }),
    }).connect(transport);
    if (request.method === 'POST') await transport.handleRequest(request, response);
    else response.writeHead(405).end();
  });
  await new Promise<void>((done) => http.listen(0, '127.0.0.1', done));
  const entries = (key: string) => ({
    leaky: {
      ...LEAKY,
      env: {
        API_KEY: key,
        ODD_NAME: 'hush"hush-two',
        MORE_HEADERS: '{"Authorization": "Bearer hush-three"}',
        NODE_ENV: 'production',
      },
    },
    far: {
      url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
      headers: { Authorization: 'Bearer hush-four' },
    },
  });
  const { options } = setUp([task(1, [['leaky:env'], ['far:whoami']]), task(2, [['leaky:die']])], () =>
    entries('hush-one-0123456789abcdef'),
  );
  const { state, reason, scores } = await evaluateAgent({ ...options, judge: model, report: true });
  // A server's death is not the agent's failure.
  expect([state, scores?.unanswered, heard]).toEqual(['failed', ['2'], new Set(['Bearer hush-four'])]);
  expect(outputsIn(options.out)).toEqual([
    ['["[API_KEY]","[ODD_NAME]","[MORE_HEADERS]","production"]', 'You are [Authorization]'],
  ]);
  const files = readdirSync(options.out, { recursive: true, encoding: 'utf8' }).map((name) => join(options.out, name));
  const kept = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'utf8'));
  const exchanges = [await showExchanges(options.out, '1'), await showExchanges(options.out, '2')];
  expect(JSON.stringify([reason, kept, exchanges, server.requests.map(({ body }) => body)])).not.toContain('hush');

  writeFileSync(options.servers, JSON.stringify({ mcpServers: entries('another-key') }));
  expect((await evaluateAgent(options)).scores?.coverage.answered).toBe(1);
  http.closeAllConnections();
  http.close();
});

it('copies data files, and leaves keys, settings and the paths inside a container alone', () => {
  const { folder, options } = setUp([], (cwd) => ({
    one: {
      command: 'x',
      cwd,
      args: ['--db=a.db', '--config', 'b.json', '-v', 'a.db:/data/a.db', `seeds/\${OMNI_TASK_ID}.jsonl`],
      env: { TOKEN_FILE: 'c.json', INSIDE: '/no/such/d.json', PORT: 80, MODE: `\${OMNI_NOT_SET:-quick}` },
    },
    off: { disabled: true },
  }));
  mkdirSync(join(folder, 'seeds'));
  writeFileSync(join(folder, 'seeds/7.jsonl'), 'seven');
  const [entry, ...others] = readServers(options.servers);
  const own = scratch();
  expect([others, freshLaunch(entry!, own, '7', []).launch]).toMatchObject([
    [],
    {
      args: [`--db=${own}/0/a.db`, '--config', 'b.json', '-v', 'a.db:/data/a.db', `${own}/1/7.jsonl`],
      env: { TOKEN_FILE: 'c.json', INSIDE: '/no/such/d.json', PORT: '80', MODE: 'quick' },
    },
  ]);
  expect(readFileSync(`${own}/1/7.jsonl`, 'utf8')).toBe('seven');
});

it.each([
  ['{"mcpServers": {"a": {"env": {"KEY": hush}}}}', /^[^"]* is not valid JSON\. Check/],
  ['{"memory": {}}', /lists no servers/],
  ['{"mcpServers": {"memory": {"args": []}}}', /at memory: give it either a "command" or a "url"/],
  [`{"mcpServers": {"memory": {"command": "\${OMNI_NOT_SET}"}}}`, /OMNI_NOT_SET, which is not set/],
  ['{"mcpServers": {"other": {"command": "x"},}}', /servers that are not given: memory/],
  ['{"mcpServers": {"memory": {"command": "./no-such-server"}}}', /The server memory cannot be run/],
])('refuses the servers %s before anything is spent', async (text, message) => {
  const { options } = setUp([task(1, remember('Anna'))], () => ({}));
  writeFileSync(options.servers, text);
  await expect(evaluateAgent(options)).rejects.toThrow(message);
  expect([existsSync(options.out), server.requests]).toEqual([false, []]);
});
