import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formOf } from '../../src/simulators/language/form.js';
import { readReply } from '../../src/simulators/language/read-reply.js';
import { builtInTaxonomy, questionsIn } from '../../src/trace/taxonomy.js';

const [seconds, completed, liked] = questionsIn(builtInTaxonomy('omnibehavior')) as any[];
const read = (text: string, questions: any[], form = {}, more = {}) =>
  readReply({ text, usage: {}, ...more }, questions, true, { chances: true, ...form });

test.each([
  ['{"answer": true, "chance": 0.35}', true, 0.35],
  ['{"answer": "No", "Probability": 35}', false, 0.35],
  ['{"answer": False, "chance": 35%,}', false, 0.35],
  ['{"answer": false, "chance": .5}', false, 0.5],
  ['{"answer": false, "confidence": 0.9}', false, 0.1],
  ['[true, "7 in 20"]', true, 0.35],
  ['{"chance": "<1%"}', undefined, 0.005],
  ['"３５％"', undefined, 0.35],
  ['0.35', undefined, 0.35],
  ['true', true, undefined],
  ...['140', '-0.2', '"likely"', '"30-40%"', 'null'].map((bad) => [
    `{"answer": true, "chance": ${bad}}`,
    true,
    undefined,
  ]),
  ['null', undefined, undefined],
])('the yes or no %s is %s, with the chance %s', (value, answer, chance) => {
  const { answers, probabilities } = read(`{"video_completed": false, "video_liked": ${value}}`, [completed, liked]);
  expect([answers.video_liked, probabilities!.video_liked]).toEqual([answer, chance]);
});

test('a 1 is 1% only among percentages', () => {
  const chanceBeside = (other: number) =>
    read(JSON.stringify({ video_completed: { chance: other }, video_liked: { chance: 1 } }), [completed, liked])
      .probabilities!.video_liked;
  expect([chanceBeside(40), chanceBeside(0.4)]).toEqual([0.01, 1]);
});

test.each([
  ['{"p10": 2, "p50": 8, "p90": 30}', 8, [2, 8, 30]],
  ['{"p10": 30, "p50": 2, "p90": 8}', 8, [2, 8, 30]],
  ['[-4, "8 s", "1 min 30 s"]', 8, [0, 8, 90]],
  ['{"Low": 2, "median": 8, "high": 30}', 8, [2, 8, 30]],
  ['{"p50": 8, "p90": 30}', 8, undefined],
  ['{"p10": 2, "p90": 30}', 16, undefined],
  ['8', 8, undefined],
  ['{"p90": 30}', undefined, undefined],
])('the amount %s is %s, with the quantiles %s', (value, answer, quantiles) => {
  const reply = read(`{"answers": {"video_watch_seconds": ${value}, "video_liked": true}}`, [seconds, liked]);
  expect([reply.answers.video_watch_seconds, reply.quantiles?.video_watch_seconds]).toEqual([answer, quantiles]);
});

test('a lone question may come without its key, and a plain reply holds no chance', () => {
  expect(read('{"answer": true, "chance": 0.3}', [liked]).probabilities).toEqual({ video_liked: 0.3 });
  expect(read('About 30%.', [liked]).probabilities).toEqual({ video_liked: 0.3 });
  expect(readReply({ text: '0.3', usage: {} }, [liked], false)).toEqual({ answers: {}, probabilities: {} });
});

test('log probabilities serve only where no chance is stated', () => {
  const no = { token: 'false', logprob: Math.log(0.8) };
  const chanceAfter = (ending: string) => {
    const parts = ['{"video_liked": {"answer": ', 'false', ending];
    const top = [no, { token: 'true', logprob: Math.log(0.2) }];
    const logprobs = parts.map((token) => (token === 'false' ? { ...no, top } : { token, logprob: 0, top: [] }));
    return read(parts.join(''), [liked], {}, { logprobs }).probabilities!.video_liked;
  };
  expect(chanceAfter('}}')).toBeCloseTo(0.2);
  expect(chanceAfter(', "chance": 0.4}}')).toBe(0.4);
});

test('with no schema, the prose is the reasoning, and lines may give the answers', () => {
  const reply = read('They like cats.\n- **video_liked**: 30%\nvideo_watch_seconds: [2, 8, 30]', [seconds, liked], {
    isFree: true,
  });
  expect(reply).toMatchObject({ probabilities: { video_liked: 0.3 }, quantiles: { video_watch_seconds: [2, 8, 30] } });
  expect(read('They like cats.\n```json\n{"video_liked": 0.3}\n```', [liked], { isFree: true }).reasoning).toBe(
    'They like cats.',
  );
});

test('whatever a reply holds, its chances lie from 0 to 1 and its quantiles rise', () => {
  const part = fc.oneof(fc.double(), fc.string(), fc.jsonValue({ maxDepth: 1 }));
  const value = fc.oneof(
    part,
    fc.dictionary(fc.constantFrom('answer', 'chance', 'confidence', 'p10', 'p50', 'p90'), part),
  );
  fc.assert(
    fc.property(value, (each) => {
      const reply = read(JSON.stringify({ video_liked: each, video_watch_seconds: each }), [seconds, liked]);
      const [chance = 0, [low, median, high] = [0, 0, 0]] = [
        reply.probabilities!.video_liked,
        reply.quantiles?.video_watch_seconds,
      ];
      return chance >= 0 && chance <= 1 && low >= 0 && low <= median && median <= high && Number.isFinite(high);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a template follows the flags only as far as it has words for them', () => {
  expect(formOf('a.txt', 'True or false?', {}).chances).toBe(false);
  expect(formOf('a.txt', '{{#chances}}How likely?{{/chances}}', {}).chances).toBe(true);
  expect(formOf('a.txt', '{{! Reply: chances }}', { reply: 'plain' }).chances).toBe(true);
  expect(() => formOf('a.txt', 'True or false?', { reasonFirst: true })).toThrow('--reason-first needs words in a.txt');
  expect(() => formOf('a.txt', '{{! Tokens: many }}', {})).toThrow('a.txt declares "Tokens: many". Use a whole number');
});
