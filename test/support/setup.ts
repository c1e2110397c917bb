import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the command, and gives the tests one scratch folder and one cache, so that the sample is imported once. */
export default function setup() {
  for (const step of ['node_modules/typescript/bin/tsc', 'bundle.js'])
    execFileSync(process.execPath, [step], { stdio: 'inherit' });
  const scratch = mkdtempSync(join(tmpdir(), 'omni-test-'));
  process.env.OMNI_TEST_SCRATCH = scratch;
  process.env.OMNI_CACHE_DIR = join(scratch, 'cache');
  for (const name of Object.keys(process.env)) if (/^(OPENAI|ANTHROPIC)_/.test(name)) delete process.env[name];
  return () => rmSync(scratch, { recursive: true, force: true });
}
