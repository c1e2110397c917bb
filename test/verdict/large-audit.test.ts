// A table past the limit of rows is read in another way, so small ones are read in both, and must agree.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, compare, measureBias, query, report, score } from '../../api/index.js';
import { seeded } from '../../src/base/random.js';
import { auditTable } from '../../suites/audit/audit.js';
import { omni, ROOT, readJson, scratch } from '../support/omni.js';
import { writeScratch } from '../support/tables.js';

const COLUMNS = { user: 'who', real: 'real', simulated: 'twin', question: 'asked', arm: 'arm', item: 'item' };
const run = (file: string, mostRows: number, more = {}) =>
  auditTable(file, { ...COLUMNS, out: scratch(), report: false, ...more }, mostRows);
const large = (file: string, more = {}) => run(file, 0, more);

/** 60 people meet 6 items, some twice, in no order. The twin skips some, and `eagerness` is added to its clicks. */
function table(eagerness: number, { chances = false } = {}): string {
  const [people, twins] = [seeded('people'), seeded('twins')];
  const lines = Array.from({ length: 60 * 9 }, (_, place) => {
    const [user, item] = [place % 60, Math.floor(people() * 7)];
    const arm = people() < 0.5 ? 'a' : 'b/c';
    const click = 0.1 + 0.5 * (user % 2) + (arm === 'a' ? 0.2 : 0);
    const act = (draw: () => number, more: number) => {
      const clicked = draw() < click + more;
      const stars = 1 + Math.floor(draw() * (clicked ? 5 : 3));
      return {
        clicked: +clicked,
        liked: clicked && draw() < 0.5 ? 'yes' : 'no',
        stars,
        watched: Math.round(2 / draw()),
      };
    };
    const stated = { clicked: Math.max(0, click - 0.3 + 0.5 * twins()).toFixed(2), liked: (click / 2).toFixed(1) };
    const [real, twin] = [act(people, 0), { ...act(twins, eagerness), ...(chances && stated) }];
    return Object.entries(real).map(([key, value]) => {
      const given = ['', 'I cannot say', 'NA'][Math.floor(twins() * 40)] ?? twin[key as 'stars'];
      return `u ${user},${item < 6 ? `i${item}` : ''},${arm},${key},${people() < 0.05 ? '' : value},${given}`;
    });
  });
  return writeScratch('answers.csv', ['who,item,arm,asked,real,twin', ...lines.flat()].join('\n'));
}
const files = [table(0), table(0.4)];
const [small, big] = await Promise.all([1e6, 0].map((most) => Promise.all(files.map((file) => run(file, most)))));
const [good, bad] = big!.map(({ folder }) => folder) as [string, string];

describe('the audit of a large table', () => {
  it('has the verdict and the figures of a small one', () => {
    for (const [place, { scores }] of small!.entries()) {
      const { slices: _, judging, context, sent, cachedAnswers, warnings, ...shared } = scores!;
      expect(big![place]!.scores).toMatchObject(JSON.parse(JSON.stringify(shared)));
    }
    const { verdict, warnings } = big![1]!.scores!;
    expect(Object.values(verdict.checks).filter(({ tested }) => tested > 0)).toHaveLength(4);
    expect([verdict.faults, warnings]).toEqual([
      expect.arrayContaining(['rates']),
      [expect.stringContaining('cannot')],
    ]);
  });

  it('scores chances alike, and draws answers from them', async () => {
    const file = table(0, { chances: true });
    const [theirs, ours] = await Promise.all([run(file, 1e6), large(file, { report: true })]);
    for (const key of ['clicked', 'liked']) {
      const { f1, precision, recall, accuracy, simulated, ...ofChances } = theirs.scores!.questions[key]!;
      expect(ours.scores!.questions[key]).toMatchObject(ofChances);
    }
    const sql = "SELECT avg(answer) AS drawn, avg(probability) AS stated FROM answers WHERE question = 'clicked'";
    const [{ drawn, stated }] = (await query(sql, { data: ours.folder })).rows as any;
    expect(Math.abs(drawn - stated)).toBeLessThan(0.06);
    expect(readFileSync(join(ours.folder, 'report.html'), 'utf8')).toContain(
      'Do the probabilities mean what they say?',
    );
  });

  it('is scored, compared, checked, reported and queried from its folder', async () => {
    expect(await score(good)).toEqual(readJson(join(good, 'scores.json')));
    const standings = async (folders: string[]) =>
      (await compare(folders)).standings.map(({ name, folder, details, ...figures }) => figures);
    expect(await standings([good, bad])).toEqual(await standings(small!.map(({ folder }) => folder)));
    expect((await report([bad], { text: false })).verdict[0]).toBe(big![1]!.scores!.verdict.headline);
    const sql = `SELECT user_id, question, count(*) AS n, count_if(answered) AS given, sum(truth) AS real, sum(answer) AS twin
      FROM answers GROUP BY ALL ORDER BY ALL`;
    expect((await query(sql, { data: good })).rows).toEqual((await query(sql, { data: small![0]!.folder })).rows);
    await expect(check(bad, { against: good })).rejects.toThrow(/over a million rows/);
    await expect(measureBias([good])).rejects.toThrow(/over a million rows/);
  });

  it('keeps a folder for its own table, and mends a damaged one', async () => {
    const { folder, scores } = await large(files[0]!);
    await expect(large(files[1]!, { out: folder })).rejects.toThrow(/the simulated answers/);
    const journal = join(folder, 'journal.jsonl');
    writeFileSync(journal, readFileSync(journal, 'utf8').replace('{"type":"block"', 'lost'));
    await expect(score(folder)).rejects.toThrow(/does not hold all of its answers/);
    await large(files[0]!, { out: folder });
    expect(await score(folder)).toEqual(scores);
  });

  it('leaves out a question in words, and says so', async () => {
    const file = writeScratch(
      'a.csv',
      'who;asked;real;twin\n1;why;cheap;dear\n1;pay;2,5;3,5\n2;pay;4,5;yes\n3;pay;NA;1',
    );
    const { scores } = await large(file, { arm: undefined, item: undefined });
    expect([scores!.questions, scores!.warnings]).toEqual([
      { pay: expect.objectContaining({ n: 1, unanswered: 1, mae: 1 }) },
      [expect.stringMatching(/line 4: “yes”/), expect.stringMatching(/Left out 1 question .* “why”/)],
    ]);
  });

  it.each([
    ['1,3,3\n2,4,4\n3,lots,1', {}, /line 4: the real answer “lots” is unlike/],
    ['1,3,3\n2,yes,4', {}, /line 3: the real answer “yes” is unlike/],
    ['1,1,0\n2,0,70', {}, /line 3: the simulated answer is 70/],
    ['1,1,0\n,1,0', {}, /line 3: “who” is empty/],
    ['1,1,0\n1.23457E+17,1,0', {}, /line 3: .* a spreadsheet has rounded it/],
    ['1,1,0\n2,1', {}, /line 3 has too few cells/],
    ['1,,0', {}, /no answer in “real”/],
    ['1,tea,tea', {}, /limit for answers in words/],
    ['1,1,0', { slate: 'who' }, /limit with --slate/],
  ])('refuses %j', async (rows, more, message) => {
    const options = { user: 'who', real: 'real', simulated: 'twin', out: scratch(), ...more };
    await expect(auditTable(writeScratch('bad.csv', `who,real,twin\n${rows}`), options, 0)).rejects.toThrow(message);
  });

  it('opens a stored one', async () => {
    const folder = join(ROOT, 'test/fixtures/formats/0.2.0/large-audit');
    const { stdout } = await omni(['score', folder, '--json']);
    expect(JSON.parse(stdout).questions).toEqual(readJson(join(folder, 'scores.json')).questions);
  });
});
