import type { Comparison } from '../../analyses/leaderboard.js';
import type { Race, Round } from '../../analyses/race.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { formatFigure, inWords } from '../format.js';
import type { Cell, Section } from '../report.js';
import { faultWords } from '../run/verdict.js';

const REASONS = { behind: 'shown to be behind', halved: 'ranked too low' } as const;

export function raceVerdict({ rounds, finalists, heldOutUsers, share }: Race, comparison: Comparison): string {
  const { metric, digits, standings, lowerIsBetter } = comparison;
  const [winner = '', runnerUp] = finalists;
  const own = standings.find(({ name }) => name === winner) ?? at(standings, 0);
  const faults = own.faults && faultWords(own.faults);
  const gap = at(standings, standings.length - 1).behind;
  const isShown = gap && ['higher', 'lower'].includes(gap.outcome);
  const against = !isShown
    ? `It cannot be told there from the runner-up, ${runnerUp}.`
    : own === standings[0]
      ? `It beats the runner-up, ${runnerUp}, there too.`
      : `The runner-up, ${runnerUp}, is better there, so the race did not settle which is best.`;
  return [
    `${winner} won the race on ${counted(at(rounds, rounds.length - 1).users, 'user')}.`,
    `On ${counted(heldOutUsers, 'other user')} it has ${faults ? `${faults} and ` : ''}a ${inWords(metric)} score of ${formatFigure({ ...own, digits })}${lowerIsBetter ? ', where lower is better' : ''}.`,
    against,
    `The race asked ${Math.round(100 * share)}% of the grid.`,
  ].join(' ');
}

/** Each setting's score in each round that it reached, the last to leave first. */
export function roundsSection({ rounds }: Race): Section {
  const lastOf = new Map<string, Round['standings'][number]>();
  for (const standing of rounds.toReversed().flatMap(({ standings }) => standings))
    if (!lastOf.has(standing.name)) lastOf.set(standing.name, standing);
  const hasFaults = [...lastOf.values()].some(({ faults }) => faults);
  const rows = [...lastOf.values()].map(({ name, faults = [], out }): Cell[] => [
    name,
    ...rounds.map(({ standings, digits }) => {
      const score = standings.find((each) => each.name === name)?.score;
      return score === undefined ? '' : { value: score, digits };
    }),
    ...(hasFaults ? [faults.join(', ') || 'none found'] : []),
    out ? REASONS[out] : 'won',
  ]);
  const columns = rounds.map(({ users, metric }) => `${metric}, ${counted(users, 'user')}`);
  const note =
    'These scores picked the winner, so they flatter it. Report its score on the held-out users. A setting that ranked too low was not shown to be worse.';
  return {
    title: 'The rounds',
    blocks: [
      { kind: 'table', columns: ['Setting', ...columns, ...(hasFaults ? ['Faults'] : []), 'Result'], rows, note },
    ],
  };
}
