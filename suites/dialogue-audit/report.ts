import { checkSentence } from '../../reports/bias/verdict.js';
import { folds, reproduceSection } from '../../reports/blocks.js';
import { cardSection } from '../../reports/card.js';
import { casesSection } from '../../reports/cases/section.js';
import { formatFigure, formatNumber } from '../../reports/format.js';
import type { Block, Report, Section } from '../../reports/report.js';
import { MARKS, verdictSection } from '../../reports/run/verdict.js';
import { usageTables } from '../../reports/usage.js';
import { counted } from '../../src/base/strings.js';
import { type FeatureName, featureOf } from '../../src/dialogue/features.js';
import { quoted } from '../../src/scoring/verdict/words.js';
import { spokenCases } from './cases.js';
import type { DialogueAuditScores, SimulatorScores } from './scores.js';
import { studiesOf } from './studies.js';
import {
  cueBlocks,
  endingBlocks,
  featureTable,
  lapseBlocks,
  lengthChart,
  likenessChart,
  type Named,
  outcomeBlocks,
  SIDES,
  sideBySide,
  turnTable,
} from './tables.js';
import type { DialogueAuditRun } from './types.js';

const ALWAYS_SHOWN: readonly FeatureName[] = ['wordsPerTurn', 'turnsPerDialogue', 'shortTurns'];

const filled = (sections: readonly Section[]): Section[] => sections.filter(({ blocks }) => blocks.length > 0);
const text = (words: string): Block => ({ kind: 'text', text: words });

function sentencesOf({ discriminator, likeness }: SimulatorScores): string[] {
  const { auc, interval, people } = discriminator;
  const beside = (value: number | null, digits: number): string =>
    value === null ? '' : `, and people against people get ${formatNumber(value, { digits })}`;
  return [
    ...(likeness.value === null
      ? []
      : [`Its likeness to people is ${formatFigure({ ...likeness, digits: 1 })}${beside(likeness.people, 1)}.`]),
    ...(auc === null
      ? []
      : [
          `A discriminator’s AUC is ${formatFigure({ value: auc, interval })}${beside(people, 2)}. At 0.5 the sides cannot be told apart.`,
        ]),
  ];
}

function sentimentBlocks({ judge }: DialogueAuditScores): Block[] {
  if (!judge)
    return [text('Words of emotion and blame are counts of listed words. To measure sentiment, give --judge.')];
  const checks =
    judge.checks.length > 0
      ? judge.checks.map(checkSentence)
      : ['It is unchecked: score it against people’s labels with omni judge check.'];
  return [text([`Negative and positive turns are as ${judge.model} marked them.`, ...checks].join(' '))];
}

function sectionsOf(scores: SimulatorScores, features: readonly Block[]): Section[] {
  return filled([
    verdictSection(scores.verdict),
    { title: 'Features', blocks: features },
    { title: 'What tells the two apart', blocks: cueBlocks(scores) },
    { title: 'The agent’s success', blocks: outcomeBlocks(scores) },
    { title: 'Typical turns', blocks: [turnTable(SIDES.map(([side, name]) => [name, scores.typicalTurns[side]]))] },
    { title: 'Lapses and endings', blocks: [...lapseBlocks(scores), ...endingBlocks(scores)] },
  ]);
}

function severalSections(
  scores: DialogueAuditScores,
  simulators: Named,
  more: readonly Block[],
  details: boolean,
): Section[] {
  const turns = [
    ['People', scores.typicalTurns.real] as const,
    ...simulators.map(([name, own]) => [name, own.typicalTurns.simulated] as const),
  ];
  const talks = simulators.map(([name, { verdict }]) => ({ name, ...verdict.checks.talk }));
  const lines = talks.map(({ name, finding, text: why }) => ({ mark: MARKS[finding], finding: name, why }));
  const rows = talks.map(({ name, finding, text: why }) => [name, finding, why]);
  return [
    cardSection(lines, { columns: ['Simulator', 'Finding', 'Why'], rows }),
    { title: 'Side by side', blocks: [sideBySide(scores, simulators), ...more] },
    { title: 'Typical turns', blocks: [turnTable(turns)] },
    ...simulators.flatMap(([name, own]) => {
      const sections = sectionsOf(own, [featureTable(own)]);
      if (details)
        return sections.map((section) => ({
          ...section,
          title: `${section.title} of ${name}`.replace('apart of', 'apart, for'),
        }));
      return [
        {
          title: name,
          blocks: [{ ...text(sentencesOf(own).join(' ') || own.verdict.headline), detail: true }, ...folds(sections)],
        },
      ];
    }),
  ];
}

function reportOf(scores: DialogueAuditScores, { details = false, charts = [] as Block[] }): Report {
  const { files, dialogues, people, verdict, features } = scores;
  const simulators = Object.entries(scores.simulators);
  const more = [...sentimentBlocks(scores), ...charts];
  const isShown = (name: FeatureName): boolean =>
    ALWAYS_SHOWN.includes(name) ||
    features[name]?.finding === 'fault' ||
    ['lapses', 'sentiment'].includes(featureOf(name).family);
  const isWhole = details || charts.length > 0;
  const table = featureTable(scores, isWhole ? undefined : isShown);
  const own = simulators.flatMap(([name, { notices }]) =>
    notices.filter((notice) => !scores.notices.includes(notice)).map((notice) => `For ${quoted(name)}: ${notice}`),
  );
  const real = `${counted(dialogues.real, 'real one')}${people ? ` of ${counted(people, 'person', 'people')}` : ''} from ${files.real}`;
  return {
    title: `Dialogue audit of ${files.simulated}`,
    subject: files.simulated,
    subtitle: `${counted(dialogues.simulated, 'simulated dialogue')} · ${files.real === null ? 'no real side' : real}`,
    verdict: [verdict.headline, ...(simulators.length > 0 ? [] : sentencesOf(scores))],
    notices: [...scores.notices, ...own],
    sections:
      simulators.length > 0
        ? severalSections(scores, simulators, more, details)
        : sectionsOf(scores, [
            isWhole ? table : { ...table, note: `${table.note} --details shows every feature.` },
            ...more,
          ]),
  };
}

export const auditSummary = (scores: DialogueAuditScores, { details = false } = {}): Report =>
  reportOf(scores, { details });

export function auditReport(run: DialogueAuditRun, scores: DialogueAuditScores): Report {
  const { whole, simulators } = studiesOf(run);
  const sides = simulators.length > 0 ? simulators : [['Simulated', whole] as const];
  const named: Named = simulators.length > 0 ? Object.entries(scores.simulators) : [['Simulated', scores]];
  const charts = [
    ...likenessChart(scores, named),
    ...lengthChart([
      ['People', whole.study.real],
      ...sides.map(([name, { study }]) => [name, study.simulated] as const),
    ]),
  ];
  const report = reportOf(scores, { charts });
  const { real, simulated, judge } = run.settings;
  const rows = [
    ...(real ? [['Real', `${real.name} (${real.hash})`]] : []),
    ['Simulated', `${simulated.name} (${simulated.hash})`],
    ['Systems', scores.systems?.join(', ') ?? 'all'],
    ...(judge ? [['Judge', `${judge.endpoint.model}, on up to ${counted(judge.sample, 'dialogue')} of each`]] : []),
    ['Release', run.release],
  ];
  const reproduce = reproduceSection(run, { rows });
  return {
    ...report,
    sections: [
      ...report.sections,
      casesSection(run.folder, spokenCases(run, scores)),
      { ...reproduce, blocks: [...reproduce.blocks, ...usageTables(run.usage)] },
    ],
  };
}
