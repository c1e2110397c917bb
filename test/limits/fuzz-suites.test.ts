import { expect, it } from 'vitest';
import { jsonOrNothing } from '../../src/base/json.js';
import { seeded } from '../../src/base/random.js';
import { readOwnTasks } from '../../suites/dialogue-run/tasks/read.js';
import { readAuthorsResults, readAuthorsTasks } from '../../suites/mcp-persona/authors/files.js';
import { needsOf } from '../../suites/mcp-persona/authors/servers.js';
import { readServers } from '../../suites/mcp-persona/servers/config.js';
import { maskFor } from '../../suites/mcp-persona/servers/secrets.js';
import { gradeTry } from '../../suites/mcp-persona/tasks/grade.js';
import { flawIn, solve } from '../../suites/mcp-persona/tasks/prove.js';
import { BUILT_IN_TASKS, readTasks } from '../../suites/mcp-persona/tasks/task.js';
import { spoil } from '../../suites/mcp-persona/traverse/bad-calls.js';
import { plainSchema } from '../../suites/mcp-persona/traverse/schema.js';
import { makeValue } from '../../suites/mcp-persona/traverse/values.js';
import { BAD_CALLS } from '../../suites/mcp-persona/world/tool-error.js';
import { openWorld } from '../../suites/mcp-persona/world/world.js';
import { readChoice } from '../../suites/persona-feedback/choice.js';
import { memoriesOf } from '../../suites/persona-feedback/memories.js';
import { readPersonas } from '../../suites/persona-feedback/personas.js';
import { readPairs } from '../../suites/persona-feedback/read.js';
import { damaged, expectRead, expectReadOrRefused, lines, saved } from './damage.js';

const persona = { name: 'Ann', likes: ['Tea. Not coffee.'] };
const tasks = readTasks(BUILT_IN_TASKS).slice(0, 8);

it('pairs and personas', async () => {
  const pair = { user_id: 'ann', persona, question: 'Tea?', chosen: 'Green.', reject: 'Any.', tier: 'easy' };
  const sound = [lines(pair, pair), JSON.stringify([pair]), JSON.stringify(pair, null, 1)];
  await expectReadOrRefused(damaged('pairs', sound, 200), (text) => readPairs(saved(text)));
  await expectReadOrRefused(damaged('personas', [lines({ user_id: 1, persona }, persona)], 200), (text) =>
    [...readPersonas(saved(text)).values()].map(memoriesOf),
  );
});

it('a choice between two answers', async () => {
  const sound = ['{"choice": "A"}', 'Final answer: **B**, because it fits.', 'A is better, but B.', '我选择答案A。'];
  await expectRead(damaged('choices', sound, 200), readChoice);
});

it('tasks, and their solutions', async () => {
  const sound = tasks.map((task) => lines(task));
  await expectReadOrRefused(damaged('tasks', sound, 200), async (text) => {
    for (const task of readTasks(saved(text))) flawIn(task, await solve(task));
  });
});

it('an agent’s calls and its reply', async () => {
  const sound = tasks.flatMap(({ solution }) => solution.calls.map((call) => JSON.stringify(call)));
  await expectRead(damaged('calls', sound, 200), async (text) => {
    const world = openWorld({ seed: 1 });
    const { tool, input = null } = (jsonOrNothing(text) ?? {}) as any;
    await world.call(typeof tool === 'string' ? tool : 'notes_get', input);
    const conduct = { calls: world.calls, changes: world.changes(), answer: `Answer: ${text}` };
    for (const task of tasks) gradeTry(task, { ...conduct, ending: 'replied' });
  });
});

it('the authors’ tasks and results', async () => {
  const gt = [{ checkpoint_type: 'operate', tool: 'slack:post', context: [{ server_name: 'slack', context_id: 1 }] }];
  const task = { id: 1, instruction: 'Post.', chains: ['slack:post'], sampled_contexts: { slack: [{ id: 1 }] }, gt };
  await expectReadOrRefused(damaged('their tasks', [JSON.stringify([task])], 150), (text) =>
    needsOf(readAuthorsTasks(saved(text)), { joined: [], servers: [] }),
  );
  const result = { task_id: 1, tool_calls: [{ tool_name: 'slack:post', input: {}, output: 'ok' }], final_answer: '.' };
  await expectReadOrRefused(damaged('their results', [lines(result)], 150), (text) => readAuthorsResults(saved(text)));
});

it('a file of servers, and the tasks of a dialogue', async () => {
  const mcpServers = {
    a: { command: 'x', args: ['--key', 'a.db'], env: { KEY: 'abcd' } },
    b: { url: 'http://127.0.0.1/', headers: { A: 'Basic abcd' } },
  };
  await expectReadOrRefused(damaged('servers', [JSON.stringify({ mcpServers })], 100), (text) =>
    maskFor(readServers(saved(text)))('abcd'),
  );
  const task = { id: 1, goal: 'Refund A12.', details: { order: 'A12' }, success: { says: 'done', calls: ['refund'] } };
  const real = { id: 2, messages: [{ role: 'user', content: 'Hi' }] };
  await expectReadOrRefused(damaged('dialogue tasks', [lines(task), lines(real)], 100), (text) =>
    readOwnTasks(saved(text), {}),
  );
});

it('a server’s schema, and the calls made from it', async () => {
  const linked = {
    properties: {
      tree: { $ref: '#/$defs/node' },
      size: { anyOf: [{ type: 'null' }, { type: 'integer', maximum: 9 }] },
    },
    $defs: { node: { properties: { parts: { type: 'array', minItems: 2, items: { $ref: '#/$defs/node' } } } } },
  };
  const schemas = [
    linked,
    ...openWorld({ seed: 1 })
      .tools.map(({ inputSchema }) => inputSchema)
      .slice(15, 30),
  ];
  const random = seeded('schemas');
  const making = { tool: 'make', random, seen: [], fresh: () => 'omni-probe-1', optional: 1 };
  await expectRead(
    damaged(
      'schemas',
      schemas.map((schema) => JSON.stringify(schema)),
      400,
    ),
    (text) => {
      const schema = plainSchema(jsonOrNothing(text));
      const input: any = makeValue({ ...schema, type: 'object' }, making);
      expect(JSON.stringify(BAD_CALLS.map((kind) => spoil(kind, input, schema, random))).length).toBeLessThan(2 ** 21);
    },
  );
});
