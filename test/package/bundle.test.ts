import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import * as agent from '../../api/agent/index.js';
import * as main from '../../api/index.js';
import { ROOT, scratch } from '../support/omni.js';

const node = (...args: string[]): string => execFileSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });

test('the bundle exports all that the source does, under the same names', () => {
  const namesIn = (module: object) => Object.entries(module).map(([key, value]) => `${key} ${value.name}`);
  const program = `const namesIn = ${namesIn};
    console.log(JSON.stringify([namesIn(await import('omni-eval')), namesIn(await import('omni-eval/agent'))]));`;
  const bundled: string[][] = JSON.parse(node('--input-type=module', '--eval', program));
  expect(bundled.map((names) => names.sort())).toEqual([main, agent].map((module) => namesIn(module).sort()));
});

test('the command runs the bundle, unless tsc has run since', () => {
  const root = scratch();
  cpSync(join(ROOT, 'bin'), join(root, 'bin'), { recursive: true });
  const write = (path: string, text: string, seconds: number): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
    utimesSync(join(root, path), seconds, seconds);
  };
  const whichRuns = (): string => node(join(root, 'bin/omni.js')).trim();
  write('package.json', '{"type": "module"}', 1);
  write('dist/cli/main.js', 'console.log("unjoined")', 1);
  expect(whichRuns()).toBe('unjoined');
  write('dist/bundle/main.js', 'console.log("bundle")', 2);
  expect(whichRuns()).toBe('bundle');
  write('dist/.tsbuildinfo', '', 3);
  expect(whichRuns()).toBe('unjoined');
});
