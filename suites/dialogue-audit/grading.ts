// Two audits share their people but no simulated dialogue, so there are no answers to pair. Each figure is kept instead
// as its jackknife's pseudo-values over fixed groups of clusters. A person or a task falls in the same group in any
// run, so what two runs share is paired, and a reference is small and holds no text.
import type { Grading } from '../../engine/grading.js';
import { at, sumBy } from '../../src/base/collections.js';
import { drawFor } from '../../src/base/hash.js';
import { STYLE_FAMILIES } from '../../src/dialogue/features.js';
import { levelOf, shiftsOf } from '../../src/dialogue/gaps.js';
import { likenessMeasure } from '../../src/dialogue/likeness.js';
import { gapSizeOf } from '../../src/dialogue/talk.js';
import { listsHash } from '../../src/dialogue/word-lists.js';
import type { Graded } from '../../src/scoring/grade.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { averageOf, type Measure, meanOf, sumOf } from '../../src/scoring/measure.js';
import { type Metric, rowsOf } from '../../src/scoring/metric.js';
import { type Decided, studiesOf } from './studies.js';
import { type DialogueAuditRun, sideOf } from './types.js';

const GROUPS = 100;
const FAULT = 'fault';

/** A row's credit is the count of clusters that the figure really rests on. */
function columnOf(key: string, measure: Measure | null | undefined, clusters: number): Graded {
  const shifts = measure ? shiftsOf(measure) : new Map<string, number>();
  const moves = new Float64Array(GROUPS);
  for (const [cluster, shift] of shifts) (moves[Math.floor(drawFor('group', cluster) * GROUPS)] as number) += shift;
  const centre = sumBy(moves, Number) / GROUPS;
  const rows = measure
    ? [...moves].map((move, group) => ({
        ...{ id: `${group}:0`, user: String(group), weight: 1, truth: 0, credit: clusters },
        answer: measure.value - (GROUPS - 1) * (move - centre),
      }))
    : [];
  return { key, kind: 'number', needsJudge: false, extra: key !== 'lapses', rows, unanswered: [] };
}

const inPoints = (measure: Measure | undefined): Measure | undefined => measure && sumOf([[100, measure]]);

function columnsOf(run: DialogueAuditRun): Graded[] {
  const { whole, simulators } = studiesOf(run);
  const each = simulators.length > 0 ? simulators.map(([, own]) => own) : [whole];
  const mean = (of: (decided: Decided) => Measure | null | undefined): Measure | null =>
    averageOf(each.map((own) => of(own) ?? null));
  const { real, simulated } = whole.study.features.turnsPerDialogue ?? {};
  const ours = simulated?.clusters ?? 0;
  const both = Math.min(ours, real?.clusters ?? ours);
  const lapses = ({ study }: Decided): Measure | undefined =>
    levelOf(
      study.simulated.map(({ cluster, weight, spoken }) => ({
        cluster,
        top: weight * Number(spoken.lapses.length > 0),
        bottom: weight,
      })),
      true,
    )?.measure;
  return [
    columnOf(
      'lapses',
      mean((own) => inPoints(lapses(own))),
      ours,
    ),
    columnOf(
      'likeness',
      mean(({ study }) => likenessMeasure(study)),
      both,
    ),
    columnOf(
      'auc',
      mean(({ study }) => study.discrimination?.auc),
      both,
    ),
    columnOf(
      'talk',
      mean(({ judged }) => gapSizeOf(judged)),
      both,
    ),
    columnOf(
      'success',
      mean(({ study }) => inPoints(study.outcomes?.success.simulated?.measure)),
      ours,
    ),
    ...STYLE_FAMILIES.map((family) =>
      columnOf(
        family,
        mean(({ study }) => likenessMeasure(study, family)),
        both,
      ),
    ),
    columnOf(FAULT, { value: whole.verdict.faults.length, terms: [] }, both),
  ];
}

function metricOf(name: string, more: Partial<Metric>): Metric {
  const of: Metric['of'] = (graded) =>
    meanOf(rowsOf(graded, name), {
      // Groups of too few clusters must not pass for many.
      cluster: ({ user, credit = 0 }) => (credit < MIN_CLUSTERS ? '' : user),
      value: ({ answer }) => answer,
    });
  return { name, of, better: 'higher', digits: 1, hasNoFloor: true, listed: true, ...more };
}

const isFault = (graded: readonly Graded[]): boolean => (rowsOf(graded, FAULT).at(0)?.answer ?? 0) > 0;

const METRICS = [
  metricOf('lapses', { better: 'lower', ranks: true }),
  metricOf('likeness', { ranks: true }),
  metricOf('auc', { better: 'lower', digits: 3, margin: 0.05 }),
  metricOf('talk', { label: 'gap in talk', better: 'lower', digits: 2, isFault }),
  metricOf('success', { better: 'neither' }),
  ...STYLE_FAMILIES.map((family) => metricOf(family, { label: `likeness in ${family}`, listed: false })),
];

export const auditGrading: Grading<DialogueAuditRun> = {
  nouns: { cluster: 'group', case: 'dialogue', row: 'dialogue' },
  factsOf: ({ settings: { real, simulated, allSystems, judge } }) => ({
    data: { hash: real?.hash ?? 'none', synthetic: false },
    protocol: `people ${real?.hash ?? 'none'}, words ${listsHash()}${allSystems ? ', all systems' : ''}`,
    details: { simulated: simulated.name, judge: judge?.endpoint.model ?? 'none' },
  }),
  unlike: (first, second) =>
    `${first.name} and ${second.name} were not set against the same real dialogues in the same way. Audit both with one --real file, the same flags and this release.`,
  raw(run) {
    const { length } = run.sides.simulated;
    return {
      graded: columnsOf(run),
      repeats: run.repeats.map((outputs) => new Map([...outputs].filter(([id]) => sideOf(id) === 'simulated'))),
      coverage: { asked: length, answered: length },
    };
  },
  metrics: (graded) => METRICS.filter(({ name }) => rowsOf(graded, name).length > 0),
  // The agent's success is no fault of the simulator's, but for its gap from people's, which is in `talk`.
  checked: (graded) =>
    METRICS.filter(({ name, listed }) => listed && name !== 'success' && rowsOf(graded, name).length > 0),
  describe(runs) {
    const studies = runs.map(studiesOf);
    const { real } = at(runs, 0).settings;
    return {
      subject: real ? `dialogues set against ${real.name}` : 'simulated dialogues, with no real side',
      notices: [
        `People, tasks and dialogues are dealt into ${GROUPS} groups, which the intervals resample. Twice the groups means twice the dialogues.`,
        studies.some(({ simulators }) => simulators.length > 0) &&
          'A run of several simulators stands here by their mean.',
        new Set(studies.map(({ whole }) => String(whole.study.systems))).size > 1 &&
          'The runs met different systems, so each faces other dialogues of the people.',
      ],
    };
  },
};
