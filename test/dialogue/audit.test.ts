import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { auditDialogues, check, compare, query, report, saveReference, score } from '../../api/index.js';
// @ts-expect-error: the benchmarks are plain JavaScript.
import { dialoguesOf } from '../../bench/dialogue-worlds.mjs';
import { jsonLines } from '../../src/base/json.js';
import { omni, omniJson, ROOT, readJson, scratch, TEST_DATA } from '../support/omni.js';
import { startServer } from '../support/server.js';

function fileOf(name: string, dialogues: Iterable<object>): string {
  const file = join(scratch(), `${name}.jsonl`);
  writeFileSync(file, jsonLines(dialogues));
  return file;
}
const sideOf = (name: string, law: object = {}) => fileOf(name, dialoguesOf(name, { people: 40, ...law }));
const audited = async (options: Parameters<typeof auditDialogues>[0]) => {
  const { folder, scores } = await auditDialogues({ out: scratch(), report: false, ...options });
  return { folder, scores: scores! };
};

describe('a run', () => {
  let real: string;
  let [good, wordy] = [] as unknown as Awaited<ReturnType<typeof audited>>[];
  beforeAll(async () => {
    real = sideOf('real');
    good = await audited({ real, simulated: sideOf('good') });
    wordy = await audited({ real, simulated: sideOf('wordy', { words: 24, roleSlip: 0.3 }) });
  });

  test('names the faults of one simulator and none of the other, and scores the same from its folder', async () => {
    expect(good!.scores.verdict.faults).toEqual([]);
    expect(wordy!.scores.verdict).toMatchObject({ faults: ['talk'], headline: /is too wordy .* slips out of role/ });
    expect(wordy!.scores.discriminator.auc).toBeGreaterThan(0.75);
    expect(JSON.parse(JSON.stringify(await score(wordy!.folder)))).toEqual(
      readJson(join(wordy!.folder, 'scores.json')),
    );
  });

  test('is ranked and checked against another, by a reference that holds no text', async () => {
    const { standings } = await compare([wordy!.folder, good!.folder]);
    expect(standings.map(({ folder, faults, rank }) => [folder, faults, rank])).toEqual([
      [good!.folder, [], 1],
      [wordy!.folder, ['talk'], 2],
    ]);
    expect(standings[0]!.value).toBe(good!.scores.likeness.value);
    const against = join(scratch(), 'reference.json');
    await saveReference(good!.folder, against);
    expect(readFileSync(against, 'utf8')).not.toMatch(/parcel|good-1|real-1/);
    const verdicts = [wordy!, good!].map(async ({ folder }) => (await check(folder, { against })).verdict);
    expect(await Promise.all(verdicts)).toEqual(['failed', 'passed']);
    const alone = await audited({ simulated: real });
    await expect(compare([good!.folder, alone.folder])).rejects.toThrow('not set against the same real dialogues');
  });

  test('gives its turns to SQL, and keeps them out of a report for sharing', async () => {
    const sql = "SELECT avg(words) AS words FROM turns WHERE side = 'real'";
    const { rows } = await query(sql, { data: wordy!.folder });
    expect(rows[0]!.words).toBeCloseTo(wordy!.scores.features.wordsPerTurn!.real!, 3);
    expect(JSON.stringify(await report([wordy!.folder]))).toMatch(/parcel/);
    expect(JSON.stringify(await report([wordy!.folder], { text: false }))).not.toMatch(/parcel|refund|wordy-\d/);
  });

  test('of the command judges each simulator alone, so that opposite faults do not cancel', async () => {
    const [people, long, curt] = Object.entries({ people: 8, long: 14, curt: 2 }).map(([name, words]) =>
      sideOf(name, { people: 100, words }),
    );
    const out = scratch();
    const sides = ['--real', people!, '--simulated', long!, '--simulated', curt!];
    const { code, stdout } = await omni(['dialogue', 'audit', ...sides, '--out', out]);
    expect([code, stdout.replace(/\s+/g, ' ')]).toEqual([
      0,
      expect.stringMatching(/“curt” is too terse.*“long” is too wordy/),
    ]);
    const { features, simulators } = readJson(join(out, 'scores.json'));
    expect(Math.abs(features.wordsPerTurn.simulated / features.wordsPerTurn.real - 1)).toBeLessThan(0.15);
    expect(simulators.long.features.wordsPerTurn.finding).toBe('fault');
    expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('Likeness to people');
  });
});

const saying = (name: string, says: string) =>
  fileOf(
    name,
    Array.from({ length: 40 }, (_, at) => ({ messages: [{ role: 'user', content: `${says} on day ${at}` }] })),
  );

test('only a judge decides sentiment. It reads a sample, blind, and a run that it left open resumes', async () => {
  const files = { real: saying('real', 'Still waiting'), simulated: saying('simulated', 'Just checking') };
  expect((await audited(files)).scores.features.negativeTurns).toBeUndefined();

  const marks = ({ text }: { text: string }) => ({ json: { sentiment: text.includes('Still waiting') ? -1 : 0 } });
  const server = await startServer((seen) => (seen.index === 3 ? 'No idea.' : marks(seen)));
  const options = {
    ...files,
    judge: { model: 'openai:tone', baseUrl: server.url },
    sample: 20,
    out: scratch(),
    report: false,
    cache: false,
  };
  expect((await auditDialogues({ ...options, dryRun: true })).estimate?.judge?.requests).toBe(40);
  expect(await auditDialogues(options)).toMatchObject({ state: 'failed', scores: { complete: false } });
  const { state, scores } = await auditDialogues(options);
  await server.close();
  expect([state, server.requests.length]).toEqual(['done', 41]);
  expect(new Set(server.requests.map(({ text }) => text.slice(0, text.lastIndexOf('\n')))).size).toBe(1);
  expect(scores!.features.negativeTurns).toMatchObject({ real: 1, simulated: 0, finding: 'fault' });
});

const { OMNI_TEST_TRANSFORMERS: transformers = '' } = process.env;

test.skipIf(!transformers)('so does a local classifier, even of turns that are longer than it can read', async () => {
  const [real, simulated] = [saying('real', 'Still waiting, and '.repeat(9)), saying('simulated', 'Just lovely')];
  const judge = `local:${join(ROOT, 'test/fixtures/classifier')}`;
  const { features, complete } = await omniJson(
    ['dialogue', 'audit', '--real', real, '--simulated', simulated, '--judge', judge, '--no-report'],
    { env: { NODE_PATH: join(transformers, 'node_modules') } },
  );
  expect([complete, features.negativeTurns, features.positiveTurns]).toMatchObject([
    true,
    { real: 1, simulated: 0, finding: 'fault' },
    { real: 0, simulated: 1, finding: 'fault' },
  ]);
});

test('the stored run opens', async () => {
  const folder = join(ROOT, 'test/fixtures/formats/0.2.0/dialogue-audit');
  expect(await score(folder)).toMatchObject({
    dialogues: { real: 2, simulated: 1 },
    features: { wordsPerTurn: { real: 2, simulated: 6.5 }, earlyStop: { simulated: 1 } },
    verdict: {
      checks: { talk: { finding: 'untested', text: expect.stringContaining('early stops in 1 of 1 dialogue') } },
    },
  });
});

describe.skipIf(!TEST_DATA)('published dialogues', () => {
  const file = (name: string) => join(TEST_DATA, 'data/dialogues', `${name}.jsonl`);

  test('of film recommenders show that both language models are wordy and stop soon', async () => {
    // As in a separate count of these files: only a turn that begins with a marker is a signal.
    const stop = String.raw`^\\(end|giveup).*`;
    const { scores } = await audited({ real: file('film-real'), simulated: file('film-simulated'), stop });
    const rowOf = ({ dialogues, features }: (typeof scores.simulators)[string], side: 'real' | 'simulated') =>
      [
        dialogues[side],
        features.turnsPerDialogue![side]!,
        features.wordsPerTurn![side]!,
        100 * features.shortTurns![side]!,
      ].map((value) => Number(value.toFixed(2)));
    expect([rowOf(scores, 'real'), ...Object.values(scores.simulators).map((own) => rowOf(own, 'simulated'))]).toEqual([
      [206, 4.97, 7.59, 19.06],
      [1200, 3.52, 7.58, 18.39],
      [1200, 2.56, 23.59, 0.03],
      [1200, 2.11, 23.25, 2.64],
    ]);
    for (const name of ['Dual_LLM_nemo', 'Single_LLM_nemo'])
      expect(scores.simulators[name]!.verdict.headline).toMatch(/is too wordy .*keeps its dialogues too short/);
    expect(scores.simulators.ABUS!.features.wordsPerTurn!.finding).toBe('close');
  });

  test("of tau-bench give its authors' pass^k", async () => {
    const { scores } = await audited({ simulated: file('airline-simulated') });
    expect(scores.passK.map(({ value }) => value!.toFixed(3))).toEqual(['0.420', '0.273', '0.220', '0.200']);
  });
});
