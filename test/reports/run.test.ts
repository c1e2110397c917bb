import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { scoreRun } from '../../analyses/scores.js';
import { report } from '../../api/runs.js';
import { shareable } from '../../engine/report.js';
import { casesSection } from '../../reports/cases/section.js';
import { packedJson } from '../../reports/render/html-parts.js';
import { writeReport } from '../../reports/render/write.js';
import type { Explorer } from '../../reports/report.js';
import { targetCases } from '../../reports/run/explorer.js';
import { reliabilitySection } from '../../reports/run/reliability.js';
import { runReport } from '../../reports/run/run.js';
import { seeded } from '../../src/base/random.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { grade } from '../../src/scoring/grade.js';
import { omniBehavior } from '../../suites/omnibehavior/benchmark.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';

import { omni, omniJson, scratch } from '../support/omni.js';
import { HOSTILE } from './example.js';
import { writeViewers } from './traces.js';

let run: EvalRun;
let small: EvalRun;

async function writeRunReport(run: Parameters<typeof scoreRun>[0], options = {}) {
  const file = join(run.folder, 'report.html');
  await writeReport(omniBehavior.report(shareable(omniBehavior, [run], options)[0]!, scoreRun(run), {}), file, options);
  return file;
}

beforeAll(async () => {
  // As with one user's file, the data's name is a user's id.
  const data = writeViewers({ caption: `${HOSTILE} a private caption`, file: join(scratch(), 'person_03.json') });
  const out = (name: string) => join(scratch(), name);
  run = (await evaluate({ data, protocol: 'official', out: out('person_03-large'), command: `omni eval ${data}` }))
    .run!;
  small = (await evaluate({ data, protocol: 'official', budget: 1000, out: out('small'), report: false })).run!;
});

const explorerOf = (of: EvalRun) => casesSection(of.folder, targetCases(of)).blocks[0] as Explorer;

/** The run with its targets repeated under new ids, each with a long Chinese scene. */
function enlarged(count: number): EvalRun {
  const originals = Array.from({ length: count }, (_, index) => run.cases[index % run.cases.length]!);
  const random = seeded('scenes');
  const letters = Array.from({ length: 400_000 }, () => String.fromCharCode(0x4e00 + random() * 3000)).join('');
  const text = (length: number) => letters.substr(random() * 390_000, length);
  const context = () => ({ caption: text(100), ocr: text(500), asr: text(2000), duration: 30 });
  const copied = <T>(map: ReadonlyMap<string, T>) =>
    new Map(originals.map(({ id }, index) => [`t:${index}`, map.get(id)!]));
  const cases = originals.map((each, index) => ({
    ...each,
    id: `t:${index}`,
    scene: { ...each.scene, context: context() },
  }));
  return {
    ...run,
    folder: scratch(),
    cases,
    predictions: copied(run.predictions),
    shown: copied(run.shown),
    floors: {},
  };
}

describe("a run's report", () => {
  it('opens with its verdict, and holds every part', () => {
    const scores = scoreRun(run);
    const made = runReport(run, scores);
    expect(made.verdict[0]).toBe(scores.verdict.headline);
    expect(made.sections[0]?.title).toBe('Verdict');
    expect(made.sections.map(({ title }) => title)).toEqual(
      expect.arrayContaining(['Scores', 'Hyperactivity', 'Homogenization', 'Reliability', 'Targets', 'Reproduce']),
    );
    for (const part of ['Claude-Opus-4.5', run.command, run.settings.data.hash.slice(0, 12)]) {
      expect(JSON.stringify(made)).toContain(part);
    }
  });

  it('marks as misses just the answers that differ from the truth', () => {
    const [first] = run.cases;
    const answers = {
      video_liked: !first!.truth.video_liked,
      video_shared: first!.truth.video_shared!,
      video_watch_seconds: 18,
    };
    const [entry] = explorerOf({ ...run, predictions: new Map([[first!.id, { answers }]]) }).entries;
    expect(Object.fromEntries(entry!.answers.map((row) => [row[0], row[3]]))).toMatchObject({
      video_liked: 'miss',
      video_shared: 'hit',
      video_watch_seconds: 'miss',
      video_commented: 'unanswered',
    });
    expect(entry!.before.at(-1)).toContain('0-39');
  });

  it('draws a reliability curve from stated probabilities alone', () => {
    const sheetOf = (chance: (truth: boolean) => Record<string, number> | undefined) => {
      const predictions = new Map(
        run.cases.map(({ id, truth }) => [id, { answers: truth, probabilities: chance(truth.video_liked === true) }]),
      );
      return reliabilitySection(new Map([['Raw', grade({ ...run, predictions })]]), 'strict').blocks[0] as any;
    };
    const points = sheetOf((liked) => ({ video_liked: liked ? 0.75 : 0.25 })).spec.data.values;
    expect(points.map(({ x, y }: any) => [x, y])).toEqual([
      [0.25, 0],
      [0.75, 1],
    ]);
    expect(sheetOf(() => undefined).text).toMatch(/no reliability curve/);
  });

  it('shows raw beside calibrated', () => {
    const calibrated = { ...run, calibrated: small.predictions };
    const { sections } = runReport(calibrated, scoreRun(calibrated));
    for (const title of ['Scores', 'Reliability']) {
      expect(JSON.stringify(sections.find((section) => section.title === title))).toMatch(/"Raw".*"Calibrated"/);
    }
  });

  it('keeps all of 6,000 long targets under 10 MB, and says so when it cannot keep all', async () => {
    const large = enlarged(6000);
    expect(explorerOf(large).entries).toHaveLength(6000);
    expect(statSync(await writeRunReport(large)).size).toBeLessThan(10e6);
    const huge = explorerOf(enlarged(20_000));
    expect(packedJson(huge).length).toBeLessThan(8e6);
    expect(huge.about).toContain(`lists ${huge.entries.length.toLocaleString('en-US')} cases`);
  });
});

describe('omni report', () => {
  it("writes every format and the figures, with no user's text or id in any", async () => {
    const cwd = scratch();
    const outs = ['r.html', 'r.tex', 'r.json'].flatMap((name) => ['--out', name]);
    const { code, stderr } = await omni(['report', run.folder, ...outs, '--figures', '.', '--no-text'], { cwd });
    expect(code, stderr).toBe(0);
    expect(readdirSync(cwd)).toEqual(
      expect.arrayContaining(['r.html', 'r.tex', 'r.json', 'scores-baseline-adaptive-truncate.svg']),
    );
    expect(readdirSync(cwd).filter((name) => /-\d\.\w+$/.test(name))).toEqual([]);
    const secrets = /person_\d|private caption/;
    expect(readFileSync(join(run.folder, 'report.html'), 'utf8')).toMatch(secrets);
    for (const name of readdirSync(cwd))
      expect(secrets.exec(readFileSync(join(cwd, name), 'utf8'))?.[0], name).toBeUndefined();
  });

  it('keeps a warning that quotes a user out of a report for sharing, but not that there was one', async () => {
    const warned = { ...run, folder: scratch(), warnings: ['person_01:44 failed'], notes: ['a private caption'] };
    const page = readFileSync(await writeRunReport(warned, { text: false }), 'utf8');
    expect(/person_\d|private caption/.exec(page)?.[0]).toBeUndefined();
    expect(page).toContain('1 warning came up');
  });

  it('sets several runs side by side', async () => {
    const made = await omniJson(['report', run.folder, small.folder, '--no-text']);
    const charts = made.sections.flatMap(({ blocks }: any) => blocks).filter(({ kind }: any) => kind === 'chart');
    const byBudget = charts.find(({ id }: any) => id === 'score-against-budget').spec.data.values;
    expect(byBudget.map(({ x, y }: any) => [x, y])).toEqual(
      [small, run].map((each) => [each.settings.budget, scoreRun(each).behavior]),
    );
    expect(charts.map(({ id }: any) => id)).toEqual(
      expect.arrayContaining(['leaderboard', 'score-against-cost', 'hyperactivity']),
    );
    expect(JSON.stringify(made)).not.toMatch(/person_\d/);
  });

  it('takes a run that is named twice once', async () => {
    expect((await report([small.folder, `${small.folder}/`])).title).toBe('baseline:adaptive with truncate memory');
  });

  it.each([
    [() => ['missing'], /missing does not exist/],
    [() => [run.folder, small.folder], /needs a file.*--out/],
    [() => [run.folder, '--out', 'r.pdf'], /r\.pdf names no format/],
    [
      () => [run.folder, '--out', join(run.folder, 'run.json')],
      /run\.json is not a report as omni wrote it, and would be lost/,
    ],
  ])('refuses bad input in one line (%#)', async (args, message) => {
    const { code, stderr } = await omni(['report', ...args()]);
    expect([code, stderr.trim().split('\n').length]).toEqual([2, 1]);
    expect(stderr).toMatch(message);
  });
});
