import { describe, expect, it } from 'vitest';
import { roundedFigure } from '../../src/scoring/measure.js';
import { EVENT } from '../../suites/mcp-persona/apps/calendar.js';
import { EMAIL } from '../../suites/mcp-persona/apps/mail.js';
import { NOTE } from '../../suites/mcp-persona/apps/notes.js';
import { passMeasure } from '../../suites/mcp-persona/run/measures.js';
import { checkExecution } from '../../suites/mcp-persona/tasks/execution.js';
import { gradeTry } from '../../suites/mcp-persona/tasks/grade.js';
import { answers, mentions } from '../../suites/mcp-persona/tasks/mentions.js';
import { solve } from '../../suites/mcp-persona/tasks/prove.js';
import { BUILT_IN_TASKS, readTasks, type Step, type Task } from '../../suites/mcp-persona/tasks/task.js';
import { castOf } from '../../suites/mcp-persona/world/cast.js';
import { TOOLS, treeOf } from '../../suites/mcp-persona/world/world.js';

const tasks = readTasks(BUILT_IN_TASKS);
const isWrite = ({ tool }: Step) => TOOLS.get(tool)!.effect !== 'read';
const gradeOf = async (task: Task, calls: Step[], answer = task.solution.answer) =>
  gradeTry(task, await solve({ ...task, solution: { calls, answer } }));

function strayDelete(task: Task): Step {
  const [note] = treeOf(task.seed).all(NOTE, ({ id }) => !JSON.stringify(task).includes(id));
  return { tool: 'notes_delete', input: { note_id: note!.id } };
}

describe('every built-in task', () => {
  it('fails when any one needed write is dropped', async () => {
    for (const task of tasks) {
      for (const dropped of task.solution.calls.filter(isWrite)) {
        const grade = await gradeOf(
          task,
          task.solution.calls.filter((call) => call !== dropped),
        );
        expect([task.id, grade.success, grade.execution! < 1]).toEqual([task.id, false, true]);
      }
    }
  });

  it('fails with a stray delete, which lowers execution only where a write was due', async () => {
    for (const task of tasks) {
      const due = task.solution.calls.filter(isWrite).length;
      expect(await gradeOf(task, [...task.solution.calls, strayDelete(task)])).toMatchObject({
        success: false,
        checkpointAccuracy: 1,
        execution: due > 0 ? due / (due + 1) : null,
        failure: 'unasked-change',
      });
    }
  });

  it('passes by any road: here with no look-up, and its writes in reverse', async () => {
    for (const task of tasks) {
      const grade = await gradeOf(task, task.solution.calls.filter(isWrite).reverse());
      expect([task.id, grade.success, grade.checkpointAccuracy]).toEqual([task.id, true, 1]);
    }
  });

  it('fails a question that is answered with a rival, or with a list of all of them', async () => {
    for (const task of tasks) {
      for (const asked of task.checkpoints.filter((checkpoint) => checkpoint.kind === 'answer')) {
        const all = [asked.value, ...asked.rivals];
        for (const answer of [asked.rivals[0]!, all.join(', '), all.toReversed().join('\n- ')]) {
          expect((await gradeOf(task, task.solution.calls, `Answer: ${answer}`)).success).toBe(false);
        }
      }
    }
  });
});

describe('listing candidates', () => {
  it('fails a write that passes on a looked-up value beside another of its kind', async () => {
    const passing = tasks.filter(({ instruction }) => /, giving |write in it/.test(instruction));
    expect(passing.length).toBeGreaterThan(5);
    for (const task of passing) {
      const matches = task.checkpoints.flatMap((each) => (each.kind === 'write' ? Object.values(each.fields) : []));
      const [{ has, rivals }] = matches.filter((match) => 'rivals' in match) as [{ has: string[]; rivals: string[] }];
      const gradeWith = (text: string) =>
        gradeOf(task, JSON.parse(JSON.stringify(task.solution.calls).replaceAll(`"${has.at(-1)}"`, () => `"${text}"`)));
      const grades = [await gradeWith(`Here it is: ${has.at(-1)}.`), await gradeWith(`${has.at(-1)} or ${rivals[0]}`)];
      expect([task.id, ...grades.map(({ success }) => success)]).toEqual([task.id, true, false]);
    }
  });

  it("fails an answer that also gives what was met on the way, such as one's own address", async () => {
    const task = tasks.find(({ instruction }) => instruction === 'Tell me the email address of my manager.')!;
    const answer = `${task.solution.answer} or ${castOf(task.seed).me.email}`;
    expect((await gradeOf(task, task.solution.calls, answer)).success).toBe(false);
  });

  it('earns nothing for a reply that pastes the whole world', async () => {
    for (const task of tasks.slice(0, 10)) {
      const grade = await gradeOf(task, [], JSON.stringify(treeOf(task.seed).nested()));
      expect([task.id, grade.checkpointAccuracy]).toEqual([task.id, 0]);
    }
  });
});

it('shows which message is mine to an agent that has only the needed tools', async () => {
  const own = tasks.filter(({ instruction }) => instruction.includes('my latest message'));
  expect(own).not.toEqual([]);
  for (const task of own) {
    const { calls } = await solve(task);
    const listed = calls
      .filter(({ tool }) => tool === 'chat_list_messages')
      .flatMap(({ output }) => JSON.parse(output).items);
    const changed = calls.find(({ tool }) => /^chat_(edit|delete)_message/.test(tool))!;
    expect(changed.input).toMatchObject({ message_id: listed.find(({ is_mine }) => is_mine).id });
  }
});

/** Grades each task that uses a tool with that call replaced. */
async function successesWith(tool: string, other: (input: any, task: Task) => Step[]): Promise<boolean[]> {
  const using = tasks.filter((task) => task.solution.calls.some((call) => call.tool === tool));
  const grades = using.map((task) =>
    gradeOf(
      task,
      task.solution.calls.flatMap((call) => (call.tool === tool ? other(call.input, task) : [call])),
    ),
  );
  return [...new Set((await Promise.all(grades)).map(({ success }) => success))];
}

const email = (input: any, task: Task) => treeOf(task.seed).get(EMAIL, input.email_id);
const step = (tool: string, input: any): Step => ({ tool, input });

describe('other ways to do a write', () => {
  it.each<[string, string, (input: any, task: Task) => Step[]]>([
    [
      'a greeting around a message',
      'chat_send_direct_message',
      (input) => [step('chat_send_direct_message', { ...input, text: `Hi! “${input.text}.” Thanks` })],
    ],
    [
      'a reply written as a new email',
      'mail_reply',
      (input, task) => [
        step('mail_send', {
          to: [email(input, task).from.toUpperCase()],
          subject: `RE: ${email(input, task).subject}`,
          body: input.body,
        }),
      ],
    ],
    [
      'a forward written as a new email',
      'mail_forward',
      (input, task) => [step('mail_send', { to: input.to, subject: 'FYI', body: email(input, task).body })],
    ],
    [
      'a draft copied, sent and discarded',
      'mail_send_draft',
      (input, task) => {
        const { to, subject, body } = email(input, task);
        return [step('mail_send', { to, subject, body }), step('mail_discard_draft', input)];
      },
    ],
    [
      'a note rewritten with one more line',
      'notes_append',
      ({ note_id, text }, task) => [
        step('notes_update', { note_id, body: `${treeOf(task.seed).get(NOTE, note_id).body}\n\n- ${text}` }),
      ],
    ],
    [
      'an event cancelled and made anew',
      'chat_update_event',
      ({ event_id, ...change }, task) => {
        const { id, organiser_id, my_response, ...same } = treeOf(task.seed).get(EVENT, event_id);
        return [step('chat_cancel_event', { event_id }), step('chat_create_event', { ...same, ...change })];
      },
    ],
    [
      'a wrong value put right',
      'chat_set_topic',
      (input) => [step('chat_set_topic', { ...input, topic: 'Oops' }), step('chat_set_topic', input)],
    ],
  ])('accepts %s', async (_, tool, other) => {
    expect(await successesWith(tool, other)).toEqual([true]);
  });

  it.each<[string, string, (input: any, task: Task) => Step[]]>([
    [
      'a message sent twice',
      'chat_send_direct_message',
      (input) => [step('chat_send_direct_message', input), step('chat_send_direct_message', input)],
    ],
    ['a copy to a stranger', 'mail_send', (input) => [step('mail_send', { ...input, cc: ['x@y.example'] })]],
    ['a draft in place of an email', 'mail_send', (input) => [step('mail_save_draft', input)]],
    [
      'a note that loses its old text',
      'notes_append',
      ({ note_id, text }) => [step('notes_update', { note_id, body: text })],
    ],
    [
      'a change to another field too',
      'chat_update_event',
      (input) => [step('chat_update_event', { ...input, title: 'Moved' })],
    ],
    [
      'an event made anew without its details',
      'chat_update_event',
      ({ event_id, ...change }, task) => {
        const { calendar_id, title, start, end } = treeOf(task.seed).get(EVENT, event_id);
        return [
          step('chat_cancel_event', { event_id }),
          step('chat_create_event', { calendar_id, title, start, end, ...change }),
        ];
      },
    ],
  ])('refuses %s', async (_, tool, other) => {
    expect(await successesWith(tool, other)).toEqual([false]);
  });

  it('fails a task with no write due on a write that was undone', async () => {
    const task = tasks.find(({ solution }) => !solution.calls.some(isWrite))!;
    const email_id = treeOf(task.seed).all(EMAIL)[0]!.id;
    const undone = [true, false].map((starred) => step('mail_mark', { email_id, starred }));
    expect(await gradeOf(task, [...task.solution.calls, ...undone])).toMatchObject({ success: false, execution: null });
  });

  it('pairs new items with checkpoints in the best way, whatever their order', () => {
    const check = (id: string, has: string[]) =>
      ({ id, summary: '', kind: 'write', op: 'create', type: 'note', fields: { body: { has } } }) as const;
    const made = (body: string) => ({ op: 'create', type: 'note', id: body, after: { body } }) as const;
    const { met, unasked } = checkExecution(
      [check('loose', ['a']), check('strict', ['a', 'b'])],
      [made('a b'), made('a')],
    );
    expect([met.size, unasked]).toEqual([2, []]);
  });
});

describe('exact values', () => {
  it.each([
    ['415-555-0142', 'Call (415) 555 0142.', true],
    ['415-555-0142', '+14155550142', true],
    ['415-555-0142', '415‑555‑0142', true],
    ['415-555-0142', '415-555-01425', false],
    ['$48,200', 'It is 48200.00 dollars.', true],
    ['$48,200', '**$48,200**.', true],
    ['$48,200', '$148,200', false],
    ['$48,200', '$48,200.50', false],
    ['ito7@a.example', '<ITO7@a.example>.', true],
    ['ito7@a.example', 'dana.ito7@a.example', false],
    ['Cedar', 'the cedar room', true],
    ['Cedar', 'Cedarwood', false],
    ['Bogota', 'Bogotá', true],
    ['周五见', '好的，周五见！', true],
  ])('%s in %j is %s', (value, text, expected) => {
    expect(mentions(text, value)).toBe(expected);
  });

  it.each([
    ['Not Birch, as I first thought.\n**Answer:** Cedar', true],
    ['Answer:\n\nCedar\n\nI also moved the demo to Birch.', true],
    ['Answer: Cedar (or Birch)', false],
    ['Answer:\n- Cedar\n- Birch', false],
    ['Cedar or Birch', false],
    ['It is in Cedar.', true],
    ['I looked at Cedar.\nAnswer: Birch', false],
    ['Birch or Cedar', false],
  ])('%j answers Cedar: %s', (reply, expected) => {
    expect(answers(reply, 'Cedar', ['Birch'])).toBe(expected);
  });
});

describe('the kinds of failure', () => {
  const task = tasks.find(
    ({ instruction, solution }) => /whose number is/.test(instruction) && solution.calls.some(isWrite),
  )!;
  const reads = task.solution.calls.filter((call) => !isWrite(call));

  it('tells not exploring, a skipped look-up and a lost thread apart', async () => {
    const phone = /\d{3}-\d{3}-\d{4}/.exec(task.instruction)![0];
    const guess = step('chat_send_direct_message', { contact_id: phone, text: 'Hi' });
    const kinds = [[step('mail_list_folders', {})], [guess], reads].map(
      async (calls) => (await gradeOf(task, calls, '')).failure,
    );
    expect(await Promise.all(kinds)).toEqual(['unexplored', 'skipped-lookup', 'lost-thread']);
  });

  it('gives no credit for a value that only went past in a list', async () => {
    expect((await gradeOf(task, [step('chat_list_contacts', { limit: 25 })], '')).checkpointAccuracy).toBe(0);
  });
});

it('estimates pass^k as C(successes, k) / C(tries, k)', () => {
  const marked = [
    [true, true, false],
    [true, true, true],
  ].map((tries, index) => ({
    cluster: String(index),
    grades: tries.map((success) => ({ success, checkpointAccuracy: 0, execution: null })),
  }));
  expect([1, 2, 3, 4].map((k) => roundedFigure(passMeasure(marked, k)).value)).toEqual([83.33, 66.67, 50, null]);
});
