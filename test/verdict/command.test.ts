import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { biasOfRun } from '../../analyses/bias/study.js';
import { scoreRun } from '../../analyses/scores.js';
import { seeded } from '../../src/base/random.js';
import { isExpectation } from '../../src/scoring/floor/forecast.js';
import { fitFloor, followFloor } from '../../src/scoring/floor/model.js';
import type { Question } from '../../src/trace/taxonomy.js';
import { loadEvaluation } from '../../suites/omnibehavior/benchmark.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { scorePredictions } from '../../suites/omnibehavior/results/score-predictions.js';
import { omni, ROOT, readJson, scratch } from '../support/omni.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

const CHANCES = [0.05, 0.5, 0.95];
const random = seeded('hints');
const rows = grid(40, 60, () => {
  const hint = Math.floor(3 * random());
  return { hint: 'abc'[hint], clicked: Number(random() < CHANCES[hint]!), spent: Math.round(20 * random()) };
});
const data = await importRows(rows, { amounts: ['spent'] });
const options = { data, protocol: 'strict', model: 'baseline:user-rate', targets: 10 } as const;
const out = scratch();
const { run, scores } = await evaluate({ ...options, out });

async function scored(answerOf: (hint: number) => object) {
  const lines = run!.cases.map(({ id, scene }) =>
    JSON.stringify({ id, ...answerOf('abc'.indexOf(String(scene.context.hint))) }),
  );
  return (await scorePredictions(writeScratch('answers.jsonl', lines.join('\n')), options)).scores!;
}

describe('an evaluation', () => {
  it('opens with the same verdict in the terminal, the report and the JSON', async () => {
    const { verdict, skill, intervals } = readJson(join(out, 'scores.json'));
    expect(verdict.checks.response.text).toContain('“hint”');
    expect(verdict.faults).toEqual(['rates', 'response']);
    expect([intervals.skill[0] < skill, intervals.skill[1] < 0]).toEqual([true, true]);
    const terminal = (await omni(['score', out])).stdout.split('\n\n')[1]!.replace(/\s+/g, ' ');
    expect(terminal.startsWith(`${verdict.headline} Its skill is ${skill.toFixed(0).slice(0, 2)}`)).toBe(true);
    const page = readFileSync(join(out, 'report.html'), 'utf8');
    expect(page.replace(/<\/?a\b[^>]*>/g, '')).toContain(verdict.headline.split(':')[0]);
    expect(page).toMatch(/href="#fault=response-1"[^>]*>It /);
    expect(page.replace(/<\/?a\b[^>]*>/g, '')).toContain(verdict.checks.response.text);
  });

  it('gives its own predictions the same verdict and skill', async () => {
    const again = await scorePredictions(join(out, 'predictions.jsonl'), options);
    expect(again.scores).toMatchObject({ verdict: scores!.verdict, skill: scores!.skill });
  });

  it('that was stored without the floor scores with no skill, and gains it if it is resumed', async () => {
    const folder = scratch();
    await evaluate({ ...options, out: folder, report: false });
    const file = join(folder, 'journal.jsonl');
    const lines = readFileSync(file, 'utf8')
      .split('\n')
      .filter((line) => !line.includes('"forecast"'));
    writeFileSync(file, lines.join('\n'));
    const old = JSON.parse((await omni(['score', folder, '--json'])).stdout);
    expect(old).toMatchObject({ skill: null, subject: { complete: true }, verdict: { faults: ['rates', 'response'] } });
    writeFileSync(
      file,
      lines
        .toSpliced(
          lines.findLastIndex((line) => line.includes('"type":"answer"')),
          1,
        )
        .join('\n'),
    );
    expect((await evaluate({ ...options, out: folder, report: false })).scores!.skill).toBe(scores!.skill);
  });

  it('draws no finding from the official sample', async () => {
    const made = await evaluate({
      protocol: 'official',
      model: 'baseline:always',
      targets: 4,
      out: scratch(),
      report: false,
    });
    expect(made.scores).toMatchObject({ skill: null, verdict: { faults: [] } });
    const findings = JSON.stringify([made.scores!.verdict, biasOfRun(made.run!)]).match(/"finding":"\w+"/g);
    expect([...new Set(findings)]).toEqual(['"finding":"untested"']);
  });
});

it('a stored run keeps its skill, from its own forecasts and second draws', () => {
  const stored = loadEvaluation(join(ROOT, 'test/fixtures/formats/0.2.0/skill'));
  expect(scoreRun(stored)).toMatchObject({ skill: -20.81, skills: { floor: 1 } });
});

describe('the floor', () => {
  it('stays a number on amounts that are absurdly large', () => {
    const question = { key: 'spent', kind: 'number', max: 1e300 } as Question;
    const taxonomy = { scenarios: [{ key: 'log', fields: [], questions: [question] }] } as any;
    const events = Array.from({ length: 100 }, (_, time): any => {
      const outcomes = { spent: time % 3 ? 1e300 : -1e300 };
      return { scenario: 'log', time, precision: 'millisecond', context: {}, tags: [], outcomes };
    });
    const target = { id: 'u:99', user: 'u', scene: events[99], questions: [question] };
    const { questions } = followFloor(fitFloor(taxonomy, [events]))(target, events.slice(0, 99));
    expect(isExpectation(questions.spent)).toBe(true);
  });

  it('is fixed: a change to these figures needs a new FLOOR_VERSION', () => {
    const { version, questions } = run!.forecasts!.get(run!.cases[9]!.id)!;
    const { quantiles = [], past } = questions.spent!;
    expect(
      [version, questions.clicked, past, quantiles[1], quantiles[7], quantiles[13]]
        .map((each) => JSON.stringify(each))
        .join(' '),
    ).toMatchInlineSnapshot(`"1 {"chance":0.9214,"past":0.05504} 0.03014 1.116 2.383 2.947"`);
  });

  it('leaves nothing to gain from reading a telling field', async () => {
    const { skills, skill } = await scored((hint) => ({
      answers: { clicked: hint > 0, spent: 10 },
      probabilities: { clicked: CHANCES[hint] },
    }));
    // Against past rates alone it would be about 54.
    expect(Math.abs(skills.components.log_binary!.value!)).toBeLessThan(4);
    expect([skill, skills.components.log_continuous!.lacks]).toEqual([null, 'draws']);
  });

  it('does not move with a target’s own outcome, a later one, or the users that a run takes', async () => {
    const changed = rows.map((row, place) => (place % 60 < 40 ? row : { ...row, clicked: 1, spent: 900 }));
    const other = await evaluate({
      ...options,
      data: await importRows(changed, { amounts: ['spent'] }),
      ...{ users: 5, targets: 'all', out: scratch(), report: false },
    });
    const shared = run!.cases.filter(({ id }) => other.run!.forecasts!.has(id));
    const isSame = ({ id }: { id: string }) =>
      JSON.stringify(run!.forecasts!.get(id)) === JSON.stringify(other.run!.forecasts!.get(id));
    expect(shared.length).toBe(50);
    expect(shared.map(isSame)).toEqual(shared.map(({ index }) => index <= 40));
  });
});

it('there is no headline from a part of the components', async () => {
  const part = await scored(() => ({ answers: { clicked: true }, probabilities: { clicked: 0.5 } }));
  expect(part.components.log_binary).toBeGreaterThan(0);
  expect(part).toMatchObject({ skill: null, behavior: null, overall: null });
  expect(part.verdict.checks.rates.text).toContain('leaves “spent” unanswered 100% of the time');
});
