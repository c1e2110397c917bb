import { biasTallies } from '../../analyses/bias/tallies.js';
import { paperDifferences } from '../../analyses/paper.js';
import { memoryOf } from '../../analyses/scores.js';
import type { Grading } from '../../engine/grading.js';
import { at } from '../../src/base/collections.js';
import { canonicalJson } from '../../src/base/json.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { grade, gradeFloors } from '../../src/scoring/grade.js';
import { checkedMetrics, evalMetrics } from './metrics.js';

/** With every target taken, a seed draws nothing, and a sample is then a part of it. */
function hasOtherDraws(runs: readonly EvalRun[]): boolean {
  const sampled = runs.filter(({ cases }) => cases.some(({ weight }) => weight !== 1));
  return new Set(sampled.map(({ settings }) => settings.seed)).size > 1;
}

export const evalGrading: Grading<EvalRun> = {
  nouns: { cluster: 'user', case: 'target', row: 'question' },
  factsOf(run) {
    const { data, protocol, simulator, budget } = run.settings;
    const details = { model: simulator.model, memory: memoryOf(run), budget: String(budget) };
    return { data: { hash: data.hash, synthetic: data.synthetic }, protocol, details };
  },
  unlike: (first, second) =>
    `${first.name} uses the ${first.protocol} protocol and ${second.name} the ${second.protocol} one, so their scores do not compare. Run both with one --protocol.`,
  raw: (run) => ({ graded: grade(run), repeats: run.repeats }),
  calibrated(run) {
    const [own, constant] = [run.calibrated, run.calibratedConstant].map(
      (predictions) => predictions && { graded: grade({ ...run, predictions }), repeats: [predictions] },
    );
    return own && { ...own, constant };
  },
  floors: (run) =>
    Object.fromEntries(
      gradeFloors(run, run.floors).map(([name, graded]) => [
        name,
        { graded, repeats: [run.floors[name] ?? new Map()] },
      ]),
    ),
  metrics: evalMetrics,
  checked: checkedMetrics,
  biases: (run, rename) =>
    run.pickedByOutcome
      ? []
      : biasTallies({ ...run, cases: run.cases.map((each) => ({ ...each, user: rename(each.user) })) }),
  describe(runs) {
    const { data, protocol, periods } = at(runs, 0).settings;
    return {
      subject: `${data.name}${data.synthetic ? ' (synthetic)' : ''}, ${protocol} protocol`,
      notices: [
        protocol === 'official' &&
          'The official protocol can show no bias, and its scores reward saying yes too often. To choose a simulator, use --protocol strict.',
        protocol === 'strict' &&
          hasOtherDraws(runs) &&
          'The runs drew their targets with different seeds, so the shared ones stand for active users too little. Use one --seed.',
        runs.some(({ settings }) => canonicalJson(settings.periods) !== canonicalJson(periods)) &&
          'The runs have different periods, so a shared target may have had another past in each.',
      ],
    };
  },
  paperDifferences,
};
