import { reproduceSection, SYNTHETIC_NOTICE } from '../../reports/blocks.js';
import { casesSection } from '../../reports/cases/section.js';
import { lineChart } from '../../reports/charts.js';
import { formatFigure, listed, percentOf } from '../../reports/format.js';
import type { Block, Cell, Report, Section, Table } from '../../reports/report.js';
import { verdictSection } from '../../reports/run/verdict.js';
import { usageTables } from '../../reports/usage.js';
import { counted, withCommas } from '../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { leakWarningsOf } from '../../src/store/shown-leaks.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { sessionCases } from './cases.js';
import { importCommand } from './log.js';
import type { PerSession, RolloutScores } from './scores.js';
import { activitiesIn } from './steps.js';
import type { RolloutRun } from './types.js';

const NAMES = { real: 'People', simulated: 'Running free', oneStep: 'One step at a time' } as const;
type Way = keyof typeof NAMES;
const MOST_CHARTS = 6;

const waysIn = ({ sessions }: RolloutScores): Way[] =>
  (Object.keys(NAMES) as Way[]).filter((way) => way !== 'oneStep' || sessions.length.oneStep !== null);

function meansTable(scores: RolloutScores): Table {
  const { length, actions, maxSteps } = scores.sessions;
  const ways = waysIn(scores);
  const row = (label: string, own: PerSession): Cell[] => [
    label,
    ...ways.map((way) => ({ value: own[way], interval: own.intervals[way] })),
  ];
  return {
    kind: 'table',
    columns: ['In a session', ...ways.map((way) => NAMES[way])],
    rows: [row('Steps', length), ...Object.values(actions).map((own) => row(own.label, own))],
    note: `Means over the first ${counted(maxSteps, 'step')}, with 95% intervals over users. A session that was cut short counts as censored.`,
  };
}

function leavingTable(scores: RolloutScores): Table {
  const ways = waysIn(scores);
  return {
    kind: 'table',
    columns: ['Leaving at', ...ways.map((way) => NAMES[way])],
    rows: scores.sessions.depths.map(({ steps, means }) => [
      steps,
      ...ways.map((way) => percentOf(means[LEAVES]?.[way] ?? null)),
    ]),
  };
}

function survivalChart(scores: RolloutScores): Block {
  return lineChart({
    id: 'survival',
    title: 'Who is still there',
    caption:
      'The share of sessions that reach each step. One step at a time is the curve that the simulator’s answers on real steps imply.',
    x: { title: 'Step', format: 'd' },
    y: { title: 'Sessions that reach it', format: '.0%', domain: [0, 1] },
    points: waysIn(scores).flatMap((way) =>
      scores.sessions.survival.map((each) => ({ x: each.step, y: each[way]?.reached ?? null, series: NAMES[way] })),
    ),
  });
}

function freeSection({ sessions: { worseFree } }: RolloutScores): Section[] {
  if (!worseFree?.length) return [];
  const table: Table = {
    kind: 'table',
    columns: ['Figure', NAMES.real, NAMES.oneStep, NAMES.simulated],
    rows: worseFree.map(({ figure, real, oneStep, free }) => [
      figure,
      ...[real, oneStep, free].map((value) => ({ value, digits: 3 })),
    ]),
    note: 'On the steps that both the real and the simulated session reached. A drift is the change each time the step doubles, and a pull is a correlation.',
  };
  return [{ title: 'Where running free is worse', blocks: [table] }];
}

function sentencesOf({ verdict, skill, intervals, sessions: { worseFree }, users }: RolloutScores): string[] {
  const [worst] = worseFree ?? [];
  return [
    verdict.headline,
    worst &&
      `Its own actions lead it astray: ${worst.figure} is further from people’s when it runs free than one step at a time.`,
    !worst &&
      worseFree &&
      users >= MIN_CLUSTERS &&
      'Running free is not shown to be worse than taking one step at a time.',
    skill !== null &&
      `Its skill at telling when people leave is ${formatFigure({ value: skill, interval: intervals.skill, digits: 1 })}, where the floor, a simple model of past rates and the scene, scores 0.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function noticesOf(scores: RolloutScores): string[] {
  const { planned, played, ended, maxSteps, unanswered } = scores.sessions;
  return [
    scores.synthetic && SYNTHETIC_NOTICE,
    scores.users < MIN_CLUSTERS && tooFew(scores.users),
    played < planned && `Only ${withCommas(played)} of ${counted(planned, 'session')} were played.`,
    ended.cap > 0 &&
      `${counted(ended.cap, 'simulated session')} reached the cap of ${counted(maxSteps, 'step')}, and would have gone on. --max-steps raises it.`,
    ended.failure > 0 &&
      `${counted(ended.failure, 'session')} stopped at a step that failed. A resume goes on from there.`,
    ended.environment > 0 && `The environment ended ${counted(ended.environment, 'session')}.`,
    unanswered.length > 0 &&
      `The simulator often gave no answer on ${listed(unanswered)}, so the verdict does not vouch for that.`,
    ...leakWarningsOf(scores),
  ].filter((notice) => typeof notice === 'string');
}

export function rolloutSummary(scores: RolloutScores): Report {
  const { played, steps } = scores.sessions;
  return {
    title: `Sessions of ${scores.model} on ${scores.data}`,
    subject: scores.model,
    subtitle: `${counted(scores.users, 'user')} · ${counted(played, 'session')} · ${counted(steps, 'simulated step')} · ${scores.environment}`,
    verdict: sentencesOf(scores),
    notices: noticesOf(scores),
    sections: [
      verdictSection(scores.verdict),
      { title: 'How long they stay', blocks: [meansTable(scores), leavingTable(scores), survivalChart(scores)] },
      ...freeSection(scores),
    ],
  };
}

function driftSection(run: RolloutRun, scores: RolloutScores): Section[] {
  const ways = waysIn(scores);
  const activities = activitiesIn(run.taxonomy);
  const { depths } = scores.sessions;
  const charts = activities.slice(0, MOST_CHARTS).map(({ key, label, type }) =>
    lineChart({
      id: `drift-${key}`,
      title: `“${label}” by depth`,
      caption:
        'Its mean in each band of steps, among the sessions that are still going. A point stands at its band’s first step.',
      x: { title: 'Step', format: 'd' },
      y: { title: label, ...(type === 'flag' && { format: '.0%' }) },
      points: ways.flatMap((way) =>
        depths.map(({ steps, means }) => ({
          x: Number(/\d+/.exec(steps)),
          y: means[key]?.[way] ?? null,
          series: NAMES[way],
          label: steps,
        })),
      ),
    }),
  );
  const rows = activities.flatMap(({ key, label }) =>
    depths.map(({ steps, means }): Cell[] => [
      label,
      steps,
      ...ways.map((way) => ({ value: means[key]?.[way] ?? null, digits: 3 })),
    ]),
  );
  const table: Table = { kind: 'table', columns: ['Question', 'At', ...ways.map((way) => NAMES[way])], rows };
  return rows.length > 0
    ? [{ title: 'Drift with depth', blocks: [...charts, { kind: 'folded', summary: 'Every figure', blocks: [table] }] }]
    : [];
}

export function rolloutReport(run: RolloutRun, scores: RolloutScores): Report {
  const summary = rolloutSummary(scores);
  const { memory, budget, seed, maxSteps, targets } = run.settings;
  const rows = Object.entries({ memory, budget, seed, 'most steps': maxSteps, 'sessions for each user': targets }).map(
    ([name, value]) => [name, String(value)],
  );
  const reproduce = reproduceSection(run, { rows });
  const log: Block = { kind: 'code', text: importCommand(run), private: true, detail: true };
  const sections = [
    ...summary.sections,
    ...driftSection(run, scores),
    casesSection(run.folder, sessionCases(run, scores)),
    { title: 'As a log', blocks: [log] },
    { ...reproduce, blocks: [...reproduce.blocks, ...usageTables(run.usage)] },
  ];
  return { ...summary, sections: sections.filter(({ blocks }) => blocks.length > 0) };
}
