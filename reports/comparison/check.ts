import type { Check, CheckLine } from '../../analyses/check.js';
import { counted } from '../../src/base/strings.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { listed } from '../format.js';
import type { Cell, Report } from '../report.js';

function nameOf({ kind, name }: CheckLine): string {
  return kind === 'coverage' ? `coverage of ${name}` : name;
}

export function checkReport({ verdict, users, synthetic, margins, lines, notices }: Check): Report {
  const having = (result: CheckLine['result']): string =>
    listed(lines.filter((line) => line.result === result).map(nameOf));
  const sentences = {
    failed: `Worse than the reference by more than the margin: ${having('worse')}.`,
    passed: 'Nothing is shown to be worse than the reference by more than its margin.',
    inconclusive: `The check is inconclusive: a test needs scored answers from at least ${counted(MIN_CLUSTERS, 'user')} in both runs, and these share ${users}.`,
  };
  // A component's coverage is worth a row only where it moved.
  const rows = lines
    .filter(({ kind, name, change }) => kind !== 'coverage' || name === 'all questions' || change !== 0)
    .map((line): Cell[] => [
      line.kind === 'bias' ? `${line.name} (lower is better)` : nameOf(line),
      { value: line.reference },
      { value: line.run },
      { value: line.change, interval: line.interval, style: 'signed', strong: line.result === 'worse' },
      line.result === 'worse' ? 'WORSE' : line.result,
    ]);
  const unclear = verdict === 'passed' && having('unclear');
  return {
    title: `Check ${verdict}`,
    verdict: [
      sentences[verdict],
      ...(unclear ? [`With ${counted(users, 'user')}, a larger loss is not ruled out for ${unclear}.`] : []),
    ],
    notices: [...(synthetic ? [SYNTHETIC_NOTICE] : []), ...notices],
    sections: [
      {
        title: `Against the reference (${counted(users, 'user')})`,
        blocks: [
          {
            kind: 'table',
            columns: ['Figure', 'Reference', 'Run', 'Change', 'Result'],
            rows,
            note: `Margins, in points: scores ${margins.score}, biases ${margins.bias}, coverage ${margins.coverage}. Changes have 95% intervals, paired by user.`,
          },
        ],
      },
    ],
  };
}
