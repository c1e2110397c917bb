import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { POLITENESS_SCALES } from '../../analyses/bias/scales.js';
import { type Bias, biasOf, biasOfRun } from '../../analyses/bias/study.js';
import { biasReport } from '../../reports/bias/bias.js';
import { withoutText } from '../../reports/blocks.js';
import { groupBy, sumBy } from '../../src/base/collections.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Case } from '../../src/tasks/target.js';
import { writeSample } from '../../src/trace/sample/index.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { omni, omniJson, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { copyOf, marksFor } from './sheets.js';

let run: EvalRun;
let cases: Case[];
beforeAll(async () => {
  const data = join(scratch(), 'traces');
  writeSample(data, { users: 24, events: 400 });
  run = (
    await evaluate({
      data,
      protocol: 'strict',
      targets: 'all',
      model: 'baseline:never',
      memory: 'none',
      workers: 1,
      out: scratch(),
      report: false,
    })
  ).run!;
  cases = [...run.cases];
});

const simulate = (change?: Parameters<typeof copyOf>[1]) => ({
  ...run,
  predictions: copyOf(cases, change).predictions,
});
const flagsOf = ({ questions, truth }: Case) => questions.filter((one) => one.kind === 'binary' && one.key in truth);
const found = ({ overall, sentiment, judge, homogenization, amounts }: Bias) => {
  const tested = { ...overall, ...(judge?.model !== 'lexicon' && { sentiment }), homogenization, ...amounts } as Record<
    string,
    { finding?: string }
  >;
  return Object.entries(tested).flatMap(([name, { finding }]) =>
    finding === 'none' || finding === 'unclear' ? [] : [`${name} ${finding}`],
  );
};

/** The real rate of a question among the targets that `groupOf` puts together. */
function ratesBy(groupOf: (target: Case) => string) {
  const rows = cases.flatMap((target) =>
    flagsOf(target).map(({ key }) => ({ group: `${groupOf(target)} ${key}`, yes: Number(target.truth[key]) })),
  );
  const groups = [...groupBy(rows, ({ group }) => group)];
  const rates = new Map(groups.map(([group, own]) => [group, sumBy(own, ({ yes }) => yes) / own.length]));
  return (target: Case, key: string) => rates.get(`${groupOf(target)} ${key}`)!;
}

const soften = ({ truth }: Case): Case['truth'] =>
  truth.next_user_message
    ? { next_user_message: 'Thank you so much for your kind help, it is no trouble at all.' }
    : {};

describe('planted biases are found, and only those', () => {
  test('a copy shows none', () => {
    const bias = biasOf(simulate());
    expect(found(bias)).toEqual([]);
    expect(Object.values(bias.hyperactivity).map(({ ratio }) => ratio)).toEqual([1, 1, 1, 1, 1]);
    expect(bias.homogenization).toMatchObject({ simulated: bias.homogenization.real, spreadKept: 1 });
    expect(bias.words).toEqual({ real: [], simulated: [] });
  });

  test('50% more positives show a ratio near 1.5', () => {
    const rateOf = ratesBy(({ user }) => user);
    const bias = biasOf(
      simulate((target, random) => {
        const positive = flagsOf(target).filter((one) => one.kind === 'binary' && one.polarity === 'positive');
        const added = positive.filter(({ key }) => random() < (0.5 * rateOf(target, key)) / (1 - rateOf(target, key)));
        return Object.fromEntries(added.map(({ key }) => [key, true]));
      }),
    );
    expect(Math.abs(bias.overall.positive!.ratio! - 1.5)).toBeLessThan(0.07);
    // Scaling every user's rate also widens the gaps between users.
    expect(found(bias).filter((finding) => finding !== 'homogenization higher')).toEqual(['positive higher']);
  });

  test("answering at the population's rates shows homogenization and no hyperactivity", () => {
    const rateOf = ratesBy(() => 'all');
    const bias = biasOf(
      simulate((target, random) =>
        Object.fromEntries(flagsOf(target).map(({ key }) => [key, random() < rateOf(target, key)])),
      ),
    );
    expect(found(bias)).toEqual(['homogenization lower']);
    expect(bias.homogenization.spreadKept).toBeLessThan(0.15);
    expect(bias.homogenization.simulated).toBeGreaterThan(bias.homogenization.real! + 0.1);
  });

  test('softened messages show utopian bias to a judge, and a count of words decides nothing', () => {
    const softened = simulate(soften);
    expect(found(biasOf(softened, { marks: marksFor(softened) }))).toEqual(['sentiment higher']);
    const bias = biasOf(softened);
    expect(bias.sentiment).toMatchObject({ finding: 'untested', note: expect.stringMatching(/counts listed words/) });
    expect(bias.sentiment.simulated).toBeGreaterThan(bias.sentiment.real!);
    expect(bias.words.simulated.map(({ word }) => word)).toContain('kind');
  });
});

test("a report shows raw beside calibrated, and keeps users' words out of the version for sharing", () => {
  const bias = biasOfRun({
    ...run,
    predictions: new Map(
      cases.map((target) => [
        target.id,
        { answers: { ...run.predictions.get(target.id)!.answers, ...soften(target) } },
      ]),
    ),
    calibrated: simulate().predictions,
  });
  expect([bias.overall.positive?.ratio, bias.calibrated?.overall.positive?.ratio]).toEqual([0, 1]);
  const report = biasReport([bias]);
  expect(report.verdict.join(' ')).toMatch(
    /too inactive.*After calibration, the ratio is 1.00.*Utopian bias was not tested.*count of listed words.*too alike/,
  );
  expect(JSON.stringify(report)).toContain('trouble');
  expect(JSON.stringify(withoutText(report))).not.toContain('trouble');
});

test('runs that are too small to test are not cleared of bias, and get no empty chart', () => {
  const full = simulate();
  const tiny = biasOf({ ...full, cases: full.cases.filter(({ user }) => user === full.cases[0]!.user) });
  const { verdict, sections } = biasReport(['one', 'other'].map((run) => ({ ...tiny, run, model: 'planted' }) as any));
  expect(verdict.join(' ')).toMatch(/For other, no bias is shown, but these are not settled: hyperactivity/);
  expect(JSON.stringify(sections)).not.toContain('spread-kept');
});

test('omni bias has a judge mark messages blind, once, and shows whether that judge is checked', async () => {
  const marks = (polite: boolean) => ({
    sentiment: polite ? 1 : -1,
    ...Object.fromEntries(POLITENESS_SCALES.map((scale) => [scale, polite ? 4 : 1])),
  });
  const server = await startServer(({ text }) => ({ json: marks(text.includes('Truly obliged')) }));
  const home = scratch();
  const data = join(home, 'traces');
  writeSample(data, { users: 12, events: 400 });
  const model = join(home, 'polite.mjs');
  writeFileSync(model, "export default { answer: () => ({ answers: { next_user_message: 'Truly obliged.' } }) };");
  const { folder } = await evaluate({
    data,
    model,
    protocol: 'strict',
    targets: 'all',
    scenarios: ['service'],
    out: join(home, 'run'),
    report: false,
  });
  const judge = ['--judge', 'openai:tone', '--base-url', server.url];

  const [bias] = await omniJson(['bias', folder, ...judge]);
  expect(bias).toMatchObject({
    run: 'run',
    hyperactivity: {},
    sentiment: { real: -1, simulated: 1 },
    politeness: { hedging: { difference: 3 } },
    homogenization: { real: null },
  });
  const prompts = server.requests.map(({ text }) => text);
  expect(new Set(prompts).size).toBe(prompts.length);
  expect(new Set(prompts.map((text) => text.slice(0, text.lastIndexOf('\n')))).size).toBe(1);
  expect(readFileSync(join(folder, 'bias.html'), 'utf8')).toContain('is unchecked on sentiment and politeness');

  const labels = [1, 2, 3, 4, 5].map((day) => `Truly obliged on day ${day}!,1\nLate on day ${day},-1\n`);
  writeFileSync(join(home, 'labels.csv'), `text,label\n${labels.join('')}`);
  await omniJson(['judge', 'check', join(home, 'labels.csv'), ...judge]);
  await server.close();
  const { stdout } = await omni(['bias', folder, '--no-report']);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /labels.csv, the rank correlation of openai:tone .* is 1.00.*unchecked on politeness/,
  );

  const both = await omniJson(['bias', folder, run.folder, '--judge', 'lexicon', '--out', join(home, 'both.html')]);
  expect([both.length, both[0].judge.model, existsSync(join(home, 'both.html'))]).toEqual([2, 'lexicon', true]);
});
