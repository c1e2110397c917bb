import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Command } from 'commander';
import { afterAll, describe, expect, test } from 'vitest';
import { BIN, linesMissing, ROOT, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';

const { OMNI_TEST_DOCS, OMNI_TEST_PYTHON } = process.env;
const pages = [
  'README.md',
  'examples/README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

/**
 * A fence may say `file=NAME` to be saved, and one of `sh` runs unless it says `no-run`. `exit=N` expects a failure.
 * One marked `output` shows a part of what the commands before it print.
 */
const blocksOf = (page: string) =>
  [...textOf(page).matchAll(/^```(\w+)(.*)\n([\s\S]*?)^```/gm)].map(([, language, marks, text]) => ({
    language,
    marks: marks!,
    text: text!,
  }));
const runs = ({ language, marks }: ReturnType<typeof blocksOf>[number]) =>
  language === 'sh' && !marks.includes('no-run');

const { buildProgram } = await import(/* @vite-ignore */ join(ROOT, 'dist/cli/program.js'));
const program: Command = await buildProgram(() => true);
const leaves = (command: Command): Command[] =>
  command.commands.length > 0
    ? [...(command.options.length > 1 ? [command] : []), ...command.commands.flatMap(leaves)]
    : [command];
const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

test('the page of commands names every command', () => {
  const page = textOf('docs/commands.md');
  expect(program.commands.map(nameOf).filter((name) => !page.includes(`[\`${name}`))).toEqual([]);
});

test.each(pages)('%s links only to files that exist, and its commands use only flags that exist', (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => link!);
  expect(links.filter((link) => !existsSync(join(ROOT, dirname(page), link)))).toEqual([]);
  const lines = blocksOf(page).flatMap(({ language, text }) =>
    language === 'sh' ? text.replaceAll('\\\n', ' ').split('\n') : [],
  );
  for (const line of lines
    .map((each) => each.replace(/^npx |"[^"]*"|'[^']*'| -- .*/g, ''))
    .filter((each) => each.startsWith('omni '))) {
    const command = program.commands.flatMap(leaves).findLast((each) => `${line} `.startsWith(`${nameOf(each)} `));
    const known = ['--help', ...(command?.options.map(({ long }) => long) ?? [])];
    expect(
      (line.match(/(?<= )--[\w-]+/g) ?? []).filter((flag) => !known.includes(flag)),
      line,
    ).toEqual([]);
  }
});

/** The folders of the repository. A user's own `data/` is told apart by what follows it. */
const OWN_PATH =
  /(?<![\w/.-])(?:\.ci|analyses|api|bench|bin|cli|docs|memory-strategies|prompts|python|reports|src|suites|engine|test|data(?=\/(?:sample|taxonomies|\w+\.json)))\/[\w./*{},-]*[\w/*}]/g;
const anchorsOf = (page: string) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(pages)('%s names only paths and headings that exist', (page) => {
  const exists = (path: string) => {
    const folder = join(ROOT, dirname(path));
    // A name may have a wildcard, or be a filter of tests.
    const pattern = new RegExp(`^${basename(path).replace('*', '.*')}(?:\\.|$)`);
    return existsSync(folder) && readdirSync(folder).some((name) => pattern.test(name));
  };
  const paths = (textOf(page).match(OWN_PATH) ?? []).flatMap((path) => {
    const [choices, list] = /{(.*)}/.exec(path) ?? [];
    return choices ? list!.split(',').map((each) => path.replace(choices, each)) : [path];
  });
  const lost = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)/g)].filter(
    ([, file, anchor]) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor!),
  );
  expect([...paths.filter((path) => !path.includes('NAME') && !exists(path)), ...lost.map(([link]) => link)]).toEqual(
    [],
  );
});

describe.skipIf(!OMNI_TEST_DOCS || !OMNI_TEST_PYTHON)('the commands in the docs run as shown', async () => {
  const server = await startServer();
  afterAll(() => server.close());

  test.concurrent.each(pages.filter((page) => blocksOf(page).some(runs)))('%s', { timeout: 600_000 }, async (page) => {
    const [cwd, bin] = [scratch(), scratch()];
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/omni-eval'));
    symlinkSync(BIN, join(bin, 'omni'));
    // A page may prune the cache, which other tests are reading.
    const cache = /omni cache/.test(textOf(page)) ? { OMNI_CACHE_DIR: scratch() } : {};
    const env = {
      ...process.env,
      ...cache,
      PATH: [bin, OMNI_TEST_PYTHON, process.env.PATH].join(delimiter),
      URL: server.url,
      MODEL: 'served',
    };
    let printed = '';
    for (const block of blocksOf(page)) {
      if (block.marks.includes('output')) expect(linesMissing(block.text, printed)).toEqual([]);
      const file = /file=(\S+)/.exec(block.marks)?.[1];
      if (file) writeFileSync(join(cwd, file), block.text);
      if (!runs(block)) continue;
      const { code, stdout, stderr } = await new Promise<{ code: unknown; stdout: string; stderr: string }>((done) =>
        execFile('bash', ['-e', '-c', block.text], { cwd, env, maxBuffer: 2 ** 28 }, (error, out, errors) =>
          done({ code: error?.code ?? 0, stdout: out, stderr: errors }),
        ),
      );
      printed = stdout;
      expect(code, `${block.text}\n${stderr}`).toBe(Number(/exit=(\d+)/.exec(block.marks)?.[1] ?? 0));
    }
  });
});
