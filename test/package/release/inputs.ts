import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../../src/base/hash.js';
import { writeSample } from '../../../src/trace/sample/index.js';
import type { Script } from '../../support/server.js';
import { START } from '../../support/tables.js';
import { hour, video, writeTraces } from '../../support/traces.js';

const TOPICS = ['green tea', 'road bikes', 'jazz piano'];
const REMARKS = ['I love it', 'This is broken and awful', 'Please send another'];

const log = Array.from({ length: 6 * 12 }, (_, place) => {
  const [user, step] = [Math.floor(place / 12), place % 12];
  const topic = (user + step * step) % 3;
  const clicked = Number((place * 7) % 5 < 2);
  const outcomes = [clicked, Number(clicked && step % 2), (place * 11) % 40, REMARKS[(user + step) % 3]];
  return [`u${user}`, START + 40_000 * step + user, `i${topic}`, TOPICS[topic], ...outcomes].join(',');
});

const table = (head: string, rows: number, rowAt: (at: number) => unknown[]) =>
  [head, ...Array.from({ length: rows }, (_, at) => rowAt(at).join(','))].join('\n');

/** Both roles, in both forms. Each stops the run if something that the protocol gives is missing. */
const NEEDS = `const needs = (value, paths) => {
  for (const path of paths.split(' '))
    if (path.split('.').reduce((inner, key) => inner?.[key], value) === undefined) throw new Error('No ' + path);
};
const EVENT = 'index scenario time item context actions outcomes';
const TARGET = 'id user scene.scenario scene.time scene.context scene.item questions.0.key questions.0.kind questions.0.text';
const result = { answers: { seconds: 9 }, probabilities: { clicked: 0.75 }, usage: { input: 3, output: 1, cost: 0.25 } };
`;
const PROGRAM = `import { createInterface } from 'node:readline';
${NEEDS}let newest = {};
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, type, key, events, targets } = message;
  const reply = (fields) => console.log(JSON.stringify({ id, ...fields }));
  if (type === 'hello') needs(message, 'protocol role options taxonomy.scenarios language seed dryRun');
  if (type === 'hello') reply({ protocol: 1, batch: 2, text: true });
  if (type === 'user') needs(message, 'key user.id user.profile');
  if (type === 'events') needs(events[0], EVENT + ' text tokens');
  if (type === 'events') newest[key] = events.at(-1).index;
  if (type === 'recall') needs(message, 'budget crowd.rates.clicked.count target.scene.text');
  if (type === 'recall') reply({ events: [newest[key]], notes: ['A note.'] });
  for (const each of targets ?? []) {
    needs(each, 'key repeat recall.events.0 recall.figures recall.notes.0 crowd.rates.clicked.sum crowd.item');
    needs(each.target, TARGET);
  }
  if (type === 'predict') reply({ results: targets.map(() => result) });
}
`;
const MODULE = `${NEEDS}export const memory = (tools) => ({
  follow: (person) => (cue) => {
    needs({ person, tools }, 'person.id person.profile tools.options tools.taxonomy tools.language tools.seed tools.dryRun');
    needs(tools, 'render size tokenizer.count model embedder note');
    needs(cue, 'budget crowd.rates crowd.item crowd.stranger target');
    needs(cue.past[0], EVENT);
    return { events: cue.past.slice(-1), notes: ['A note.'] };
  },
});
export const simulator = {
  answer(situation) {
    needs(situation, 'person.id recall.events.0.index recall.notes.0 crowd.rates repeat');
    needs(situation.target, TARGET);
    return result;
  },
};
`;
const MCP_SERVER = `import { createInterface } from 'node:readline';
const inputSchema = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'shelf', version: '1' } },
    'tools/list': { tools: [{ name: 'look', inputSchema, annotations: { readOnlyHint: true } }] },
    'tools/call': { content: [{ type: 'text', text: 'Nothing there.' }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
`;

const THEIR_TASK = {
  id: 1,
  query_type: 'single',
  instruction: 'Find the channel.',
  chains: ['slack:search'],
  gt: [{ checkpoint_type: 'personalized_search', GT_value: 'general' }],
};
const THEIR_RESULT = { task_id: 1, tool_calls: [], final_answer: 'It is general.' };

export function writeInputs(folder: string): void {
  const inputs = join(folder, 'in');
  mkdirSync(inputs, { recursive: true });
  writeSample(join(inputs, 'traces'), { users: 2, events: 16 });
  const watched = (step: number) => video(hour(20 * step), TOPICS[step % 3], ...(step % 3 ? [] : ['like']));
  writeTraces({ ann: Array.from({ length: 70 }, (_, step) => watched(step)) }, join(inputs, 'videos.json'));
  const files = {
    'log.csv': ['user,time,item,title,clicked,bought,seconds,remark', ...log].join('\n'),
    'scenes.csv': 'id,item,title\nnew,i9,herbal tea\nold,i1,road bikes',
    'pilot.csv': 'user,scene,clicked\nu0,new,1\nu1,new,0\nu2,new,0\nu3,new,1',
    'labels.csv': `text,label\n${Array.from({ length: 12 }, (_, at) => `${REMARKS[at % 3]} ${at},${[1, -1, 0][at % 3]}`).join('\n')}`,
    'seeds.jsonl': TOPICS.map((topic, at) =>
      JSON.stringify({ user_id: `p${at}`, persona: { likes: topic, age: 30 + at } }),
    ).join('\n'),
    'twins.csv': table('user,offer,real,twin', 24, (at) => [`u${at >> 1}`, at % 2, (at * 7) % 5, (at * 3) % 5]),
    'pages.csv': table('user,time,page,story,clicked', 54, (at) => {
      const page = Math.floor(at / 3);
      return [`u${page % 3}`, START + 9000 * page, page, `s${(at + page) % 5}`, Number(at % 3 === page % 2)];
    }),
    'arms.json': JSON.stringify(TOPICS.slice(0, 2).map((title) => ({ name: title, scene: { title } }))),
    'effects.csv': table('study,effect,se,guess', 24, (at) => [
      at >> 1,
      (at % 7) / 50,
      0.02,
      ((at % 7) + (at % 3)) / 25,
    ]),
    'their-tasks.json': JSON.stringify([THEIR_TASK]),
    'their-results.json': JSON.stringify([THEIR_RESULT]),
    'program.mjs': PROGRAM,
    'module.mjs': MODULE,
    'server.mjs': MCP_SERVER,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(inputs, name), `${text.trim()}\n`);
}

/** By the model's name, what the test server's default reply will not do for. */
export const script: Script = ({ body, text, schema }) => {
  const word = hashOf(text).slice(0, 6);
  if (body.model === 'coder') return '```js\nconst initialState = {};\nconst call = () => "Nothing there.";\n```';
  if (body.model === 'marker') return { json: { reason: 'It is there.', score: 1 } };
  if (body.model === 'writer') return schema ? { json: { questions: [`Why ${word}?`] } } : `- Try ${word}.`;
  if (!body.model.startsWith('voter')) return undefined;
  const [a = '', b = ''] = [...text.matchAll(/Try (\w+)/g)].map(([, each]) => each);
  return a > b ? 'A' : 'B';
};
