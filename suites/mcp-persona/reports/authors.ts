import { reproduceSection } from '../../../reports/blocks.js';
import { casesSection } from '../../../reports/cases/section.js';
import { formatFigure } from '../../../reports/format.js';
import type { Block, Report, Section } from '../../../reports/report.js';
import { sumBy } from '../../../src/base/collections.js';
import { counted } from '../../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../../src/scoring/inference.js';
import type { AuthorsRun } from '../authors/run.js';
import type { AuthorsRunScores, AuthorsScores } from '../authors/scores.js';
import type { Needs } from '../authors/servers.js';
import { describeSettings } from '../run/run.js';
import { judgedCases } from './cases.js';
import { headlineTable, metricFigure, passTables } from './run.js';

type Scores = Omit<AuthorsScores, 'missing'>;

const TITLE = "MCP-Persona: the authors' tasks";

const headline = (scores: Scores): string =>
  `Checkpoint accuracy is ${formatFigure(metricFigure(scores, 'checkpoint_accuracy'))}, and success ${formatFigure(metricFigure(scores, 'success'))}.`;

function scoresSections(scores: Scores, more: readonly Block[] = []): Section[] {
  const rows = [['all', scores] as const, ...Object.entries(scores.byQueryType)];
  const note = 'From 0 to 100, with 95% intervals that resample tasks. Success is a checkpoint accuracy above 80.';
  return scores.coverage.answered > 0
    ? [{ title: 'Scores', blocks: [headlineTable('Query type', rows, note), ...more] }]
    : [];
}

function unscoredNotices({ coverage, unanswered, withoutCheckpoints }: Scores): (string | false)[] {
  return [
    coverage.answered > 0 &&
      unanswered.length > 0 &&
      `Not fully run or judged: ${counted(unanswered.length, 'task')}. What is open is in no score.`,
    withoutCheckpoints.length > 0 &&
      `With no checkpoint, and in no score: ${counted(withoutCheckpoints.length, 'task')}.`,
  ];
}

/** Of results that were made elsewhere. */
export function authorsReport(scores: AuthorsScores): Report {
  const { tasks, coverage, missing, withoutCheckpoints, unrunnable } = scores;
  const isJudged = coverage.answered > 0;
  return {
    title: TITLE,
    verdict: [
      isJudged ? headline(scores) : 'Nothing is judged. Scores need a file of results, and a model as --judge.',
      `omni agent eval can run ${tasks - unrunnable.length} of ${counted(tasks, 'task')} with the servers that are given.`,
    ],
    notices: [
      missing.length > 0 &&
        (isJudged || missing.length + withoutCheckpoints.length < tasks) &&
        `No result for ${counted(missing.length, 'task')}. Each scores 0, where the authors' scorer would leave it out.`,
      ...unscoredNotices(scores),
    ].filter((notice) => typeof notice === 'string'),
    sections: [...scoresSections(scores), serversSection(scores)],
  };
}

export function authorsRunReport(run: AuthorsRun, scores: AuthorsRunScores): Report {
  const { tasks, coverage, unrunnable } = scores;
  const made = counted(
    sumBy(run.results, ({ tries }) => tries.length),
    'try',
    'tries',
  );
  const unjudged = run.judge
    ? `Of ${made}, none is judged yet.`
    : `The run holds ${made} and no score. Run the same command with --judge MODEL: the tries are kept.`;
  const subject = run.settings.agent.model.replace(/^exec:.*/s, 'An outside program');
  return {
    title: TITLE,
    subject,
    subtitle: `${subject} on ${counted(tasks, 'task')}`,
    verdict:
      coverage.answered > 0 ? [headline(scores), `The judge ${run.judge?.model} marked each checkpoint.`] : [unjudged],
    notices: [
      unrunnable.length > 0 && `Not run, and in no score, for want of a server: ${counted(unrunnable.length, 'task')}.`,
      ...unscoredNotices(scores),
      coverage.answered > 0 && tasks < MIN_CLUSTERS && tooFew(tasks, 'task'),
      ...run.notes,
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      ...scoresSections(scores, passTables(scores.passK)),
      serversSection(scores),
      casesSection(run.folder, judgedCases(run)),
      reproduceSection(run, {
        rows: Object.entries({ ...describeSettings(run.settings), Release: `omni-eval ${run.release}` }),
        private: true,
      }),
    ].filter(({ blocks }) => blocks.length > 0),
  };
}

function serversSection({ servers, unrunnable }: Needs): Section {
  const needing = (name: string): string[] =>
    unrunnable.filter((each) => each.servers.includes(name)).map(({ task }) => task);
  const lacking = servers.filter(({ available }) => !available);
  return {
    title: 'Servers',
    blocks: [
      {
        kind: 'table',
        columns: ['Server', 'Tasks', 'Runs on'],
        rows: servers.map(({ name, tasks, simulatedBy, available }) => [
          name,
          tasks,
          simulatedBy ? `the app ${simulatedBy}` : available ? 'your server' : 'nothing',
        ]),
        note:
          lacking.length > 0
            ? 'List a server in --servers FILE, or give a simulator of it with --app. The built-in apps have other tools.'
            : undefined,
      },
      ...lacking.map(
        ({ name }) => ({ kind: 'text', text: `Tasks that need ${name}: ${needing(name).join(', ')}.` }) as const,
      ),
    ],
  };
}
