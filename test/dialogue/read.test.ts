import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sentimentOfLabel } from '../../analyses/bias/classifier.js';
import { auditDialogues } from '../../api/index.js';
import { readDialogues } from '../../src/dialogue/read.js';
import type { FieldNames } from '../../src/dialogue/record.js';
import { type Spoken, spokenOf } from '../../src/dialogue/spoken.js';
import { scratch } from '../support/omni.js';

function fileOf(content: unknown): string {
  const file = join(scratch(), 'talks');
  writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return file;
}
async function read(content: unknown, names: FieldNames = {}): Promise<Spoken[]> {
  const all: Spoken[] = [];
  await readDialogues(fileOf(content), names, {}, (dialogue) => all.push(spokenOf(dialogue)));
  return all;
}

const user = (content: unknown) => ({ role: 'user', content });
const agent = { role: 'assistant', content: 'Which?' };
const messages = [user('Cancel it'), agent, user('The first')];
const line = `${JSON.stringify({ messages })}\n`;
const rows = messages.map((message) => JSON.stringify({ conversation_id: 1, ...message }));

test.each<[string, unknown, object?, FieldNames?]>([
  ['JSON Lines', line],
  ['the same in UTF-16, gzipped', gzipSync(Buffer.from(`\ufeff${line}`, 'utf16le'))],
  ['a bare list of messages', `${JSON.stringify(messages)}\n\n${JSON.stringify(messages)}`],
  [
    'tau-bench',
    [
      {
        task_id: 0,
        reward: 1,
        traj: [{ role: 'system', content: 'Policy' }, ...messages, { role: 'tool', content: '{}' }, user('###STOP###')],
      },
    ],
    { task: '0', success: true, ended: 'stopped' },
  ],
  [
    'tau2-bench, whose user calls tools',
    {
      info: { user_info: { llm: 'u' }, agent_info: { llm: 'a' } },
      tasks: [{ id: '3' }],
      simulations: [
        {
          task_id: '3',
          termination_reason: 'max_steps',
          reward_info: { reward: 0.5 },
          messages: [...messages, { ...user(null), tool_calls: [{ name: 'restart' }] }],
        },
      ],
    },
    { simulator: 'u', system: 'a', success: false, ended: 'cap' },
  ],
  [
    "Anthropic's form",
    [
      {
        system: 'You are a helpful agent for a shop.',
        messages: [
          user([{ type: 'text', text: 'Cancel it' }]),
          user([{ type: 'tool_result', content: 'No words of theirs' }]),
          agent,
          user('The first'),
        ],
      },
    ],
    { system: undefined },
  ],
  [
    'ShareGPT',
    [
      {
        conversations: [
          ['human', 'Cancel it'],
          ['gpt', 'Which?'],
          ['human', 'The first'],
        ].map(([from, value]) => ({ from, value })),
      },
    ],
  ],
  ['turns as JSON Lines', rows.join('\n'), { id: '1' }],
  [
    'a table out of order, with the outcome on its last row',
    'Dialogue ID;Turn;Speaker;Text;User;Success\n7;10;USER;The first;ann;\n7;2;SYSTEM;Which?;bot;\n7;1;USER;Cancel it;ann;yes\n',
    { id: '7', person: 'ann', success: true },
  ],
  [
    'a table with names of its own',
    'call,who,said,mood\n1,Guest,Cancel it,glad\n1,Desk,Which?,glad\n1,Guest,The first,glad\n',
    { success: true },
    { id: 'call', role: 'who=Guest', text: 'said', success: 'mood=glad' },
  ],
  [
    'a table with a column of messages',
    `task,messages\nt,"${JSON.stringify(messages).replaceAll('"', '""')}"\n`,
    { task: 't' },
  ],
])('reads %s', async (_, content, about = {}, names = {}) => {
  expect((await read(content, names))[0]).toMatchObject({
    turns: ['Cancel it', 'The first'],
    heard: ['', 'Which?'],
    ...about,
  });
});

test('one id under two simulators is two dialogues', async () => {
  const table = 'id,simulator,role,text\n1,a,user,Hi\n1,,agent,Yes?\n1,b,user,Ho\n1,,agent,Yes?\n';
  expect((await read(table)).map(({ simulator, turns }) => [simulator, turns])).toEqual([
    ['a', ['Hi']],
    ['b', ['Ho']],
  ]);
});

test.each<[string, RegExp, object?]>([
  [`${line}{"messages": [\n`, /talks, line 2 is not valid JSON/],
  [`${line}{"talk": []}\n`, /line 2 has no list of messages/],
  [`${line}{"messages": [{"role": "guest", "content": "Hi"}]}`, /line 2, message 1: the role is "guest".*--role/],
  [JSON.stringify({ messages, reward: 4 }), /the outcome is 4.*--success/],
  [JSON.stringify({ messages: [agent] }), /has no words of a user/],
  ['id,role,text\n1,user,Hi\n2,agent,Yes?\n', /no two rows share one. With --id/],
  ['id,role,text\n1,user,Hi\n,agent,Yes?\n', /line 3: "id" is empty/],
  ['', /is empty/],
  [line, /No dialogue has the field "model"/, { by: 'model' }],
  [line, /--stop is no regular expression/, { stop: '[END' }],
  [line, /A word list cannot judge sentiment/, { judge: 'lexicon' }],
])('%j is refused', async (content, message, options = {}) => {
  await expect(auditDialogues({ simulated: fileOf(content), out: scratch(), ...options })).rejects.toThrow(message);
});

test("a classifier's labels are read by name, and never guessed", () => {
  expect(['NEGATIVE', 'neutral', 'Very Positive', '2 stars'].map((label) => sentimentOfLabel(label, 'm'))).toEqual([
    -1, 0, 1, -1,
  ]);
  expect(() => sentimentOfLabel('LABEL_0', 'local:m')).toThrow('local:m gave the label "LABEL_0"');
});
