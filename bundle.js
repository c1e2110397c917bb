// Joins what `tsc` wrote into a few files in dist/bundle. Node.js spends about a millisecond on each module that it
// loads, and a run needs over 500. The command, its workers and the exports share these files, and so their classes.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'rolldown';
import { isBundleFresh } from './bin/built.js';

/** Libraries of many small files. Those that are native or reach the network stay apart, where an update reaches them. */
const JOINED = ['zod', '@exodus/bytes'];

/** Each also takes all that its modules import. Left alone, every pair of commands would have a file for what they share. */
const GROUPS = [
  // Help needs the scales and the errors of files, and would otherwise load all of the core for them.
  {
    name: 'start',
    test: /dist.(cli.(program|options|feedback|runtime)|analyses.bias.scales|src.base.files)\.js$/,
    priority: 3,
  },
  { name: 'flags', test: /dist.cli.(\w+-flags|print|parse|help)\.js$/, priority: 2 },
  { name: 'core', test: /dist.api.evaluation\.js$/, priority: 1 },
];

const commands = readdirSync('cli/commands').flatMap((name) => (name.endsWith('.ts') ? basename(name, '.ts') : []));
const isApart = (id) => !/^[./]|^\w:/.test(id) && !JOINED.some((name) => id === name || id.startsWith(`${name}/`));
const licences = JOINED.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);

// Packing builds again, and must not pull the files from under a command that is running.
if (!isBundleFresh()) {
  await build({
    input: {
      main: './dist/cli/main.js',
      worker: './dist/suites/worker.js',
      index: './dist/api/index.js',
      agent: './dist/api/agent/index.js',
      // cli/program.ts finds these by name.
      ...Object.fromEntries(commands.map((name) => [`commands/${name}`, `./dist/cli/commands/${name}.js`])),
    },
    platform: 'node',
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    external: (id, importer) => importer !== undefined && isApart(id),
    plugins: [
      {
        name: 'licences',
        generateBundle() {
          this.emitFile({ type: 'asset', fileName: 'LICENSES.txt', source: licences.join('\n') });
        },
      },
    ],
    preserveEntrySignatures: 'allow-extension',
    output: { dir: 'dist/bundle', cleanDir: true, keepNames: true, codeSplitting: { groups: GROUPS } },
  });
}
