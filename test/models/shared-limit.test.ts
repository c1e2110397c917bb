import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { evaluate, sweep } from '../../api/index.js';
import { sumBy } from '../../src/base/collections.js';
import { openLimit } from '../../src/models/money/limit.js';
import { readJob } from '../../src/runs/folder.js';
import { shareLimit } from '../../src/runs/shared-limit.js';
import { committedIn } from '../../src/runs/usage.js';
import { readJson, scratch, startOmni } from '../support/omni.js';
import { priceFile, serve } from './harness.js';

function member(parent: string, name: string, dollars: number) {
  mkdirSync(join(parent, name));
  const others = shareLimit(join(parent, name), dollars);
  onTestFinished(others.close);
  return openLimit(dollars, others);
}

describe('a limit that runs share', () => {
  it('is never passed, and a run gives up only when its next request truly cannot fit', () => {
    const steps = fc.array(
      fc.record({ run: fc.nat(2), cents: fc.integer({ min: 1, max: 300 }), lands: fc.boolean() }),
      {
        minLength: 20,
        maxLength: 60,
      },
    );
    fc.assert(
      fc.property(steps, (all) => {
        const parent = scratch();
        const runs = ['a', 'b', 'c'].map((name) => ({ limit: member(parent, name, 10), flying: [] as number[] }));
        let spent = 0;
        for (const { run, cents, lands } of all) {
          const { limit, flying } = runs[run]!;
          const amount = lands ? flying.pop() : cents / 100;
          if (amount === undefined) continue;
          if (lands) {
            limit.add(-amount / 2);
            limit.fly('models', -amount);
            spent += amount / 2;
          } else if (limit.fits(amount)) {
            limit.add(amount);
            limit.fly('models', amount);
            flying.push(amount);
          } else if (flying.length === 0 && !limit.isWorthWaiting('models', amount)) {
            expect(spent + amount).toBeGreaterThan(10);
          }
          expect(spent + sumBy(runs, (each) => sumBy(each.flying, Number))).toBeLessThanOrEqual(10 + 1e-6);
        }
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('gives a run no room for having once passed the limit', () => {
    const limit = member(scratch(), 'own', 10);
    expect(limit.fits(1)).toBe(true);
    limit.add(12);
    limit.add(-2);
    expect(limit.fits(1)).toBe(false);
  });

  it('takes a claim from another machine at its word, and passes over files', () => {
    const parent = scratch();
    mkdirSync(join(parent, 'far'));
    const claim = { pid: 1, host: 'another', total: 8, flying: { models: 1, plugin: 2 } };
    writeFileSync(join(parent, 'far/.claim.json'), JSON.stringify(claim));
    writeFileSync(join(parent, 'notes.txt'), '');
    const limit = member(parent, 'own', 10);
    expect([2, 2.5].map(limit.fits)).toEqual([true, false]);
    // A plug-in's answer may itself be waiting for a model's request, which must not wait for it in turn.
    expect([3, 4].map((amount) => limit.isWorthWaiting('models', amount))).toEqual([true, false]);
    expect([5, 6].map((amount) => limit.isWorthWaiting('plugin', amount))).toEqual([true, false]);
  });

  it('holds for shards at work together, through a kill, and is nearly reached', async () => {
    const server = await serve(() => ({ usage: { input: 900, output: 10 }, delay: 20 }));
    const parts = scratch();
    const model = ['--model', 'openai:m', '--base-url', server.url, '--prices', priceFile(), '--no-cache'];
    const flags = '--protocol official --users 4 --budget 1k --max-tokens 60 --no-report --share-limit --max-cost 40';
    const start = (shard: number) =>
      startOmni(['eval', ...model, ...flags.split(' '), '--shard', `${shard}/2`, '--out', join(parts, `${shard}`)]);
    const [killed, other] = [start(1), start(2)];
    const usual = server.script;
    server.script = (seen) => {
      if (existsSync(join(parts, '1/.claim.json')) && seen.index > 3) killed.child.kill('SIGKILL');
      return usual(seen);
    };
    await Promise.all([killed.done, other.done]);
    server.script = usual;
    for (const { code, stderr } of await Promise.all([start(1).done, start(2).done])) {
      expect(stderr).toMatch('spending limit of $40');
      expect(code).toBe(1);
    }
    const committed = sumBy(['1', '2'], (name) => committedIn(readJob(join(parts, name)).journal));
    expect(server.requests.length * 0.91).toBeLessThanOrEqual(committed);
    expect(committed).toBeLessThanOrEqual(40);
    expect(committed).toBeGreaterThan(36);
    expect(readdirSync(join(parts, '1'))).not.toContain('.claim.json');
  });

  it('counts what a plug-in spent in a run that had no limit', async () => {
    const parts = scratch();
    const model = join(scratch(), 'dear.mjs');
    writeFileSync(
      model,
      `export default () => ({ answer: ({ target }) => ({ usage: { cost: 1 },
        answers: Object.fromEntries(target.questions.filter((q) => q.kind === 'binary').map((q) => [q.key, false])) }) });`,
    );
    const options = { model, protocol: 'official', users: 1, report: false } as const;
    await evaluate({ ...options, targets: 4, out: join(parts, 'first') });
    const second = await evaluate({ ...options, out: join(parts, 'second'), maxCost: 10, shareLimit: true });
    expect(second.reason).toMatch('limit of $10.00: $10.00 is spent');
    expect(sumBy(['first', 'second'], (name) => readJson(join(parts, name, 'scores.json')).usage.cost)).toBe(10);
  });

  it('is refused with no limit, and in a sweep', async () => {
    const out = join(scratch(), 'run');
    await expect(evaluate({ users: 1, shareLimit: true, out })).rejects.toThrow('Add --max-cost');
    expect(existsSync(out)).toBe(false);
    await expect(sweep({ shareLimit: true, maxCost: 1 })).rejects.toThrow('Leave out --share-limit');
  });
});
