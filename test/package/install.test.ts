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

describe.skipIf(!process.env.OMNI_TEST_INSTALL)('installed outside the checkout', () => {
  const sources = {
    'a tarball': async (cwd: string) =>
      `./${(await run(cwd, 'npm', 'pack', '--ignore-scripts', '--silent', ROOT)).trim().split('\n').at(-1)}`,
    'a git URL': async () => `git+file://${ROOT}`,
  };
  test.each(Object.entries(sources))(
    'from %s, the command runs and the types hold',
    { timeout: 600_000 },
    async (_, sourceIn) => {
      const cwd = scratch();
      writeFileSync(join(cwd, 'package.json'), '{"private": true, "type": "module"}');
      await run(cwd, 'npm', 'install', '--prefer-offline', await sourceIn(cwd));
      const scores = JSON.parse(await run(cwd, 'npx', '--no', 'omni', 'eval', '--users', '1', '--json'));
      expect(scores.coverage.answered).toBeGreaterThan(0);
      writeFileSync(join(cwd, 'program.ts'), PROGRAM);
      const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 program.ts'.split(' ');
      await run(cwd, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags);
    },
  );
});
