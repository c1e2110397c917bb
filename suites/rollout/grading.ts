// Rollouts as columns of numbers, which is all that `compare` and `check` read and all that a reference keeps.
import type { Grading } from '../../engine/grading.js';
import { at, remembered } from '../../src/base/collections.js';
import { choose } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import type { Graded, Row } from '../../src/scoring/grade.js';
import { meanOf } from '../../src/scoring/measure.js';
import { type Metric, rowsOf } from '../../src/scoring/metric.js';
import { findingOf, judged } from '../../src/scoring/verdict/findings.js';
import type { Probe } from '../../src/scoring/verdict/probe.js';
import { type Activity, type SessionSet, sessionProbes, usersIn } from '../../src/scoring/verdict/sessions.js';
import { gapIn } from '../../src/scoring/verdict/totals.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { paired } from './paired.js';
import { isAsLogged, type RolloutRun } from './types.js';

const LENGTH = 'length';
const TOTAL = 'total ';
/** A column of steps is named `step TYPE KEY`. */
const STEP = /^step (flag|amount|skewed) (.*)$/s;

const column = (key: string, rows: Row[], extra = true): Graded => ({
  ...{ key, kind: 'number', needsJudge: false, extra, rows, unanswered: [] },
});

/** Every run has a row for each real step, so that runs pair. Its credit is 1 where the simulator got there and answered. */
function columnsOf(run: RolloutRun): Graded[] {
  const { sessions, activities, cap } = paired(run);
  const played = new Set(sessions.map(({ id }) => id));
  const stepsOf = ({ key, type }: Pick<Activity, 'key' | 'type'>): Graded =>
    column(
      `step ${type} ${key}`,
      sessions.flatMap(({ user, index, weight, real, free }) =>
        real.flatMap((deeds, step) => {
          const [truth, answer] = [deeds[key], free[step]?.[key]];
          const credit = Number(typeof answer === 'number');
          return typeof truth === 'number'
            ? [{ id: `${user}:${index + step}`, user, weight, truth, answer: answer ?? 0, credit }]
            : [];
        }),
      ),
    );
  const lengths = sessions.map(({ id, user, weight, real, length }) => ({
    id,
    user,
    weight,
    truth: real.length,
    answer: length,
    credit: cap,
  }));
  return [
    {
      ...column(LENGTH, lengths, false),
      unanswered: run.cases.flatMap(({ id, user }) => (played.has(id) ? [] : { id, user })),
    },
    ...activities
      .filter(({ adds }) => adds)
      .map(({ key }) =>
        column(
          TOTAL + key,
          sessions.map(({ id, user, weight, totals }) => ({ id, user, weight, truth: 0, answer: totals[key] ?? 0 })),
        ),
      ),
    ...(isAsLogged(run.settings) ? [{ key: LEAVES, type: 'flag' } as const, ...activities].map(stepsOf) : []),
  ];
}

/** The reverse of `columnsOf`. */
function setIn(graded: readonly Graded[]): SessionSet {
  const byId = (key: string): Map<string, Row> => new Map(rowsOf(graded, key).map((row) => [row.id, row]));
  const columns = graded.flatMap(({ key: name }) => {
    const [, type, key] = STEP.exec(name) ?? [];
    return key === undefined
      ? []
      : [{ key, label: key, type: type as Activity['type'], rows: byId(name), totals: byId(TOTAL + key) }];
  });
  const lengths = columns.some(({ rows }) => rows.size > 0) ? rowsOf(graded, LENGTH) : [];
  const sessions = lengths.map(({ id, user, weight, truth, answer }) => {
    const first = Number(id.slice(user.length + 1));
    const side = (value: (row: Row) => number | undefined) =>
      Array.from({ length: truth }, (_, step) => {
        const own = columns.map(({ key, rows }) => [key, rows.get(`${user}:${first + step}`)] as const);
        return Object.fromEntries(own.map(([key, row]) => [key, row && value(row)]));
      });
    const totals = Object.fromEntries(columns.map(({ key, totals }) => [key, totals.get(id)?.answer ?? 0]));
    return {
      user,
      weight,
      real: side((row) => row.truth),
      free: side((row) => (row.credit ? row.answer : undefined)),
      length: answer,
      totals,
    };
  });
  const activities = columns
    .filter(({ key }) => key !== LEAVES)
    .map(({ key, label, type, totals }) => ({ key, label, type, adds: totals.size > 0 }));
  return { sessions, activities, cap: lengths.at(0)?.credit ?? 0 };
}

const known = new WeakMap<readonly Graded[], { probes: Probe[]; users: string[] }>();

function probesIn(graded: readonly Graded[]): { probes: Probe[]; users: string[] } {
  return remembered(known, graded, () => {
    const set = setIn(graded);
    return { probes: sessionProbes(set), users: usersIn(set) };
  });
}

const GAP: Metric = {
  name: 'sessions',
  label: 'gap in sessions',
  of: (graded) => gapIn(probesIn(graded).probes, probesIn(graded).users),
  isFault: (graded) => findingOf(judged(probesIn(graded).probes)) === 'fault',
  ...{ better: 'lower', digits: 2, hasNoFloor: true, listed: true, ranks: true },
};

/** A simulated figure for each session. More is not better: which way to want it is the reader's call. */
function perSession(key: string, name: string, label: string): Metric {
  const of: Metric['of'] = (graded) =>
    meanOf(rowsOf(graded, key), {
      cluster: ({ user }) => user,
      value: ({ answer }) => answer,
      weight: ({ weight }) => weight,
    });
  return { name, label, of, better: 'neither', digits: 2, listed: true, hasNoFloor: true };
}

export const environmentName = ({ environment }: RolloutRun['settings']): string =>
  environment
    ? `${environment.name}${environment.options ? ` ${JSON.stringify(environment.options)}` : ''}`
    : 'logged scenes';

export const rolloutGrading: Grading<RolloutRun> = {
  nouns: { cluster: 'user', case: 'session', row: 'session' },
  factsOf: ({ settings }) => ({
    data: { hash: settings.data.hash, synthetic: settings.data.synthetic },
    protocol: `up to ${settings.maxSteps} steps`,
    details: {
      model: settings.simulator.model,
      memory: settings.memory,
      budget: String(settings.budget),
      environment: environmentName(settings),
    },
  }),
  unlike: (first, second) =>
    `${first.name} plays ${first.protocol} and ${second.name} ${second.protocol}, so their sessions do not compare. Run both with one --max-steps.`,
  raw: (run) => ({ graded: columnsOf(run), repeats: run.repeats }),
  metrics(graded, question) {
    const keys = graded.flatMap(({ key }) => (key.startsWith(TOTAL) ? key.slice(TOTAL.length) : []));
    if (question !== undefined) choose('--question', question, Object.fromEntries(keys.map((key) => [key, key])));
    const hasPeople = question === undefined && rowsOf(graded, `step flag ${LEAVES}`).length > 0;
    return [
      { ...perSession(LENGTH, LENGTH, 'session length'), ranks: true },
      ...keys.map((key) => ({
        ...perSession(TOTAL + key, key, `${key} a session`),
        question: key,
        ranks: key === question,
      })),
      ...(hasPeople ? [GAP] : []),
    ];
  },
  // Where people are the yardstick, a move toward them must not fail. The gap is both the score and the bias.
  checked(graded) {
    const all = rolloutGrading.metrics(graded);
    return all.includes(GAP)
      ? [
          { ...GAP, name: 'gaps', label: 'gaps', isFault: undefined },
          { ...GAP, ranks: false },
        ]
      : all;
  },
  describe(runs) {
    const differ = (part: (settings: RolloutRun['settings']) => unknown): boolean =>
      new Set(runs.map(({ settings }) => hashOf([part(settings)]))).size > 1;
    const environments = differ(({ environment }) => environment);
    return {
      subject: `sessions of ${at(runs, 0).settings.data.name}`,
      notices: [
        environments &&
          (differ(({ simulator, modelOptions, memory, memoryOptions, budget }) => [
            simulator,
            modelOptions,
            memory,
            memoryOptions,
            budget,
          ])
            ? 'The runs differ in their simulator as well as their environment, so a gap may be due to either.'
            : 'These are simulated users. Before you act on a gap, check the simulator with a rollout in the default environment.'),
        differ(({ seed }) => seed) &&
          'The runs have different seeds, so they share fewer sessions and no draws. Use one --seed.',
      ],
    };
  },
};
