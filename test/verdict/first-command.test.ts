import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { linesMissing, omni, ROOT, scratch } from '../support/omni.js';

test('the README’s first command prints the card that it shows', async () => {
  const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
  const [, words] = /npx omni ([^#\n]*)/.exec(readme)!;
  const [, card] = /```text output\n([\s\S]*?)\n```/.exec(readme)!;
  const { stdout } = await omni(words!.trim().split(' '), { cwd: scratch() });
  expect(card).toContain('Not fit for');
  expect(linesMissing(card!, stdout)).toEqual([]);
});
