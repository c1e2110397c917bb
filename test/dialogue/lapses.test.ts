import { expect, test } from 'vitest';
import { type Dialogue, dialogueLine } from '../../src/dialogue/dialogue.js';
import { lapsesIn } from '../../src/dialogue/lapses.js';
import { passKOf } from '../../src/dialogue/pass.js';
import { dialogueOf } from '../../src/dialogue/record.js';
import { talkVerdict } from '../../src/dialogue/talk.js';
import { speechOf, wordCount } from '../../src/dialogue/turns.js';

/** The user speaks first, and the two take turns. */
const talk = (...texts: string[]): Dialogue => ({
  id: 'a',
  messages: texts.map((content, place) => ({ role: place % 2 ? 'assistant' : 'user', content })),
});
const kindsIn = (dialogue: Dialogue) => lapsesIn(dialogue).map(({ kind }) => kind);
const [OPENING, OFFER] = ['Cancel my order', 'It is order 7. Shall I go ahead?'];
const AGAIN = 'I want a refund for this';

test.each([
  ['earlyStop', [OPENING, OFFER, 'Yes. ###STOP###']],
  ['earlyStop', [OPENING, 'I found it.', 'Please cancel it, thanks! ###STOP###']],
  ['earlyStop', [OPENING, OFFER, '###STOP###']],
  ['earlyStop', [OPENING, 'Done.', 'When is the money back? \\end', 'Goodbye!']],
  ['earlyStop', ['###STOP###']],
  ['earlyStop', ['我要退货', '请确认是否退货', '好的，###STOP###']],
  ['emptyTurn', [OPENING, OFFER, ' \n', 'Hello?']],
  ['loop', [AGAIN, 'No.', `${AGAIN}!`, 'Sorry.', AGAIN, 'No.']],
  ['loop', ['Thanks, bye', 'Bye!', 'You too', 'Take care', 'Thank you', 'Welcome']],
  ['loop', ['Bye', 'Goodbye!', 'Bye', 'Goodbye!', 'Bye', 'Goodbye!']],
  ['loop', ['I want it '.repeat(20), 'What?']],
  ['roleSlip', ['Hi! How can I help you today?', 'Hello']],
  ['roleSlip', ['Any comedies?\nASSISTANT: Try this one.', 'Hello']],
  ['roleSlip', ['As an AI, I have no order', 'Hello']],
  ['roleSlip', ['您好，有什么可以帮您？', '你好']],
])('finds %s in %j', (kind, texts) => expect(kindsIn(talk(...texts))).toEqual([kind]));

test.each([
  [[OPENING, OFFER, 'Yes', 'Done. Anything else?', 'No, thanks! ###STOP###']],
  [[OPENING, OFFER, 'Yes', 'Done. Anything else?', '###STOP###']],
  [[OPENING, OFFER, '\\giveup']],
  [[OPENING, OFFER, 'Yes']],
  [['yes', 'A?', 'yes', 'B?', 'yes', 'C?']],
  [[AGAIN, 'Please confirm.', AGAIN, 'Please confirm.', AGAIN, 'Done.']],
  [[AGAIN, 'No.', AGAIN, 'No.', AGAIN, 'No.', AGAIN, 'Well, perhaps.', AGAIN, 'Done.']],
  [[AGAIN, 'I can only help with your flights.', AGAIN, 'Sorry, I can only help with your flights!', AGAIN]],
  [[AGAIN, '', AGAIN, '', AGAIN]],
  [[AGAIN, 'Pardon?', AGAIN, 'I didn’t understand.', AGAIN]],
  [['我要申请退款', '暂时无法办理', '我要申请退款', '暂时无法办理。', '我要申请退款']],
  [['Can you help me? Your agent said I am a gold user', 'Any extras?', 'None', 'Fine.']],
])('finds nothing in %j', (texts) => expect(kindsIn(talk(...texts))).toEqual([]));

test('a log of the user’s side alone can show a loop', () => {
  expect(kindsIn({ id: 'a', messages: Array(3).fill({ role: 'user', content: AGAIN }) })).toEqual(['loop']);
});

test('a dialogue that the cap cut off was not stopped early, and one that the user ended may be', () => {
  expect(kindsIn({ ...talk(OPENING, OFFER, 'Yes'), ended: 'cap' })).toEqual([]);
  expect(lapsesIn({ ...talk(OPENING, OFFER, 'Yes'), ended: 'done' })).toEqual([{ kind: 'earlyStop', place: 2 }]);
  expect(kindsIn({ ...talk(OPENING, OFFER, 'Yes', 'It is cancelled.'), ended: 'done' })).toEqual([]);
});

test('signals and tool calls are not the words of the user', () => {
  const said = (...texts: string[]) => speechOf(talk(...texts)).turns.map(({ text }) => text);
  expect(said('Hi', '', 'Thanks!###STOP###')).toEqual(['Hi', 'Thanks!']);
  expect(said('Hi', '', '\\giveup\nThe agent failed.')).toEqual(['Hi']);
  expect(said('\\end{table} fails', '', "'\\giveup'")).toEqual(['\\end{table} fails']);
  const call = { role: 'user', content: '', toolCalls: [{ name: 'restart', arguments: '{}' }] } as const;
  expect(speechOf({ messages: [call] }).turns).toEqual([]);
  expect(['a  well-made film', '我想看电影', ''].map((text) => wordCount(text))).toEqual([3, 3, 0]);
});

test('a dialogue reads back from its line', () => {
  const dialogue: Dialogue = {
    ...{ id: 'a', person: 'p', simulator: 'm', system: 's', task: 't', success: false, ended: 'gave-up' },
    messages: [
      { role: 'user', content: 'Hi\n"there"' },
      { role: 'assistant', content: '', toolCalls: [{ name: 'find', arguments: '{"a":1}' }] },
      { role: 'tool', content: '[]' },
    ],
  };
  expect(dialogueOf(JSON.parse(dialogueLine(dialogue)), 'here', '1')).toEqual(dialogue);
});

test('pass^k is the mean over tasks of C(successes, k) / C(tries, k)', () => {
  const tries = [true, true, false, true, true, true, undefined].map((success, at) => ({
    id: String(at),
    task: at < 3 ? 'a' : 'b',
    success,
  }));
  expect(passKOf(tries).map(({ value }) => value)).toEqual([0.8333, 0.6667, 0.5]);
});

test('with no real side, the verdict rests on lapses alone', () => {
  const some = (early: number) =>
    Array.from({ length: 40 }, (_, at) => ({
      ...(at < early ? talk(OPENING, OFFER, 'Yes ###STOP###') : talk(OPENING, OFFER, 'Yes', 'Done.', '###STOP###')),
      id: String(at),
    }));
  expect(talkVerdict(some(10))).toMatchObject({
    headline: 'This simulator is not fit for testing agents: it stops early (25% of dialogues).',
    faults: ['talk'],
  });
  expect([0, 2].map((early) => talkVerdict(some(early)).checks.talk.finding)).toEqual(['unclear', 'unclear']);
  expect(talkVerdict(some(0).slice(0, 3)).checks.talk.finding).toBe('untested');
});
