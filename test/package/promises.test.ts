// Each folder of test/fixtures/formats that is named for a release holds what that release stored and printed. Never
// edit one. Before a release that adds a format, record its own: OMNI_RECORD_RELEASE=1 npx vitest run promises
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { score } from '../../api/index.js';
import { VERSION } from '../../src/base/paths.js';
import { loadTemplates } from '../../src/text/templates.js';
import { ROOT, readJson, readLines, scratch } from '../support/omni.js';
import type { TestServer } from '../support/server.js';
import { recordRelease } from './release/record.js';
import { runIn, type Step, serve } from './release/running.js';
import { fieldsOf, printed, surface } from './release/surface.js';

const FORMATS = join(ROOT, 'test/fixtures/formats');
/** A release still to come has only the fixtures of its new formats. */
const isRecorded = (release: string) => existsSync(join(FORMATS, release, 'release.json'));
if (process.env.OMNI_RECORD_RELEASE && !isRecorded(VERSION)) {
  const folder = scratch();
  await recordRelease(folder);
  cpSync(folder, join(FORMATS, VERSION), { recursive: true });
}

const missing = (promised: string, present: string[] = []) =>
  promised.split(' ').filter((name) => name && !present.includes(name));

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => statSync(join(folder, name)).isFile());

const TODAYS_PROMPTS = new Set(
  (['en', 'zh'] as const).flatMap((language) =>
    readdirSync(join(ROOT, 'prompts', language)).map((group) => loadTemplates(group, language).hash),
  ),
);

describe.each(readdirSync(FORMATS).filter(isRecorded))('release %s', (release) => {
  const [stored, copy] = [join(FORMATS, release), scratch()];
  const { names, steps, batches } = readJson(join(stored, 'release.json'));
  const files = filesIn(stored);
  /** The changelog's upgrade steps are for this release alone. */
  const isFirst = release === '0.1.0';
  /** The step for a program that wants the old ranking. */
  const upgraded = (command: string) =>
    isFirst && /^(sweep|compare run) /.test(command) ? `${command} --metric overall` : command;
  const textOf = (folder: string, name: string) => readFileSync(join(folder, name), 'latin1');
  // A sweep's own header holds no result, and is written again before its runs are opened.
  const contentsOf = (folder: string, run: string) =>
    filesIn(join(folder, run))
      .filter((name) => `${run}/${name}` !== 'sweep/run.json')
      .map((name) => [name, textOf(join(folder, run), name)]);
  /** Whether a stored run, or one inside a sweep, was begun under built-in prompts that it did not keep. */
  const isOutdated = (run: string) =>
    files
      .filter((name) => name.startsWith(`${run}/`) && name.endsWith('run.json'))
      .some((name) => {
        const { prompts } = readJson(join(stored, name)).settings;
        return prompts && !TODAYS_PROMPTS.has(prompts) && !files.includes(join(name, '../prompts.json'));
      });
  const outOf = (command: string) => /--out \+?(\S+)/.exec(command)?.[1] ?? '';

  let server: TestServer;
  /** Only a command that words its requests anew may ask a model. */
  let isReworded = false;
  /** A new run may probe a model, to learn whose cached replies it can use. */
  let isNew = false;
  const asked: boolean[] = [];
  beforeAll(async () => {
    cpSync(stored, copy, { recursive: true });
    server = await serve((request) => {
      if (isReworded) return undefined;
      asked.push(request.batched);
      return request.batched ? undefined : { status: 401, error: 'It was paid for already.' };
    });
    server.probeScript = (request) =>
      request.batched || isReworded || isNew ? undefined : { status: 401, error: 'It was paid for already.' };
    server.batches.push(...batches);
  });
  afterAll(() => server?.close());

  test('no export, command, flag or choice is gone', async () => {
    const now = await surface();
    for (const owner in names) expect([owner in now, missing(names[owner], now[owner])], owner).toEqual([true, []]);
  });

  async function expectToRun({ command, fields }: Step, { reworded = false } = {}) {
    isReworded = reworded;
    isNew = !isFirst && command.includes('--out +');
    const { code, stdout, stderr } = await runIn(copy, upgraded(command), { again: true });
    isReworded = isNew = false;
    expect(code, stderr).toBe(0);
    // A reply from the cache costs 0, and a new one from a model with no price costs null.
    const promised = reworded ? fields.replace(/\S+\.cost:number/g, '') : fields;
    // As the changelog says, no built-in app simulates a server of the authors, so this is null without an --app.
    const kept = promised.replace('simulatedBy:string', 'simulatedBy');
    if (fields) expect(missing(kept, fieldsOf(printed(stdout)))).toEqual([]);
  }

  test.each(steps as Step[])('$command runs on its files, and prints each field', async (step) => {
    const { command, fields } = step;
    const run = outOf(command);
    if (command.includes('--out +')) return expectToRun(step, { reworded: isOutdated(run.replace('-cached', '')) });
    if (!isOutdated(run)) return expectToRun(step);

    const { code, stderr } = await runIn(copy, upgraded(command), { again: true });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/other prompts, by release .* cannot resume it/s)]);
    expect(contentsOf(copy, run)).toEqual(contentsOf(stored, run));
    // The changelog's steps: a new --out, and the protocol that used to be the default.
    const anew = command.replace('--out ', `${run === 'official' ? '--protocol official ' : ''}--out +`);
    if (fields) await expectToRun({ command: anew, fields }, { reworded: true });
  });

  test('a run that cannot resume still scores', async () => {
    const runs = files.filter((name) => name.endsWith('predictions.jsonl')).map((name) => join(name, '..'));
    for (const run of runs.filter(isOutdated)) {
      const after = await score(join(copy, run));
      // Its journal was cut after its scores were written.
      if (run === 'halted' || !files.includes(`${run}/scores.json`)) continue;
      const scores = readJson(join(stored, run, 'scores.json'));
      delete scores.calibrated?.floors;
      // These plug-ins left a component unanswered, so they have no `behavior` now.
      if (['module', 'program'].includes(run)) for (const part of [scores, scores.floors]) delete part.behavior;
      expect(JSON.parse(JSON.stringify(after)), run).toMatchObject(scores);
    }
  });

  test('its cache answers a new run', async () => {
    const step = (steps as Step[]).find(({ command }) => outOf(command) === 'judged') as Step;
    await expectToRun({ ...step, command: step.command.replace('--out ', '--same-model --out +') });
    expect(readLines(join(copy, 'again-judged/journal.jsonl')).some(({ type }) => type === 'marks')).toBe(true);
  });

  test('nothing was paid for twice, and each open run that can resume is finished', () => {
    expect(asked).toEqual(isOutdated('batch') ? [] : batches[0].items.map(() => true));
    expect(server.batches).toHaveLength(1);
    for (const run of ['offline', 'batch'].filter((each) => !isOutdated(each)))
      expect(readLines(join(copy, run, 'predictions.jsonl'))).toHaveLength(2);
    expect(readLines(join(copy, 'halted/journal.jsonl'))).toEqual(
      expect.arrayContaining(readLines(join(stored, 'halted/journal.jsonl'))),
    );
  });

  test('no finished work was done again, and each stored result came out the same', () => {
    for (const name of files.filter((each) => !/^(offline|batch|halted\/journal)/.test(each))) {
      const before = name.endsWith('.json') && readJson(join(stored, name));
      // Its floors credited the simulator with what a calibrated constant gets too.
      if (isFirst) delete before.calibrated?.floors;
      // The upgrade step gave it a new setting, so its header was written again.
      if (isFirst && name === 'sweep/run.json')
        Object.assign(before, { version: 2, release: VERSION, command: expect.stringContaining(before.command) });
      // As the changelog says, no built-in app simulates a server of the authors.
      if (isFirst && name === 'agent-score/scores.json')
        Object.assign(before, {
          servers: [{ ...before.servers[0], simulatedBy: null }],
          unsimulated: [{ task: '1', servers: ['slack'] }],
        });
      if (before) expect(readJson(join(copy, name)), name).toMatchObject(before);
      else {
        // A baseline's new answers come with a second draw.
        const text = isFirst ? textOf(copy, name).replace(/,"second":\{.*?\}/g, '') : textOf(copy, name);
        expect(text, name).toBe(textOf(stored, name));
      }
    }
  });

  test('its plug-ins and its dataset give what they gave', () => {
    for (const name of ['program/predictions.jsonl', 'module/predictions.jsonl', 'exported.json'])
      expect(textOf(copy, `again-${name}`), name).toBe(textOf(stored, name));
  });

  test('it holds no path of the machine that recorded it', () => {
    expect(files.filter((name) => /(?<![\w.:/])\/(tmp|home|Users|work|root|usr)\//.test(textOf(stored, name)))).toEqual(
      [],
    );
  });
});
