import { biasOfRun } from '../../analyses/bias/study.js';
import { paperDifferences } from '../../analyses/paper.js';
import { memoryOf, type Scores } from '../../analyses/scores.js';
import { traitsOf } from '../../memory-strategies/index.js';
import { counted } from '../../src/base/strings.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { grade } from '../../src/scoring/grade.js';
import { biasSections } from '../bias/bias.js';
import { biasVerdict } from '../bias/verdict.js';
import { folds } from '../blocks.js';
import { casesSection } from '../cases/section.js';
import { formatBudget } from '../format.js';
import type { Report } from '../report.js';
import { usageTables } from '../usage.js';
import { targetCases } from './explorer.js';
import { reliabilitySection } from './reliability.js';
import { remarksSection } from './score-details.js';
import { publishedSection, scoresReport } from './scores.js';
import { notesSection, settingsSection, warningsNotice } from './settings.js';
import { verdictSection } from './verdict.js';

/** All that is known of one evaluation. */
export function runReport(run: EvalRun, scores: Scores, { paper = false } = {}): Report {
  const { data, protocol, budget, simulator } = run.settings;
  const memory = memoryOf(run);
  const scored = scoresReport({ ...scores, paperDifferences: undefined }, { remarks: false });
  const [, headline = { title: '', blocks: [] }, ...details] = scored.sections;
  const chartsFirst = headline.blocks.toSorted((a, b) => Number(b.kind === 'chart') - Number(a.kind === 'chart'));
  const remarks = remarksSection({ ...scores, notes: [], warnings: [] });
  const bias = biasOfRun(run);
  const graded = grade(run);
  const sets = new Map([['Raw', graded]]);
  if (run.calibrated) sets.set('Calibrated', grade({ ...run, predictions: run.calibrated }));
  const published = paper || protocol === 'official' ? [publishedSection(paperDifferences([run]))] : [];
  const subtitle = [
    `${data.name}${data.synthetic ? ' (synthetic)' : ''}`,
    `${protocol} protocol`,
    counted(scores.users, 'user'),
    counted(scores.targets, 'target'),
    run.settings.answers
      ? 'answers made elsewhere'
      : memory === 'whole-past'
        ? 'no budget'
        : `${formatBudget(budget)} budget`,
  ];
  return {
    title: run.settings.answers
      ? simulator.model
      : `${simulator.model} with ${traitsOf(memory).title ?? memory} memory`,
    subtitle: subtitle.join(' · '),
    subject: run.settings.answers || memory === 'whole-past' ? simulator.model : `${simulator.model} (${memory})`,
    verdict: scored.verdict,
    notices: [...scored.notices, ...warningsNotice([run])],
    sections: [
      verdictSection(scores.verdict, scores.questions),
      { title: 'Scores', blocks: [...chartsFirst, ...folds([...details, ...published])] },
      { title: 'The paper’s three biases', blocks: biasVerdict(bias).map((text) => ({ kind: 'text', text })) },
      ...biasSections(bias),
      reliabilitySection(sets, protocol),
      casesSection(run.folder, targetCases(run, scores)),
      { ...remarks, blocks: [...remarks.blocks, ...usageTables(run.usage), ...notesSection([run]).blocks] },
      settingsSection([run]),
    ],
  };
}
