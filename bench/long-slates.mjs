// The time and memory that slates of 300 items take, from import to report. Its figures are in docs/choices.md.
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { seeded } from '../dist/src/base/random.js';
import { createChoiceWorld } from './choice-worlds.mjs';
import { measure } from './measure.mjs';

const { values } = parseArgs({ options: { users: { type: 'string', default: '250' }, keep: { type: 'string' } } });
const scratch = values.keep ?? mkdtempSync(join(tmpdir(), 'omni-slates-'));
const [log, data, run] = ['log.csv', 'data', 'run'].map((name) => join(scratch, name));

const world = createChoiceWorld(seeded, { size: 300 }, Number(values.users), 1);
const file = openSync(log, 'w');
for (const line of world.lines()) writeSync(file, `${line}\n`);
closeSync(file);

const flags = '--user user --time time --slate page --item item --choice clicked'.split(' ');
const commands = {
  import: [log, ...flags, '--out', data],
  eval: [data, '--targets', 'all', '--out', run],
  score: [run],
};
console.log(`${world.slates.length} slates of 300 items\n\n| Command | CPU seconds | Peak MB |\n|---|---|---|`);
for (const [name, args] of Object.entries(commands)) {
  const { cpuSeconds, megabytes } = measure(scratch, [name, ...args]);
  console.log(`| \`omni ${name}\` | ${cpuSeconds} | ${megabytes} |`);
}
if (!values.keep) rmSync(scratch, { recursive: true });
