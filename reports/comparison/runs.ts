import { biasOfRun } from '../../analyses/bias/study.js';
import type { Comparison } from '../../analyses/leaderboard.js';
import type { Tradeoff } from '../../analyses/tradeoff.js';
import { at } from '../../src/base/collections.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { grade } from '../../src/scoring/grade.js';
import { biasReport } from '../bias/bias.js';
import { folds } from '../blocks.js';
import type { Report, Section } from '../report.js';
import { reliabilitySection } from '../run/reliability.js';
import { notesSection, settingsSection, warningsNotice } from '../run/settings.js';
import { comparisonReport } from './compare.js';
import { cheapestVerdict, flatnessNotices, tradeoffSection } from './tradeoff.js';

/** More curves than this cannot be told apart in one chart. */
const MOST_CURVES = 4;

/** The runs' biases in one section: side by side where there are several, then the details, folded. */
function biasSection(runs: readonly EvalRun[]): Section {
  const { subject, verdict, sections } = biasReport(runs.map((run) => biasOfRun(run)));
  const open = runs.length > 1 ? 1 : 0;
  const text = `${open ? '' : `For ${runs[0]?.name}: `}${verdict.join(' ')}`;
  const sideBySide = sections.slice(0, open).flatMap(({ blocks }) => blocks);
  return { title: 'Biases', subject, blocks: [{ kind: 'text', text }, ...sideBySide, ...folds(sections.slice(open))] };
}

/** What follows the scores in a report of several runs. Only `studied` have their biases and reliability shown. */
export function closingSections(runs: readonly EvalRun[], studied: readonly EvalRun[], commands?: string[]): Section[] {
  const sets = new Map(studied.slice(0, MOST_CURVES).map((run) => [run.name, grade(run)]));
  const names = runs.map(({ name }) => name);
  return [
    biasSection(studied),
    reliabilitySection(sets, at(runs, 0).settings.protocol, { byQuestion: false }),
    notesSection(runs),
    settingsSection(runs, names, commands),
  ];
}

/** Several evaluations side by side, each under the name that the comparison gives it. */
export function runsReport(runs: readonly EvalRun[], comparison: Comparison, tradeoff: Tradeoff): Report {
  const { title, subject, verdict, notices, sections } = comparisonReport(comparison);
  const ranked = tradeoff.settings
    .filter(({ calibrated }) => !calibrated)
    .flatMap(({ folder, name }) => runs.filter((run) => run.folder === folder).map((run) => ({ ...run, name })));
  return {
    title,
    subject,
    verdict: [verdict.join(' '), ...(runs.length > 1 ? [cheapestVerdict(tradeoff, comparison)] : [])],
    notices: [...notices, ...flatnessNotices(tradeoff), ...warningsNotice(runs)],
    sections: [...sections, tradeoffSection(tradeoff, comparison), ...closingSections(ranked, ranked)],
  };
}
