// What holds for every export alike.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { evaluateAgent } from '../../api/agent/index.js';
import {
  check,
  compare,
  evaluate,
  evaluatePersona,
  loadRun,
  pruneCache,
  query,
  report,
  score,
  writeReport,
} from '../../api/index.js';
import { ROOT, readJson, readLines, scratch } from '../support/omni.js';

afterEach(() => vi.unstubAllEnvs());

test('the exports are these, and none may go', async () => {
  const names = (entry: object) => Object.keys(entry).sort().join(' ');
  expect(names(await import('../../api/index.js'))).toMatchInlineSnapshot(
    `"InputError OmniError analyzeChains analyzeCoverage analyzeDrift analyzeStats audit auditDialogues backtest buildPersonaSet cacheState check checkJudge compare countVotes curate estimate evaluate evaluatePersona exportData forecastEffects importData listTargets loadRun measureBias mergeShards predict previewData pruneCache query queryBatches rank report rollout runExperiment saveReference score scorePredictions showExchanges showPrompt startViewer sweep writeBallot writeFigures writePaper writeReport"`,
  );
  expect(names(await import('../../api/agent/index.js'))).toMatchInlineSnapshot(
    `"describeWorld evaluateAgent generateAgentTasks runDialogues scoreAgentResults serveWorld traverseServer"`,
  );
});

test('a program gets the fields that the docs describe, and none of the inner run', async () => {
  const options = { model: 'baseline:never', report: false, users: 1, targets: 1, budget: 2000, out: scratch() };
  const results = [await evaluate(options), await evaluateAgent({ limit: 1, report: false, out: scratch() })];
  for (const result of results) expect(Object.keys(result)).toEqual(['folder', 'state', 'scores']);

  const folder = join(ROOT, 'test/fixtures/formats/0.1.0/run');
  const { targets, ...run } = await loadRun(folder);
  const { release, command } = readJson(join(folder, 'run.json'));
  expect(run).toEqual({ folder, release, command, complete: true, notes: [expect.any(String)], warnings: [] });
  expect(Object.keys(targets[0]!).join(' ')).toBe('id user scenario truth weight prediction calibrated');
  expect([
    targets.map(({ id, prediction }) => ({ id, ...prediction })),
    targets.map(({ id, calibrated }) => ({ id, ...calibrated })),
  ]).toEqual(['predictions.jsonl', 'predictions.calibrated.jsonl'].map((name) => readLines(join(folder, name))));
});

test.each([
  ['persona', (out: string) => evaluatePersona({ model: 'baseline:first', out, report: false })],
  ['agent', (out: string) => evaluateAgent({ model: 'baseline:idle', limit: 2, out, report: false })],
])('a run of %s is read by the same exports as an evaluation', async (_, run) => {
  const { folder } = await run(scratch());
  expect(JSON.parse(JSON.stringify(await score(folder)))).toEqual({
    ...readJson(join(folder, 'scores.json')),
    version: 1,
  });
  expect((await query('SELECT 1', { data: folder })).synthetic).toBe(true);
  for (const read of [compare, report]) await expect(read([folder], { paper: true })).rejects.toThrow('does not apply');
  expect((await check(folder, { against: folder })).lines[0]).toMatchObject({ kind: 'score', change: 0 });

  // A report of other figures must not outlive them.
  await writeReport(await report([folder]), join(folder, 'report.html'));
  writeFileSync(join(folder, 'scores.json'), 'older');
  await run(folder);
  expect(existsSync(join(folder, 'report.html'))).toBe(false);
});

test('a report of persona runs ranks by the metric that is asked for', async () => {
  const folders = [];
  for (const model of ['baseline:longer', 'baseline:shorter'])
    folders.push((await evaluatePersona({ model, out: scratch(), report: false })).folder);
  expect((await report(folders, { metric: 'shorter_better' })).verdict[0]).toContain('best shorter better score: 100');
});

test('pruning reaches the names that a curation removed', async () => {
  const folder = scratch();
  vi.stubEnv('OMNI_CACHE_DIR', folder);
  mkdirSync(join(folder, 'curation/0123456789abcdef'), { recursive: true });
  await pruneCache({ all: true, kinds: ['curation'] });
  expect(existsSync(join(folder, 'curation/0123456789abcdef'))).toBe(false);
});
