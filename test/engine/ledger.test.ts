import { expect, test } from 'vitest';
import { seeded } from '../../src/base/random.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { hour, record, video, writeTraces } from '../support/traces.js';

const stream = (time: number, title: string, seconds: number, ...actions: string[]) =>
  record(
    'Live Streaming',
    hour(time),
    { live_title: title, live_cover_content: 'Stream type: Chat Host traits: Middle-aged man' },
    { type: 'watch', play_duration: seconds },
    ...actions,
  );

/** She comments on all but the first of Bo's streams, never on the quiz, and on half of the others. */
function ann(step: number) {
  if (step % 10 === 0) return video(hour(step), 'a clip');
  if (step % 10 === 1) return stream(step, 'Bo sings', 900 + step, ...(step > 1 ? ['comment'] : []));
  if (step % 10 === 2) return stream(step, 'Quiz night', 2);
  return stream(step, `room ${step}`, 30, ...(seeded('ledger', step)() < 0.5 ? ['comment'] : []));
}
const data = writeTraces({ ann: Array.from({ length: 202 }, (_, step) => ann(step)) });
const linesOf = async (options: object = {}) => {
  const { requests } = await showPrompt({
    data,
    targets: 'all',
    historyShare: 0.5,
    target: 'ann:201',
    memory: 'ledger',
    ...options,
  });
  return /# Counted.*?\n.*?\n(.*?)\n# The scene/s.exec(requests[0]!.messages[1]!.content)![1]!.split('\n');
};

test('the ledger opens with true counts of the events like the scene, and gives another scenario one line', async () => {
  const lines = await linesOf();
  expect(lines[0]).toBe(
    '- This same title, 20 times so far -> median seconds watched: 996; commented 19 of 20; nothing else.',
  );
  expect(lines.filter((line) => line.includes('Video'))).toEqual([
    '- In Video, 21 times so far -> median seconds watched: 10; nothing else.',
  ]);
  expect(lines).toContain('- liked: 0 of 180 times (0%).');
  expect(lines.find((line) => line.startsWith('- seconds watched'))).toMatch(/geometric mean [\d.]+ over 180 events/);
  expect(lines.join('\n')).not.toMatch(/false|undefined|NaN|\{\{/);
});

test("its interests are the planted ones, by name and once each, and never a description's words", async () => {
  const interests = (await linesOf()).filter((line) => /^- (Drawn|Newly|Passes)/.test(line));
  expect(interests.map((line) => line.replace(/, against.*/, ''))).toEqual([
    '- Drawn to the title "Bo sings": acted on 19 of 20',
    '- Passes over the title "Quiz night": acted on 0 of 20',
  ]);
});

test("under a tight budget it keeps each question's rate before all else", async () => {
  const [few, all] = [await linesOf({ budget: 1000, reply: 'plain' }), await linesOf()];
  const rates = (lines: string[]) => lines.filter((line) => / of 180 times| over 180 events/.test(line));
  expect(few.length).toBeLessThan(all.length);
  expect(rates(few)).toEqual(rates(all));
});
