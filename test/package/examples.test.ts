import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { ROOT, scratch } from '../support/omni.js';

const node = async (args: string[], cwd: string) => (await promisify(execFile)(process.execPath, args, { cwd })).stdout;

const PRINTS = {
  answers: /not fit for forecasting totals/,
  conversations: /not fit for/,
  experiment: /large changes clicks by 0\.1/,
  sessions: /not fit for/,
  timeline: /average: This simulator is not fit for .*\nFirst: mine/,
};

beforeAll(() => node(['node_modules/typescript/bin/tsc', '-p', 'examples'], ROOT));

test('every example is run below, or is the plug-in of one', () => {
  const names = readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.ts'));
  expect(names.sort()).toEqual([...Object.keys(PRINTS), 'simulator'].map((name) => `${name}.ts`).sort());
});

test.each(Object.entries(PRINTS))('the example %s compiles against the exports, and runs', async (name, printed) => {
  expect(await node([join(ROOT, 'examples/dist', `${name}.js`)], scratch())).toMatch(printed);
});
