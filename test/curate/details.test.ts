import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDetails } from '../../src/curate/details/find.js';
import { nameSpans, replaceSpans, type Span } from '../../src/curate/details/spans.js';
import { namesIn } from '../../src/curate/models/name-finder.js';
import { cleanTranscript } from '../../src/curate/transcripts.js';
import { ROOT } from '../support/omni.js';

const scrub = (text: string) => replaceSpans(text, findDetails(text));

function labelledCases() {
  const lines = readFileSync(join(ROOT, 'test/fixtures/curate/personal-details.txt'), 'utf8').trim().split('\n');
  return lines.slice(1).map((line) => {
    const details: Omit<Span, 'kind'>[] = [];
    let removed = 0;
    const text = line.replace(/\[\[\w+\|(.*?)\]\](?!\])/g, (whole, value: string, at: number) => {
      details.push({ start: at - removed, end: at - removed + value.length });
      removed += whole.length - value.length;
      return value;
    });
    return { text, details };
  });
}

test('precision and recall on model-labelled cases are those that the docs give', () => {
  const count = () => ({ details: 0, whollyRemoved: 0, replaced: 0, rightly: 0 });
  const counts = { en: count(), zh: count() };
  for (const { text, details } of labelledCases()) {
    const own = counts[/\p{Script=Han}/u.test(text) ? 'zh' : 'en'];
    const found = findDetails(text);
    own.details += details.length;
    own.whollyRemoved += details.filter((a) => found.some((b) => b.start <= a.start && b.end >= a.end)).length;
    own.replaced += found.length;
    own.rightly += found.filter((a) => details.some((b) => a.start < b.end && b.start < a.end)).length;
  }
  expect(counts).toEqual({
    en: { details: 44, whollyRemoved: 41, replaced: 42, rightly: 42 },
    zh: { details: 33, whollyRemoved: 30, replaced: 32, rightly: 32 },
  });
});

test.each([
  ['Call 408-555-0111, or mail a.b@example.org.', 'Call <PHONE>, or mail <EMAIL>.'],
  ['我的电话是１３８００１３８０００，看https://example.cn/a?b=1，谢谢', '我的电话是<PHONE>，看<LINK>，谢谢'],
  ['请寄到江苏省南京市玄武区中山东路5号3栋201，谢谢', '请寄到<ADDRESS>，谢谢'],
  ['Send it to 12 Oak Hill Lane, Suite 3, Dover, DE 19901 today', 'Send it to <ADDRESS> today'],
  ['pay with 4242424242424242, not 4242424242424241', 'pay with <CARD>, not 4242424242424241'],
  ['加微信abc_12345 thanks @night_owl', '加微信<ACCOUNT> thanks <ACCOUNT>'],
  ['with @Big Sister Li(O1234567890)!', 'with <ACCOUNT>!'],
  ['age: 30\nname: Ada Byron\ntown: Hull', 'age: 30\nname: <NAME>\ntown: Hull'],
  ['from 203.0.113.9 on 2025-09-01 13:45:00', 'from <LINK> on 2025-09-01 13:45:00'],
  ['I am at 4323 Autumn Pine now', 'I am at <ADDRESS> now'],
  ['try Flat 4, Gareth Cove, Arthurfort, CW8 8QF.', 'try <ADDRESS>.'],
  ['1600 N MAIN ST APT 4B, or 77 County Road 12', '<ADDRESS>, or <ADDRESS>'],
  ['please ship it to 9 elm close, I live at 14 Kingsmead', 'please ship it to <ADDRESS>, I live at <ADDRESS>'],
  ['我住呼和浩特市新城区和平路12号 010010，电话再说', '我住<ADDRESS>，电话再说'],
  ['送到碧水云天3栋2单元501吧', '送到<ADDRESS>吧'],
])('%s', (text, expected) => expect(scrub(text)).toBe(expected));

test.each([
  'Solar 20 Garden Stake Lights',
  '10 Best Mountain Views',
  'the 2024 Summer Camp was fun',
  'Wall Street: Money Never Sleeps (2010)',
  'we moved it to 5 PM',
  '我知道3号才发货，第三条2号链接',
])('leaves %s', (text) => expect(scrub(text)).toBe(text));

test('long runs of one character do not stall the rules', () => {
  for (const piece of [
    '1',
    '1 ',
    'a.',
    'a@',
    '省',
    '路1',
    '市1栋',
    '1 Ab ',
    'Ab, ',
    'a: ',
    'call ',
    '哈',
    '. ',
    'a b ',
  ]) {
    const text = piece.repeat(20_000);
    expect(cleanTranscript(scrub(text)).length).toBeLessThanOrEqual(text.length * 2);
  }
});

test.each([
  ['Big sale today. Big sale today! Free shipping. Big sale todav.', 'Big sale today. Free shipping.'],
  ['Only 19.99 today. Only 29.99 today.', 'Only 19.99 today. Only 29.99 today.'],
  ['um so I I I think you know you know you know it is very very good', 'so I think you know it is very very good'],
  ['嗯，今天今天今天天气很好。哈哈哈哈哈哈。今天天气很好。', '今天天气很好。哈哈。'],
  ['### | \u200bHello\ufffd   there | ---', 'Hello there |'],
  ['1000000 views', '1000000 views'],
])('cleans %j', (text, expected) => expect(cleanTranscript(text)).toBe(expected));

test('cleaning only ever removes', () => {
  const pieces = fc.array(fc.constantFrom('a', 'go ', 'um ', '. ', '!', '好', '今天', '。', '7', ' ', '😀', '\n'), {
    maxLength: 60,
  });
  fc.assert(
    fc.property(pieces, (parts) => {
      const text = parts.join('');
      let at = 0;
      for (const letter of cleanTranscript(text)) {
        at = text.indexOf(letter, at) + letter.length;
        expect(at).toBeGreaterThanOrEqual(letter.length);
      }
    }),
    { seed: 1 },
  );
});

test("a tagger's pieces become whole names, and a name is replaced only as a whole word", () => {
  const text = 'Ask José McAllister or 王小明, not Annex.';
  const tagged = 'ask:O jose:B-PER mc:I-PER ##all:I-PER ##ister:O or:O 王:B-PER 小:I-PER 明:I-PER ,:O not:O [UNK]:O';
  const tokens = tagged.split(' ').map((token) => ({ word: token.split(':')[0]!, entity: token.split(':')[1]! }));
  const names = namesIn(text, tokens);
  expect(names).toEqual(['José McAllister', '王小明']);
  expect(replaceSpans(text, nameSpans(text, [...names, 'Ann']))).toBe('Ask <NAME> or <NAME>, not Annex.');
});
