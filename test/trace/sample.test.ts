import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { rendererOf } from '../../analyses/data/about.js';
import { sumBy } from '../../src/base/collections.js';
import { openDataset } from '../../src/store/open.js';
import type { Dataset } from '../../src/store/types.js';
import { loadTokenizer } from '../../src/text/tokenizer.js';
import { type SampleOverrides, sampleIdentity, writeSample } from '../../src/trace/sample/index.js';
import { scratch } from '../support/omni.js';

function written(overrides: SampleOverrides): string[] {
  const folder = scratch();
  writeSample(folder, overrides);
  return readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
}

describe('writeSample', () => {
  it('gives the same bytes for a seed, and others for another', () => {
    const first = written({ users: 2, events: 80 });
    expect(written({ users: 2, events: 80 })).toEqual(first);
    expect(written({ users: 3, events: 80 }).slice(0, 2)).toEqual(first);
    expect(written({ users: 2, events: 80, seed: 2 })[0]).not.toEqual(first[0]);
    expect(sampleIdentity()).toMatch(/^[0-9a-f]{64}$/);
  });

  it.each([1, 7, 150])('gives each of any number of users exactly %i events, with every blank filled', (events) => {
    const files = written({ users: 26, events });
    const histories = files.map((text) => Object.values<any>(JSON.parse(text))[0].action_history);
    expect(histories.map((history) => history.length)).toEqual(Array(26).fill(events));
    expect(new Set(histories.map((history) => JSON.stringify(history))).size).toBe(26);
    expect(files.join()).not.toMatch(/undefined|NaN|\{[A-Za-z]+\}/);
  });
});

describe('the sample', () => {
  let sample: Dataset;
  beforeAll(async () => {
    sample = await openDataset(undefined);
  });
  afterAll(() => sample.close());
  const one = async (sql: string) => Object.values((await sample.query<object>(sql))[0]!)[0];

  it('has every scenario and action, and a yes and a no to every yes-or-no question', async () => {
    expect(await one('SELECT count(DISTINCT scenario) FROM events')).toBe(6);
    const types = `SELECT unnest(json_extract_string(actions, '$[*].type')) AS type FROM events`;
    expect(await one(`SELECT count(DISTINCT type) FROM (${types})`)).toBe(22);
    const binary = sample.manifest.taxonomy.scenarios.flatMap((s) => s.questions).filter((q) => q.kind === 'binary');
    for (const { key } of binary)
      expect(await one(`SELECT count(DISTINCT outcomes['${key}']) FROM events`), key).toBe(2);
  });

  it('has histories past 128k tokens before the test period', async () => {
    const [tokenizer, renderer] = [await loadTokenizer(), rendererOf(sample)];
    for (const user of ['sample_002', 'sample_005', 'sample_009']) {
      const history = (await sample.timeline(user)).filter(
        ({ timeText, tags }) =>
          timeText >= '2025-09-01' && timeText < '2025-09-30' && !tags.some((tag) => tag.endsWith('noise')),
      );
      expect(
        sumBy(history, (event) => tokenizer.count(`${renderer.event(event)}\n`)),
        user,
      ).toBeGreaterThan(128_000);
    }
  });

  it('has people who differ, and who act on what their profile says', async () => {
    const rates = `SELECT avg(outcomes['video_liked']) AS rate FROM events GROUP BY user_id`;
    expect(await one(`SELECT max(rate) / (min(rate) + 0.01) FROM (${rates})`)).toBeGreaterThan(5);
    const watched = (tag: string) =>
      one(`SELECT avg(outcomes['video_watch_seconds']) FROM events
           WHERE user_id = 'sample_002' AND (context->>'caption') LIKE '%#${tag}'`);
    expect(await watched('gaming')).toBeGreaterThan(2 * (await watched('parenting')));
  });
});
