import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openDataset } from '../../src/store/open.js';
import { scenarioOf } from '../../src/trace/taxonomy.js';
import { readLines, TEST_DATA } from '../support/omni.js';

describe.skipIf(!TEST_DATA)("the authors' truths", () => {
  it.each([
    ['en', 'conformance/en/traces', 'en'],
    ['zh', 'conformance/zh/traces', 'zh'],
    ['real', 'data/omnibehavior/demo.json', 'en'],
  ])('are the stored outcomes of %s', async (set, source, language) => {
    const dataset = await openDataset(join(TEST_DATA, source));
    expect(dataset.manifest.language).toBe(language);
    for (const { id, time, scenario, truth } of readLines(join(TEST_DATA, 'conformance', set, 'targets.jsonl'))) {
      const [user, index] = id.split(':');
      const event = (await dataset.timeline(user, [Number(index)]))[0]!;
      expect([event.timeText, event.scenario], id).toEqual([time, scenario]);
      expect(event.tags.filter((tag) => ['noise', 'official_noise', 'bare'].includes(tag))).toEqual([]);
      const asked = scenarioOf(dataset.manifest.taxonomy, scenario).questions.filter(
        ({ key, official }) =>
          key in event.outcomes && (typeof official === 'object' ? event.tags.includes(official.askedIf) : !official),
      );
      const numbers = Object.entries(truth).flatMap(([key, value]) =>
        typeof value === 'string' ? [] : [[key, Number(value)]],
      );
      expect(Object.fromEntries(asked.map(({ key }) => [key, event.outcomes[key]])), id).toEqual(
        Object.fromEntries(numbers),
      );
    }
    dataset.close();
  });
});
