// Times the import of OmniBehavior JSON, and reading it back, each in a process of its own.
//
//     node bench/import.mjs [CASE | SOURCE]...
//
// A SOURCE is a JSON file or a folder of them. For a CASE it generates the data, and needs about 3 GB of temporary disk space.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { writeSample } from '../dist/src/trace/sample/index.js';
import { scratchFolder } from './tools.mjs';

const CASES = {
  '4-users': { users: 4, events: 8143 },
  '20-users': { users: 20, events: 8143 },
  '200-users': { users: 200, events: 8143 },
  'long-user': { users: 1, events: 150_000 },
  'one-file': { users: 200, events: 8143, oneFile: true },
};

const moduleOf = (path) => JSON.stringify(new URL(`../dist/src/store/${path}`, import.meta.url));
const STEPS = {
  import: `await (await import(${moduleOf('omnibehavior/import.js')})).importOmniBehavior(source, out);`,
  read: `const dataset = await (await import(${moduleOf('open.js')})).openDataset(out);
    for (const { id } of await dataset.people()) {
      const events = await dataset.timeline(id);
      await dataset.crowd(id, events, { without: ['noise'], seed: 1 })(events.at(-1).time).rates();
    }`,
};

// On Linux, maxRSS starts from the parent's, which generated the data.
const REPORT = `const { existsSync, readFileSync } = await import('node:fs');
  const usage = process.resourceUsage();
  const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
  console.log(JSON.stringify({ ...usage, maxRSS: Number(/VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? usage.maxRSS) }));`;

function measure(code, ...paths) {
  const program = `const [, source, out] = process.argv; ${code} ${REPORT}`;
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', program, ...paths]);
  if (status !== 0) throw new Error(String(stderr));
  const usage = JSON.parse(stdout);
  return {
    seconds: Math.round((performance.now() - began) / 100) / 10,
    cpuSeconds: Math.round((usage.userCPUTime + usage.systemCPUTime) / 1e5) / 10,
    peakMegabytes: Math.round(usage.maxRSS / 1024),
  };
}

/** Four generated users, copied under new ids: generating takes longer than importing. */
function generate(scratch, { users, events, oneFile }) {
  const [seeds, source] = [join(scratch, 'seeds'), join(scratch, 'source')];
  writeSample(seeds, { users: Math.min(users, 4), events });
  const bodies = readdirSync(seeds).map((name) => readFileSync(join(seeds, name), 'utf8').replace(/^[^:]*|\}$/g, ''));
  mkdirSync(source);
  for (let user = 0; user < users; user++) {
    const member = `"u${String(user).padStart(3, '0')}"${bodies[user % bodies.length]}`;
    if (oneFile)
      appendFileSync(join(source, 'all.json'), `${user ? ',' : '{'}${member}${user === users - 1 ? '}' : ''}`);
    else writeFileSync(join(source, `${String(user).padStart(3, '0')}.json`), `{${member}}`);
  }
  return source;
}

const rows = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES)) {
  if (!(name in CASES || existsSync(name)))
    throw new Error(`${name} is unknown. Use a path, or: ${Object.keys(CASES).join(', ')}`);
  const scratch = scratchFolder();
  try {
    const source = name in CASES ? generate(scratch, CASES[name]) : name;
    const files = statSync(source).isDirectory() ? readdirSync(source).map((file) => join(source, file)) : [source];
    const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
    for (const [step, code] of Object.entries(STEPS)) {
      rows.push({
        name,
        sourceMegabytes: Math.round(bytes / 1e6),
        step,
        ...measure(code, source, join(scratch, 'out')),
      });
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node.js ${process.version}`);
console.table(rows);
