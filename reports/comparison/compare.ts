import type { Comparison, Gap, Standing } from '../../analyses/leaderboard.js';
import { OWN_FLOOR } from '../../analyses/leaderboard.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { intervalChart } from '../charts.js';
import { modelsSubject } from '../exhibits.js';
import { formatFigure, formatNumber, inWords, listed } from '../format.js';
import type { Block, Cell, Report, Statistic, Table } from '../report.js';
import { gainSentence } from '../run/gain.js';
import { baselineName, coverageCell, publishedSection, STANDINGS } from '../run/scores.js';
import { faultWords } from '../run/verdict.js';

/** More runs than this are counted in a sentence, not named. */
const MOST_NAMED = 3;

export function comparedSubject({ standings }: Comparison): string {
  return modelsSubject(standings.map(({ name, details }) => details?.model ?? name));
}

/** With `details`, every pair and every score is shown in a terminal too. */
export function comparisonReport(comparison: Comparison, { details = false } = {}): Report {
  const { subject, synthetic, metric, unit, clusters, common, standings, paperDifferences } = comparison;
  const leftOut = Math.max(...standings.map((standing) => standing.leftOut));
  const more = [scoresTable(comparison), pairsTable(comparison), settingsTable(standings)]
    .filter(({ rows, columns }) => rows.length > 0 && columns.length > 1)
    .map((table) => ({ ...table, detail: !details }));
  return {
    title: `Leaderboard on ${subject}`,
    subject: comparedSubject(comparison),
    verdict: verdictOf(comparison),
    notices: [
      synthetic && SYNTHETIC_NOTICE,
      clusters < MIN_CLUSTERS && tooFew(clusters, unit),
      leftOut > 0 &&
        `Only the ${counted(common ?? 0, 'question')} that every run answered are compared. That leaves out up to ${counted(leftOut, 'answer')} of a run.`,
      ...comparison.notices,
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      {
        title: `Ranked by ${comparison.faultsFirst ? 'faults, then by ' : ''}${metric} (${counted(clusters, unit)})`,
        blocks: [mainTable(comparison), chart(comparison), ...more],
      },
      ...(paperDifferences ? [publishedSection(paperDifferences)] : []),
    ],
  };
}

function gapFigure({ difference, interval }: Gap, digits: number): Statistic {
  return { value: difference, interval, digits, style: 'signed' };
}

/** In words where `higher` is the better side, whichever way the metric runs. */
function sideOf({ outcome }: Gap, { lowerIsBetter }: Comparison): Gap['outcome'] {
  if (!lowerIsBetter || outcome === 'tie' || outcome === 'untested') return outcome;
  return outcome === 'higher' ? 'lower' : 'higher';
}

function named(standings: readonly Standing[]): string {
  return standings.length > MOST_NAMED ? counted(standings.length, 'run') : listed(standings.map(({ name }) => name));
}

export function floorWords(name: string): string {
  return name === OWN_FLOOR
    ? 'the floor, a simple model of past rates and the scene'
    : `the best simple baseline (${baselineName(name)})`;
}

function verdictOf(comparison: Comparison): string[] {
  const { unit, digits, standings, floor } = comparison;
  const [leader, ...others] = [at(standings, 0), ...standings.slice(1)];
  const having = (outcome: Gap['outcome']): Standing[] =>
    others.filter(({ behind }) => behind && sideOf(behind, comparison) === outcome);
  const [beaten, tied] = [having('lower').filter(({ behind }) => !behind?.byFaults), having('tie')];
  const faultier = others.filter(({ behind }) => behind?.byFaults);
  const figure = formatFigure({ ...leader, digits });
  const [faults, metric] = [faultWords(leader.faults), inWords(comparison.metric)];
  const isOpen = comparison.better === 'neither';
  const nearest = tied[0]?.behind;
  const isShort = (gap?: Gap | null): boolean => !!gap && ['tie', 'lower'].includes(sideOf(gap, comparison));
  const short = standings.filter(({ againstFloor, gain }) => isShort(againstFloor) && !isShort(gain));
  const baseline = floor && `${floorWords(floor.name)}, which scores ${formatNumber(floor.value, { digits })}`;
  return [
    comparison.faultsFirst
      ? `${leader.name} ranks first, with ${faults} and a ${metric} score of ${figure}.`
      : `${leader.name} has the ${isOpen ? `highest ${metric}` : `best ${metric} score`}: ${figure}.`,
    faultier.length > 0 && `It has fewer faults than ${named(faultier)}.`,
    beaten.length > 0 && `It is ${isOpen ? 'higher' : 'better'} than ${named(beaten)} by more than chance.`,
    tied.length > 0 && `It cannot be told apart from ${named(tied)}.`,
    nearest?.toSettle &&
      `If its lead over ${tied[0]?.name} is real, about ${counted(roughly(nearest.toSettle), unit)} would show it.`,
    ...(isOpen ? [] : gainSentences(comparison)),
    short.length === standings.length
      ? `No run is shown to beat ${baseline}.`
      : short.length > 0 && `Not shown to beat ${baseline}: ${named(short)}.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function gainSentences(comparison: Comparison): string[] {
  const { metric, digits, standings } = comparison;
  const gains = standings.flatMap(({ gain, ...rest }) =>
    gain ? [{ ...rest, gain, side: sideOf(gain, comparison) }] : [],
  );
  const idle = gains.slice(MOST_NAMED).filter(({ side }) => side !== 'higher');
  return [
    ...gains.slice(0, MOST_NAMED).map(({ name, gain, side }) => gainSentence(name, metric, gain, { side, digits })),
    ...(idle.length > 0 ? [`Further down, not shown to beat a calibrated constant: ${named(idle)}.`] : []),
  ];
}

const AGAINST_LEADER = { higher: 'better', lower: 'worse', tie: 'tie', untested: 'untested' } as const;

function mainTable(comparison: Comparison): Table {
  const { digits, standings, floor, unit, pairs } = comparison;
  const resultOf = (gap: Gap): string =>
    gap.byFaults
      ? 'more faults'
      : comparison.better === 'neither'
        ? gap.outcome
        : AGAINST_LEADER[sideOf(gap, comparison)];
  const hasFaults = standings.some(({ faults }) => faults);
  const hasLeftOut = standings.some(({ leftOut }) => leftOut > 0);
  const rows = standings.map(({ name, value, interval, behind, againstFloor, coverage, leftOut, faults }): Cell[] => [
    name,
    ...(faults ? [faults.join(', ') || 'none found'] : []),
    { value, interval, digits, strong: !behind },
    behind ? gapFigure(behind, digits) : '',
    behind ? resultOf(behind) : 'leader',
    ...(againstFloor ? [STANDINGS[sideOf(againstFloor, comparison)]] : []),
    coverageCell(coverage),
    ...(hasLeftOut ? [leftOut] : []),
  ]);
  return {
    kind: 'table',
    columns: [
      'Run',
      ...(hasFaults ? ['Faults'] : []),
      'Score',
      'Gap to leader',
      'Result',
      ...(floor ? [floor.name === OWN_FLOOR ? 'Floor' : 'Baseline'] : []),
      'Coverage',
      ...(hasLeftOut ? ['Left out'] : []),
    ],
    rows: floor
      ? [
          ...rows,
          [
            floor.name === OWN_FLOOR ? 'the floor' : `${baselineName(floor.name)} (best simple)`,
            ...(hasFaults ? [''] : []),
            { value: floor.value, interval: floor.interval, digits },
          ],
        ]
      : rows,
    note: `Intervals are 95%, and gaps are paired by ${unit}.${pairs.length > 1 ? ` Results are corrected for ${pairs.length} comparisons (Holm), so a gap whose own interval leaves out 0 can still be a tie.` : ''}${comparison.lowerIsBetter ? ' Lower is better.' : ''}`,
  };
}

function chart({ standings, floor, metric, digits }: Comparison): Block {
  return intervalChart({
    id: 'leaderboard',
    title: `Runs by ${metric}`,
    caption: `Each run with its 95% interval.${floor ? ` The dashed line is ${floorWords(floor.name)}.` : ''}`,
    axis: { title: metric },
    points: standings.map(({ name, value, interval }) => ({ label: name, value, interval, digits })),
    reference: floor?.value,
  });
}

function scoresTable({ standings, digitsOf }: Comparison): Table {
  const names = Object.entries(at(standings, 0).scores).flatMap(([name, { value }]) => (value === null ? [] : [name]));
  return {
    kind: 'table',
    title: 'Every score, on the shared questions',
    columns: ['Run', ...names],
    rows: standings.map(({ name, scores }) => [
      name,
      ...names.map((key) => ({ value: scores[key]?.value ?? null, digits: digitsOf[key] })),
    ]),
  };
}

/** Rounded up to two digits, since it rests on a gap that is itself uncertain. */
function roughly(count: number): number {
  const step = 10 ** Math.max(0, String(count).length - 2);
  return Math.ceil(count / step) * step;
}

function pairsTable({ pairs, digits, unit }: Comparison): Table {
  return {
    kind: 'table',
    title: 'Every pair',
    columns: ['First', 'Second', 'First less second', 'Corrected p', `To settle a tie (${unit}s)`],
    rows: pairs.map((pair) => [
      pair.first,
      pair.second,
      gapFigure(pair, digits),
      (pair.adjustedP ?? 1) < 0.0001 ? 'under 0.0001' : { value: pair.adjustedP, digits: 4 },
      pair.toSettle === null ? '' : roughly(pair.toSettle),
    ]),
  };
}

function settingsTable(standings: readonly Standing[]): Table {
  const keys = [...new Set(standings.flatMap(({ details = {} }) => Object.keys(details)))].filter(
    (key) => new Set(standings.map(({ details }) => details?.[key])).size > 1,
  );
  const rows = standings.map(({ name, details }) => [name, ...keys.map((key) => details?.[key] ?? '')]);
  return { kind: 'table', title: 'How the runs differ', columns: ['Run', ...keys], rows };
}
