// All that a paper shows of its runs, and what more it would take to show the rest.

import { biasOfRun } from '../../analyses/bias/study.js';
import { paperDifferences } from '../../analyses/paper.js';
import { budgetSets, leadRuns, memorySets } from '../../analyses/publication/grid.js';
import { at } from '../../src/base/collections.js';
import { leakWarningsOf } from '../../src/store/shown-leaks.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { listed } from '../format.js';
import type { Block, Report } from '../report.js';
import {
  homogenizationBlocks,
  hyperactivityBlocks,
  sentimentBlocks,
  styleBlocks,
  toneTables,
  wordTables,
} from './biases.js';
import { budgetBlocks, memoryBlocks } from './context.js';
import { hasPaperColumns, type ScoredRun, scoresTable } from './main-table.js';
import { labelsOf, subjectOf } from './names.js';

export interface Missing {
  what: string;
  fix: string;
}

export function runsPaper(runs: readonly ScoredRun[]): { report: Report; missing: Missing[] } {
  const leads = leadRuns(runs);
  const labels = labelsOf(leads);
  const biases = leads.map((run, place) => biasOfRun({ ...run, name: at(labels, place) }));
  const published = runs.every(hasPaperColumns);
  const writes = runs.some(({ scores }) => scores.judging.due > 0);
  const judging = writes ? 'Mark the messages with: omni bias RUN... --judge MODEL' : 'No run wrote messages.';
  const differences: Block = {
    ...{ kind: 'table', id: 'differences', title: 'How our runs differ from the published ones' },
    ...{ published: 'partly', columns: ['Difference'], rows: paperDifferences(leads).map((each) => [each]) },
  };
  const parts: [title: string, blocks: Block[], fix?: string][] = [
    [
      'Scores',
      [
        scoresTable(leads, { id: 'main-results', title: 'Main results' }, published),
        ...(published ? [differences] : []),
        ...(runs.length > leads.length ? [scoresTable(runs, { id: 'all-runs', title: 'Every run' }, false)] : []),
      ],
    ],
    ['Context length', budgetBlocks(budgetSets(runs)), 'Add runs that differ in --budget alone.'],
    [
      'Memory',
      memoryBlocks(memorySets(runs), published),
      'Add a run with --memory truncate, and one that differs from it in --memory alone.',
    ],
    ['Hyperactivity', hyperactivityBlocks(biases), 'It needs answers about positive actions.'],
    ['Sentiment', [...sentimentBlocks(biases), ...toneTables(biases), ...wordTables(biases)], judging],
    ['Style', styleBlocks(biases), judging],
    [
      'Homogenization',
      homogenizationBlocks(biases, published),
      'It needs 5 users who were each asked the same yes-or-no question twice.',
    ],
  ];
  const unfinished = runs.filter(({ complete }) => !complete).map(({ name }) => name);
  const unmarked = biases.filter(({ politeness }) => Object.keys(politeness).length === 0).map(({ run }) => run);
  return {
    report: {
      title: 'Runs',
      subject: subjectOf(runs),
      verdict: [],
      notices: [
        ...leakWarningsOf(...runs),
        ...(at(runs, 0).settings.data.synthetic ? [SYNTHETIC_NOTICE] : []),
        ...(unfinished.length > 0 ? [`Unfinished, so measured on the answers so far: ${listed(unfinished)}.`] : []),
      ],
      sections: parts.map(([title, blocks]) => ({ title, blocks })),
    },
    missing: [
      ...parts.flatMap(([what, blocks, fix = '']) => (blocks.length > 0 ? [] : [{ what, fix }])),
      ...(unmarked.length > 0 && unmarked.length < biases.length
        ? [{ what: `Style of ${listed(unmarked)}`, fix: judging }]
        : []),
    ],
  };
}
