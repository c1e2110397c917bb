import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const folder = join(import.meta.dirname, 'test');
const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.test.ts'));
const changesProcess = (name: string): boolean =>
  /vi\.(mock|stub|spyOn)|process\.(chdir|env\.\w+ =)/.test(readFileSync(join(folder, name), 'utf8'));

const project = (name: string, isolate: boolean) => ({
  test: {
    name,
    isolate,
    include: files.filter((each) => changesProcess(each) === isolate).map((each) => `test/${each}`),
    // Most tests start the real command, so these only catch a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.ts',
    // Loading the source takes seconds, so files share a process unless they change it.
    projects: [project('shared', false), project('alone', true)],
  },
});
