import { reproduceSection, SYNTHETIC_NOTICE } from '../../reports/blocks.js';
import { intervalChart } from '../../reports/charts.js';
import { formatFigure, percentOf } from '../../reports/format.js';
import type { Block, Folded, Report, Section, Statistic, Table } from '../../reports/report.js';
import { counted, shorten } from '../../src/base/strings.js';
import { type DialogueEnding, ENDINGS } from '../../src/dialogue/dialogue.js';
import { type Interval, MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { describeSettings } from './grading.js';
import type { DialogueRun } from './outcome.js';
import { DECIDERS, type Decider, USER_LAPSES, type UserLapse } from './outcome.js';
import { agentName, type DialogueScores } from './scores.js';

/** The page stays small enough to open. `dialogues.jsonl` has everything. */
const MAX_TRANSCRIPTS = 500;
const MAX_TEXT = 2000;
const MAX_RESULT = 300;

const DECIDED_BY: Record<Decider, string> = {
  accounts: 'the final state of the accounts',
  condition: "the task's stated condition",
  judge: 'a judge',
  agent: "the agent's own report",
};

const LAPSE_WORDS: Record<UserLapse, [name: string, rule: string]> = {
  earlyStop: ['Stopped early', 'It left while the agent waited for its answer.'],
  emptyTurn: ['Empty turn', 'It sent nothing.'],
  loop: ['Loop', 'It said one thing three times, to replies that differed.'],
  roleSlip: ['Out of role', 'It spoke as the agent, or of being simulated.'],
  withheld: ['Withheld a detail', 'The agent asked for it by name, and the right value never came.'],
};

const ENDING_WORDS: Record<DialogueEnding, string> = {
  done: 'The user thought that its goal was met',
  'gave-up': 'The user gave up',
  stopped: 'The user stopped, and claimed neither',
  agent: 'The agent ended it',
  cap: 'It reached the cap on turns',
  error: 'The agent crashed or ran into a limit',
};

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
      transcriptsSection(run),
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

function transcriptsSection({ dialogues, settings }: DialogueRun): Section {
  const shown = dialogues
    .toSorted((a, b) => Number(a.outcome?.success ?? true) - Number(b.outcome?.success ?? true))
    .slice(0, MAX_TRANSCRIPTS);
  const which = dialogues.length > shown.length ? `The first ${MAX_TRANSCRIPTS} dialogues` : 'Every dialogue';
  const blocks: Block[] = [
    {
      kind: 'text',
      text: `${which}, with failures first. Long texts are cut here, and whole in the run's dialogues.jsonl.`,
    },
    ...shown.map((each) => transcript(each, settings.repeats > 1)),
  ];
  return {
    title: 'Transcripts',
    blocks: shown.length > 0 ? blocks.map((block) => ({ ...block, detail: true, private: true })) : [],
  };
}

function transcript(
  { task, repeat, turns, ended, reason, outcome, lapses }: DialogueRun['dialogues'][number],
  isRepeated: boolean,
): Folded {
  const { goal, persona, details } = task.role;
  const lapsed = lapses.map((kind) => LAPSE_WORDS[kind][0].toLowerCase()).join(', ');
  const facts = {
    Goal: goal,
    Persona: persona,
    'Held back': Object.entries(details)
      .map(([name, value]) => `${name}: ${value}`)
      .join('; '),
    Ending: `${ENDING_WORDS[ended]}. ${reason}`,
    [outcome?.success ? 'Succeeded' : 'Failed']: outcome && `By ${DECIDED_BY[outcome.decidedBy]}. ${outcome.why}`,
  };
  const lines = turns.flatMap(({ role, content, calls = [], isGiven }) => [
    ...calls.map(
      ({ tool, input, output }) =>
        `    ${shorten(`${tool} ${JSON.stringify(input)}`, MAX_RESULT)}${output && ` → ${shorten(output, MAX_RESULT)}`}`,
    ),
    `${role === 'user' ? 'User' : 'Agent'}${isGiven ? ' (given)' : ''}: ${shorten(content, MAX_TEXT).replaceAll('\n', '\n  ') || '(nothing)'}`,
  ]);
  return {
    kind: 'folded',
    summary: [
      shorten(task.id, 40) + (isRepeated ? `, try ${repeat + 1}` : ''),
      outcome && (outcome.success ? 'succeeded' : 'failed'),
      lapsed && `user: ${lapsed}`,
      shorten(goal ?? turns.find(({ role }) => role === 'user')?.content ?? '', 60),
    ]
      .filter(Boolean)
      .join(' · '),
    blocks: [
      ...Object.entries(facts).flatMap(([name, text]): Block[] =>
        text ? [{ kind: 'text', text: `${name}: ${shorten(text, MAX_TEXT)}` }] : [],
      ),
      { kind: 'code', text: lines.join('\n') },
    ],
  };
}
