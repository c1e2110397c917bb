import { type Check, type CheckLine, isDoubtfulFault } from '../../analyses/check.js';
import { counted } from '../../src/base/strings.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { listed } from '../format.js';
import type { Cell, Report } from '../report.js';

const SIDES = { higher: '', lower: ' (lower is better)', neither: ' (should not move)' };

function faultWords({ faults }: CheckLine): string {
  if (faults?.run) return faults.reference ? ', a fault in both' : ', a new fault';
  return faults?.reference ? ', fault gone' : '';
}

function nameOf({ kind, name }: CheckLine): string {
  return kind === 'coverage' ? `coverage of ${name}` : name;
}

export function checkReport({ verdict, users, unit, synthetic, margins, lines, notices }: Check): Report {
  const having = (result: CheckLine['result']): string =>
    listed(lines.filter((line) => line.result === result).map(nameOf));
  const doubtful = listed(lines.filter(isDoubtfulFault).map(nameOf));
  const sentences = {
    failed: `Worse than the reference by more than the margin: ${having('worse')}.`,
    passed: 'Nothing is shown to be worse than the reference by more than its margin.',
    inconclusive: doubtful
      ? `The check is inconclusive: the run has a fault that the reference lacks, but ${counted(users, unit)} cannot show that it grew the ${doubtful}.`
      : users >= MIN_CLUSTERS && having('unclear')
        ? `The check is inconclusive: the run has only a part of the reference's cases, too few to rule out a loss in ${having('unclear')}.`
        : `The check is inconclusive: a test needs scored answers from at least ${counted(MIN_CLUSTERS, unit)} in both runs, and these share ${users}.`,
  };
  // A component's coverage is worth a row only where it moved.
  const rows = lines
    .filter(
      (line) => line.kind !== 'coverage' || line === lines.find(({ kind }) => kind === 'coverage') || line.change !== 0,
    )
    .map((line): Cell[] => [
      `${nameOf(line)}${SIDES[line.better]}`,
      { value: line.reference, digits: line.digits },
      { value: line.run, digits: line.digits },
      {
        value: line.change,
        digits: line.digits,
        interval: line.interval,
        style: 'signed',
        strong: line.result === 'worse',
      },
      `${line.result === 'worse' ? 'WORSE' : line.result}${faultWords(line)}`,
    ]);
  const ownMargins = lines
    .flatMap(({ kind, name, margin, faults }) => (margin === margins[kind] || faults ? [] : ` For ${name}: ${margin}.`))
    .join('');
  const unclear = verdict === 'passed' && having('unclear');
  return {
    title: `Check ${verdict}`,
    verdict: [
      sentences[verdict],
      ...(unclear ? [`With ${counted(users, unit)}, a larger loss is not ruled out for ${unclear}.`] : []),
    ],
    notices: [...(synthetic ? [SYNTHETIC_NOTICE] : []), ...notices],
    sections: [
      {
        title: `Against the reference (${counted(users, unit)})`,
        blocks: [
          {
            kind: 'table',
            columns: ['Figure', 'Reference', 'Run', 'Change', 'Result'],
            rows,
            note: `Margins, in points: scores ${margins.score}, tone ${margins.bias}, coverage ${margins.coverage}.${lines.some(({ faults }) => faults) ? ` A check's gap fails only as a fault that has grown by ${margins.bias}%.` : ''}${ownMargins} Changes have 95% intervals, paired by ${unit}.`,
          },
        ],
      },
    ],
  };
}
