// Leaderboards and checks, in a world whose truth is known.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readReference, writeReference } from '../../analyses/reference.js';
import { createWorld, SIMULATORS } from '../../bench/worlds.mjs';
import { checkPair, referenceOf } from '../../engine/check.js';
import { compareRuns } from '../../engine/compare.js';
import { seeded } from '../../src/base/random.js';
import { fitFloor, followFloor } from '../../src/scoring/floor/model.js';
import { omniBehavior } from '../../suites/omnibehavior/benchmark.js';
import { runOf } from '../scoring/sheets.js';
import { scratch } from '../support/omni.js';

const world = createWorld({ seeded, fitFloor, followFloor }, 'unequal activity', 200, 1);
const runNamed = (name: string) => {
  const answers = world.answersOf(name);
  return runOf(name, answers.cases, answers.predictions, { ...answers, floors: {} });
};
const runs = Object.fromEntries(Object.keys(SIMULATORS).map((name) => [name, runNamed(name)]));
type Run = (typeof runs)[string];
const perfect = runs.perfect!;
const cut = runs['true chances, cut for the best F1']!;
const bare = (run: Run): Run => ({
  ...run,
  predictions: new Map([...run.predictions].map(([id, { answers }]) => [id, { answers }])),
});
const few = (run: Run, count: number): Run => {
  const users = [...new Set(run.cases.map(({ user }) => user))].slice(0, count);
  return { ...run, cases: run.cases.filter(({ user }) => users.includes(user)) };
};

describe('a leaderboard', () => {
  it('puts the perfect simulator first of all, by faults and then by skill', () => {
    const { metric, standings } = compareRuns(omniBehavior, Object.values(runs));
    expect([metric, standings[0]!.name, standings[0]!.faults]).toEqual(['skill', 'perfect', []]);
    const [alone] = compareRuns(omniBehavior, [perfect]).standings;
    expect(alone!.againstFloor).toMatchObject({ outcome: 'higher', difference: alone!.value });
    for (const { name, rank, faults, behind } of standings.slice(1)) {
      expect([name, rank > 1, behind!.byFaults]).toEqual([name, true, true]);
      expect(faults).toContain(SIMULATORS[name].check);
    }
  });

  it('ranks by the paper’s score alone when that is asked for, which rewards the bias', () => {
    expect(compareRuns(omniBehavior, [perfect, cut], { names: ['behavior'] }).standings[0]!.name).toBe(cut.name);
  });

  it('uses the gaps where a run has no skill, and says so', () => {
    const [slight, gross] = [runs['hyperactive: twice the odds']!, runs['always yes, always 8 seconds']!];
    const { metric, standings, notices } = compareRuns(omniBehavior, [bare(perfect), slight, gross]);
    expect([metric, ...standings.map(({ name }) => name)]).toEqual(['gaps', 'perfect', slight.name, gross.name]);
    expect(notices.join()).toContain('no skill score for perfect');
  });

  it('gives a run nothing for having too few users to show its fault', () => {
    for (const count of [5, 12]) {
      const { standings } = compareRuns(omniBehavior, [perfect, few(runs['another user’s law']!, count)]);
      expect(standings[0]!.name).toBe('perfect');
    }
  });
});

describe('a check', () => {
  const saved = (run: Run) => {
    const file = join(scratch(), 'reference.json');
    writeReference(file, referenceOf(omniBehavior, run));
    return readReference(file);
  };
  const [candidate, reference] = [referenceOf(omniBehavior, perfect), saved(perfect)];

  // The first is what the paper's scores reward.
  it.each([cut.name, 'the opposite effect'])(
    'passes a move from "%s" to perfection, and fails the move back',
    (name) => {
      expect(checkPair(omniBehavior, candidate, saved(runs[name]!)).verdict).toBe('passed');
      const { verdict, lines } = checkPair(omniBehavior, referenceOf(omniBehavior, runs[name]!), reference);
      expect(verdict).toBe('failed');
      expect(lines.find((line) => line.name === `gap in ${SIMULATORS[name].check}`)!.faults).toEqual({
        run: true,
        reference: false,
      });
    },
  );

  it('reads the same skill from a saved reference as from its run', () => {
    const { lines } = checkPair(omniBehavior, candidate, reference);
    expect(lines.find(({ name }) => name === 'skill')).toMatchObject({ change: 0, interval: [0, 0], result: 'ok' });
  });

  it('lets a mended fault outweigh lost skill, and nothing else', () => {
    const timid = (given: any) => ({
      ...given,
      probabilities: Object.fromEntries(Object.keys(given.probabilities).map((key) => [key, 0.5])),
    });
    const run = referenceOf(omniBehavior, {
      ...perfect,
      predictions: new Map([...perfect.predictions].map(([id, given]) => [id, timid(given)])),
    });
    const skillOf = (against: typeof run) =>
      checkPair(omniBehavior, run, against).lines.find(({ name }) => name === 'skill')!.result;
    expect([skillOf(reference), skillOf(saved(runs['right rates, drawn apart']!))]).toEqual(['worse', 'outweighed']);
  });

  it('does not pass a faulty simulator that was run on a few users', () => {
    const thin = referenceOf(omniBehavior, few(runs['the opposite effect']!, 12));
    expect(checkPair(omniBehavior, thin, reference).verdict).not.toBe('passed');
  });
});
