import type { Scores } from '../../analyses/scores.js';
import { formatNumber } from '../../reports/format.js';
import type { Report, Table } from '../../reports/report.js';
import { choiceBlocks, choiceSentences } from '../../reports/run/choices.js';
import { runReport } from '../../reports/run/run.js';
import { verdictSection } from '../../reports/run/verdict.js';
import { counted, withCommas } from '../../src/base/strings.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import type { TwinFigures } from './agreement.js';

export type AuditScores = Scores & TwinFigures;

/** A terminal shows a table of up to this many questions. */
const MOST_SHOWN = 12;

function twinSentence({ meanCorrelation, meanSpreadRatio, acrossPeople }: AuditScores): string[] {
  if (meanCorrelation === null || meanSpreadRatio === null) return [];
  const ratios = Object.values(acrossPeople).flatMap(({ spreadRatio }) => spreadRatio ?? []);
  const narrower = ratios.filter((ratio) => ratio < 1).length;
  const over =
    ratios.length > 1
      ? ` These are means over ${ratios.length} questions, and the spread is narrower on ${narrower}.`
      : '';
  return [
    `Across people, its answers correlate ${formatNumber(meanCorrelation)} with the real ones, and spread ${Math.round(100 * meanSpreadRatio)}% as widely.${over}`,
  ];
}

export function auditSummary(scores: AuditScores, { details = false } = {}): Report {
  const { verdict, subject, users, coverage, acrossPeople } = scores;
  const rows = Object.entries(acrossPeople).map(([name, own]) => [
    name,
    own.users,
    ...[own.real, own.simulated, own.correlation, own.spreadRatio].map((value) => ({ value })),
  ]);
  const table: Table = {
    kind: 'table',
    columns: ['Question', 'Users', 'Real mean', 'Simulated mean', 'Correlation', 'Spread ratio'],
    rows,
    note: 'Each user counts once, by their mean answer. People are partly random, so even a perfect simulator correlates below 1. Its spread ratio is 1.',
    detail: !details && rows.length > MOST_SHOWN,
  };
  const unanswered = coverage.asked - coverage.answered;
  return {
    title: `Audit of ${subject?.file}`,
    subject: subject?.file,
    subtitle: `${counted(users, 'user')} · ${counted(coverage.asked, 'answer')} · ${counted(rows.length + Object.values(scores.questions).filter(({ floors }) => floors).length, 'question')} checked`,
    verdict: [verdict.headline, ...twinSentence(scores), ...choiceSentences(scores)],
    notices: [
      ...(unanswered > 0
        ? [`The simulator left ${withCommas(unanswered)} of ${counted(coverage.asked, 'answer')} open.`]
        : []),
      ...(users < MIN_CLUSTERS ? [tooFew(users)] : []),
      ...('texts' in scores.components
        ? ['Questions that people answered in words are scored by shared words, and no check reads them.']
        : []),
    ],
    sections: [
      verdictSection(verdict, scores.questions),
      ...[
        { title: 'Across people', blocks: rows.length > 0 ? [table] : [] },
        { title: 'Choices', blocks: choiceBlocks(scores).filter(({ kind }) => kind === 'table') },
      ].filter(({ blocks }) => blocks.length > 0),
    ],
  };
}

/** The summary, and then all that an evaluation's report has after its card. */
export function auditReport(run: EvalRun, scores: AuditScores): Report {
  const summary = auditSummary(scores);
  return { ...summary, sections: [...summary.sections, ...runReport(run, scores).sections.slice(1)] };
}
