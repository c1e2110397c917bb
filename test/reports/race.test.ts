import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { fieldOf, largestShare, runRace } from '../../analyses/race.js';
import { report } from '../../api/runs.js';
import { splitOf } from '../../src/tasks/split.js';
import { loadEvaluation } from '../../suites/omnibehavior/benchmark.js';
import { gridPoints } from '../../suites/omnibehavior/sweep/grid.js';
import { type SweepOptions, sweep } from '../../suites/omnibehavior/sweep/sweep.js';
import { withVaried } from '../../suites/omnibehavior/sweep/varied.js';
import { omniJson, readLines, scratch } from '../support/omni.js';
import { startServer, type TestServer } from '../support/server.js';
import { writeViewers } from './traces.js';

const USERS = 70;
let data: string;
let server: TestServer | undefined;
beforeAll(() => {
  data = writeViewers({ users: USERS, history: () => 8 });
});
afterEach(() => server?.close());

describe('--vary', () => {
  it('varies a temperature and the prompts, and resumes with nothing sent again', async () => {
    server = await startServer(() => undefined);
    const prompts = scratch();
    writeFileSync(join(prompts, 'instructions.txt'), 'Be this very person.');
    const model = ['--model', 'openai:m', '--base-url', server.url, '--users', '1', '--targets', '2', '--no-report'];
    const grid = ['--vary', 'temperature=0,0.7', '--vary', `prompts=default,${prompts}`, '--out', scratch()];
    const { settings } = await omniJson(['sweep', data, ...model, ...grid]);
    expect(settings.map(({ name }: any) => name).sort()).toEqual(
      [0, 0.7].flatMap((heat) => [prompts, 'default'].map((each) => `temperature=${heat} prompts=${each}`)).sort(),
    );
    const sent = server.requests.map(({ body, text }) => `${body.temperature} ${text.includes('this very person')}`);
    expect(sent.sort()).toEqual(['0 false', '0 true', '0.7 false', '0.7 true'].flatMap((each) => [each, each]));
    await omniJson(['sweep', data, ...model, ...grid]);
    expect(server.requests).toHaveLength(8);
  });

  it("keeps one setting's value from the others when the sweep resumes", async () => {
    const grid = { models: ['baseline:user-rate'], vary: { repeats: [2, null] } };
    const options = { data, ...grid, users: 2, targets: 1, out: scratch(), report: false };
    for (const _sitting of [1, 2]) {
      const { settings } = (await sweep(options)).sweep!;
      const repeats = settings.map(({ name, folder }) => [name, loadEvaluation(folder).settings.repeats]);
      expect(Object.fromEntries(repeats)).toEqual({ 'repeats=2': 2, 'repeats=default': 1 });
    }
  });

  it('runs a baseline once, whatever the temperature', () => {
    const points = gridPoints({ models: ['baseline:never', 'openai:m'], vary: { temperature: [0, 1] } });
    expect(points.map(({ endpoint }) => [endpoint.model, endpoint.temperature])).toEqual([
      ['baseline:never', undefined],
      ['openai:m', 0],
      ['openai:m', 1],
    ]);
  });

  it("keeps a varied summarizer on the user's own server", () => {
    const simulator = { model: 'openai:m', baseUrl: 'http://127.0.0.1:1/v1' };
    expect(withVaried({}, simulator, { summarizer: 'openai:s' }).summarizer).toEqual({
      ...simulator,
      model: 'openai:s',
    });
  });

  it.each([
    [{ temprature: [0] }, /--vary temprature is unknown. Use one of: .*temperature/],
    [{ seed: [1, 2] }, /same targets/],
    [{ budget: [1] }, /its own flag/],
    [{ ask: ['each', 'both'] }, /--vary ask cannot be "both"/],
    [{ topP: [0.5] }, /--vary top-p would change nothing/],
  ])('refuses %o', (vary, message) => {
    expect(() => gridPoints({ vary })).toThrow(message);
  });
});

describe('a race', () => {
  const field = fieldOf(
    Array.from({ length: 200 }, (_, user) => `u${user}`),
    1,
  );
  const names = [...'abcdefghijkl'];
  /** Scores rise along the alphabet, and every gap has this corrected p. */
  const rising =
    (adjustedP: number) =>
    async (some: readonly string[]): Promise<any> => ({
      ...{ metric: 'skill', digits: 2, lowerIsBetter: false },
      standings: some
        .toReversed()
        .map((name, place) => ({ name, value: -place, behind: place ? { difference: -place, adjustedP } : null })),
    });

  it('halves the settings and doubles the users, for under a third of the grid', async () => {
    const { rounds, finalists, share } = (await runRace(names, field, rising(1)))!;
    expect(rounds.map(({ standings }) => standings.length)).toEqual([12, 6, 3, 2]);
    expect(rounds.map(({ users }) => users)).toEqual(
      [8, 4, 2, 1].map((part) => Math.ceil(field.picking.length / part)),
    );
    expect([finalists, share]).toEqual([['l', 'k'], largestShare(12, field)]);
    expect(share).toBeLessThan(1 / 3);
  });

  it('ends once every other setting is shown to be behind', async () => {
    const { rounds, finalists } = (await runRace(names, field, rising(0.001)))!;
    expect([rounds.length, finalists]).toEqual([1, ['l', 'k']]);
  });

  it('picks the best setting without the test split, and scores it there alone', async () => {
    const folder = scratch();
    const [model, log] = [join(folder, 'trusting.mjs'), join(scratch(), 'asked')];
    writeFileSync(
      model,
      `import { appendFileSync } from 'node:fs';
      export default ({ options: { trust } }) => ({ stateless: true, answer({ person, target, recall }) {
        appendFileSync(${JSON.stringify(log)}, trust + ' ' + person.id + '\\n');
        const rate = (key) => recall.events.filter((event) => event.outcomes[key]).length / recall.events.length;
        const flags = target.questions.filter(({ kind }) => kind === 'binary');
        return { answers: Object.fromEntries(flags.map(({ key }) => [key, rate(key) > 0.5])),
          probabilities: Object.fromEntries(flags.map(({ key }) => [key, trust * rate(key) + (1 - trust) / 2])) };
      } });`,
    );
    const grid = { models: [model], modelOptions: { trust: [0, 0.3, 0.95, 0.6] }, budgets: [4000], metric: 'brier' };
    const options = { data, ...grid, race: true, targets: 2, out: join(folder, 'race'), report: false };
    const { best, race, comparison } = (await sweep(options)).sweep!;
    expect(best).toMatch(/trust=0\.95$/);
    const asked = readFileSync(log, 'utf8').trim().split('\n');
    const heldOut = asked.filter((line) => splitOf(line.split(' ')[1]!) === 'test');
    expect(asked.slice(-heldOut.length)).toEqual(heldOut);
    expect(new Set(heldOut.map((line) => line.split(' ')[0]))).toEqual(new Set(['0.95', '0.6']));
    expect(comparison.clusters).toBe(heldOut.length / 4);
    expect(asked.length / (4 * USERS * 2)).toBeCloseTo(race!.share, 9);

    const { title, verdict } = await report([options.out]);
    expect(title).toBe('A race of 4 settings');
    expect(verdict[0]).toMatch(`On ${comparison.clusters} other users`);
    expect(verdict[0]).toMatch(`${comparison.standings[0]!.value}`);
  });

  it('resumes after a stop, and leaves runs that the whole grid can finish', async () => {
    const interrupt = new AbortController();
    server = await startServer(({ index }) => {
      if (index === 40) interrupt.abort();
      return undefined;
    });
    const grid = { models: [{ model: 'openai:m', baseUrl: server.url }], vary: { temperature: [0, 0.5, 1] } };
    const options = { data, ...grid, race: true, targets: 1, cache: false, out: scratch(), report: false };
    expect(await sweep({ ...options, signal: interrupt.signal })).toMatchObject({
      state: 'interrupted',
      sweep: undefined,
    });
    await expect(report([options.out])).rejects.toThrow('has not finished its race');
    const { race } = (await sweep(options)).sweep!;
    expect(server.requests).toHaveLength(Math.round(race!.share * 3 * USERS));
    expect((await sweep({ ...options, race: false })).sweep!.comparison.clusters).toBe(USERS);
    expect(server.requests).toHaveLength(3 * USERS);
  });

  it("gives a file's results to the one setting that waits for them", async () => {
    const [requestsOut, results] = [join(scratch(), 'requests.jsonl'), join(scratch(), 'results.jsonl')];
    const grid = { models: ['openai:m'], budgets: [8000, 16000], race: true, targets: 1, requestsOut };
    const notices: string[] = [];
    const options = {
      data,
      ...grid,
      cache: false,
      out: scratch(),
      report: false,
      onNotice: notices.push.bind(notices),
    };
    await sweep(options);
    server = await startServer(() => undefined);
    const headers = { 'content-type': 'application/json' };
    for (const _setting of [1, 2]) {
      const lines = readLines(requestsOut).map(async ({ custom_id, body }) => {
        const reply = await fetch(`${server!.url}/chat/completions`, {
          method: 'POST',
          headers,
          body: JSON.stringify(body),
        });
        return JSON.stringify({ custom_id, response: { status_code: 200, body: await reply.json() } });
      });
      writeFileSync(results, (await Promise.all(lines)).join('\n'));
      await sweep({ ...options, resultsIn: [results] });
    }
    expect(notices.filter((text) => text.startsWith('Wrote')).length).toBe(3);
    expect(notices.join()).not.toContain('No line');
  });

  it.each<[SweepOptions, RegExp]>([
    [{ users: 15 }, /needs 10 users to pick on and 10 in the test split/],
    [{ split: 'dev' }, /Leave out --split/],
    [{ calibrate: true }, /Calibrate the winner/],
    [{ budgets: [1000] }, /two settings or more/],
  ])('refuses %o', async (own, message) => {
    await expect(sweep({ data, race: true, out: scratch(), ...own })).rejects.toThrow(message);
  });
});
