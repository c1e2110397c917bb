import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/omni.js');

/** Outside data, read in place. Tests that need it use `describe.skipIf(!TEST_DATA)`. */
export const TEST_DATA = process.env.OMNI_TEST_DATA ? resolve(ROOT, process.env.OMNI_TEST_DATA) : '';

/** A new empty folder, removed when the tests end. */
export const scratch = () => mkdtempSync(join(process.env.OMNI_TEST_SCRATCH!, 't-'));

interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}
interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

export function startOmni(args: string[], options: Options = {}): { child: ChildProcess; done: Promise<Result> } {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: options.cwd ?? scratch(),
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  return { child, done: new Promise((done) => child.on('close', (code) => done({ code, ...output }))) };
}

/** Runs the real command, in a new folder unless `cwd` is given. */
export const omni = (args: string[], options?: Options) => startOmni(args, options).done;

/** Runs the real command with `--json`, and fails unless it exits with 0. */
export async function omniJson(args: string[], options?: Options): Promise<any> {
  const { code, stdout, stderr } = await omni([...args, '--json'], options);
  if (code !== 0) throw new Error(`omni ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}

export const parseLines = (text: string): any[] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (file: string) => parseLines(readFileSync(file, 'utf8'));
export const readJson = (file: string): any => JSON.parse(readFileSync(file, 'utf8'));

/** The lines of some output in the docs that a command did not print. `…` stands for what is left out. */
export function linesMissing(shown: string, printed: string): string[] {
  return shown.split('\n').filter((line) => !`\n${printed}`.includes(`\n${line.replace(/…$/, '')}`));
}
