import { reproduceSection, SYNTHETIC_NOTICE } from '../../reports/blocks.js';
import { casesSection } from '../../reports/cases/section.js';
import { intervalChart } from '../../reports/charts.js';
import { formatFigure, percentOf } from '../../reports/format.js';
import type { Report, Section, Statistic, Table } from '../../reports/report.js';
import { counted } from '../../src/base/strings.js';
import { ENDINGS } from '../../src/dialogue/dialogue.js';
import { type Interval, MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { dialogueCases } from './cases.js';
import { describeSettings } from './grading.js';
import type { DialogueRun } from './outcome.js';
import { DECIDERS, USER_LAPSES } from './outcome.js';
import { agentName, type DialogueScores } from './scores.js';
import { DECIDED_BY, ENDING_WORDS, LAPSE_WORDS } from './words.js';

const percent = (value: number | null, interval?: Interval | null): Statistic => percentOf(value, 1, interval);

function verdictLines(run: DialogueRun, scores: DialogueScores): string[] {
  const { success, cleanSuccess, intervals, failures, decidedBy, coverage, verdict } = scores;
  if (coverage.answered === 0) return ['No dialogue has ended, so there is no score.'];
  if (success === null) {
    const why = run.judge
      ? 'The judge has not decided any dialogue yet.'
      : 'Nobody decides success in this run. Add --judge MODEL to the same command, give the tasks a condition, or have the agent report it.';
    return [why, verdict.headline];
  }
  const deciders = DECIDERS.filter((name) => decidedBy[name] > 0);
  const who = deciders.map((name) => DECIDED_BY[name] + (deciders.length > 1 ? ` (${decidedBy[name]})` : ''));
  const blame = `Of ${counted(failures.agent + failures.user, 'failure')}, ${failures.user} came with a lapse of the simulated user.`;
  const clean =
    cleanSuccess === null
      ? 'It lapsed in every dialogue.'
      : `Where it had none, success is ${formatFigure(percent(cleanSuccess, intervals.cleanSuccess))}.`;
  return [
    `The agent's success is ${formatFigure(percent(success, intervals.success))}, as decided by ${who.join(' and ')}.`,
    ...(failures.user > 0 ? [`${blame} ${clean}`] : []),
    verdict.headline,
  ];
}

export function dialogueReport(run: DialogueRun, scores: DialogueScores): Report {
  const { coverage, people, tasks, decidedBy, endings, success } = scores;
  const { model, agent, turns } = run.settings;
  const open = coverage.asked - coverage.answered;
  return {
    title: 'Dialogues with a simulated user',
    subject: `${model.model} with ${agentName(agent.model)}`,
    subtitle: `${model.model} talks to ${agentName(agent.model)}: ${counted(coverage.answered, 'dialogue')} on ${counted(tasks, 'task')}`,
    verdict: verdictLines(run, scores),
    notices: [
      scores.synthetic && SYNTHETIC_NOTICE,
      model.model === 'baseline:scripted' &&
        'The scripted user recites its goal and answers by rule. Give --model to simulate one.',
      agent.model === 'baseline:oracle' &&
        'The oracle knows each solution, and fails only where the user does. Give --agent to test an agent.',
      open > 0 &&
        `Not ended, and in no score: ${open} of ${counted(coverage.asked, 'dialogue')}. Short ones end first, so these scores may be biased until the same command has finished them.`,
      success !== null &&
        decidedBy.nobody > 0 &&
        `Not decided, and in no success: ${counted(decidedBy.nobody, 'dialogue')}. They need --judge.`,
      endings.cap > coverage.answered / 10 &&
        `The cap of ${counted(turns, 'turn')} cut off ${counted(endings.cap, 'dialogue')}. --turns raises it.`,
      success !== null && people < MIN_CLUSTERS && tooFew(people, 'user'),
      ...run.notes,
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      successSection(scores),
      userSection(scores),
      endingsSection(run, scores),
      casesSection(run.folder, dialogueCases(run, scores)),
      reproduceSection(run, {
        rows: Object.entries({
          ...describeSettings(run.settings),
          Judge: run.judge?.model ?? 'none',
          Release: `omni-eval ${run.release}`,
        }),
        private: true,
      }),
    ].filter(({ blocks }) => blocks.length > 0),
  };
}

function successSection({ passK, cleanPassK }: DialogueScores): Section {
  const series = { 'All dialogues': passK, 'Where the user did not lapse': cleanPassK };
  const table: Table = {
    kind: 'table',
    columns: ['Measure', ...Object.keys(series)],
    rows: passK.map(({ k }) => [
      k === 1 ? 'Success' : `pass^${k}`,
      ...Object.values(series).map((all) => percent(all[k - 1]?.value ?? null, all[k - 1]?.interval)),
    ]),
    note: `Each task weighs the same, and 95% intervals resample users.${passK.length > 1 ? ' pass^k is the chance that k tries of one task all succeed.' : ''}`,
  };
  const chart = intervalChart({
    id: 'dialogue-pass',
    title: 'Reliability',
    caption: 'The chance that k tries of one task all succeed, with 95% intervals.',
    axis: { title: 'Percent', domain: [0, 100] },
    points: Object.entries(series).flatMap(([name, all]) =>
      all.map(({ k, value, interval }) => ({ label: `pass^${k}`, series: name, ...percent(value, interval) })),
    ),
  });
  return { title: 'Success', blocks: passK.length > 1 ? [table, chart] : passK.length > 0 ? [table] : [] };
}

function userSection({ user, lapses, coverage, success }: DialogueScores): Section {
  const figures: Table = {
    kind: 'table',
    columns: ['Turns', 'Words a turn', 'Details told unasked', 'Turns copied from examples'],
    rows: [
      [
        { value: user.turns, digits: 1 },
        { value: user.wordsPerTurn, digits: 1 },
        percent(user.volunteered),
        percent(user.copied),
      ],
    ],
    note: 'To set it beside real people: omni dialogue audit --real FILE --simulated RUN',
  };
  const found = USER_LAPSES.filter((kind) => lapses[kind].dialogues > 0);
  const table: Table = {
    kind: 'table',
    columns: ['Lapse', 'Dialogues', 'Failed', 'Rule'],
    rows: found.map((kind) => [
      LAPSE_WORDS[kind][0],
      lapses[kind].dialogues,
      success === null ? null : lapses[kind].failed,
      LAPSE_WORDS[kind][1],
    ]),
    note: 'Rules find the lapses, and never read the outcome. A user can spoil a dialogue in ways that they miss.',
  };
  return {
    title: 'The simulated user',
    blocks: coverage.answered === 0 ? [] : found.length > 0 ? [figures, table] : [figures],
  };
}

function endingsSection({ dialogues }: DialogueRun, { endings, success }: DialogueScores): Section {
  const rows = ENDINGS.filter((ending) => endings[ending] > 0).map((ending) => [
    ENDING_WORDS[ending],
    endings[ending],
    success === null ? null : dialogues.filter(({ ended, outcome }) => ended === ending && outcome?.success).length,
  ]);
  return {
    title: 'Endings',
    blocks: rows.length > 0 ? [{ kind: 'table', columns: ['Why it ended', 'Dialogues', 'Succeeded'], rows }] : [],
  };
}
