import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { ROOT, scratch } from '../support/omni.js';

const run = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd })).stdout;

const PROGRAM = `import { evaluate, type SimulatorFactory } from 'omni-eval';
export const coin: SimulatorFactory = () => ({ answer: () => ({ probabilities: { liked: 0.5 } }) });
export const score: number | null | undefined = (await evaluate({ users: 1 })).scores?.behavior;
// @ts-expect-error
await evaluate({ budget: '32k' });
// @ts-expect-error
await evaluate({ cache: 'a folder' });
// @ts-expect-error
await evaluate({ counted: new Set<string>() });
// @ts-expect-error
(await evaluate()).run;
`;

// npm builds a git URL into a tarball and installs that, so this tests both.
describe.skipIf(!process.env.OMNI_TEST_INSTALL)('installed outside the checkout', () => {
  test('from a git URL, the command runs and the types hold', { timeout: 600_000 }, async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'package.json'), '{"private": true, "type": "module"}');
    await run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', `git+file://${ROOT}`);
    const words = 'eval --model baseline:user-rate --users 1 --targets 5 --json'.split(' ');
    expect(JSON.parse(await run(cwd, 'npx', '--no', 'omni', ...words)).coverage.answered).toBeGreaterThan(0);
    writeFileSync(join(cwd, 'program.ts'), PROGRAM);
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 program.ts'.split(' ');
    await run(cwd, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags);
  });
});
