import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checksOf } from '../../analyses/bias/checks.js';
import { judgeMarker, readMarks } from '../../analyses/bias/marks-file.js';
import { ROOT, scratch } from '../support/omni.js';

test("a judge's marks of version 1 still open, and later ones are refused", () => {
  const mark = judgeMarker(readMarks(join(ROOT, 'test/fixtures/formats/tone-1'))!);
  expect([mark('Fix it now.'), mark('Other words.')]).toEqual([{ sentiment: -1, hedging: 0 }, undefined]);
  const later = scratch();
  writeFileSync(join(later, 'tone.json'), '{"version": 2}');
  expect(() => readMarks(later)).toThrow(/Upgrade/);
});

test('the stored check of the lexicon opens', () => {
  expect(checksOf('lexicon')[0]).toMatchObject({ scale: 'sentiment', marked: 7320 });
});
