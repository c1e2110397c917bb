import { SYNTHETIC_NOTICE } from '../../reports/blocks.js';
import type { Entry } from '../../reports/cases/types.js';
import { distributionChart, intervalChart, lineChart, scatterChart } from '../../reports/charts.js';
import type { Report } from '../../reports/report.js';

export const HOSTILE = '</script><img src=x onerror=alert(1)><!--';
export const SECRET = 'what-a-user-wrote';

const head = (id: string) => ({ id, title: `The ${id}`, caption: `About the ${id}.` });
const sides = ['People', 'Simulated'];
const axis = { title: 'Score' };

export const entry = (index: number): Entry => ({
  title: `u${index % 3}:${index}`,
  keys: [`u${index % 3}`, index % 2 ? 'video' : 'shop'],
  scene: [['Caption', index === 0 ? HOSTILE : `${SECRET} ${index}`]],
  answers: [
    ['liked', 'yes', index % 5 ? 'yes' : 'no', index % 5 ? 'hit' : 'miss'],
    ['shared', index === 7 ? '' : 'no', 'no', index === 7 ? 'unanswered' : 'hit'],
  ],
  before: [`earlier than ${index}`],
});

/** A report with every kind of block and chart, and `text` wherever a study might put a user's. */
export function exampleReport(text = HOSTILE): Report {
  const points = ['video', text].flatMap((label, row) =>
    sides.map((series, side) => ({ label, series, value: 10 + row + side, interval: [8 + row, 14 + side] as const })),
  );
  const curve = sides.flatMap((series, side) =>
    [0.1, 0.5, 0.9].map((x) => ({ x, y: x / (side + 1), interval: [0, x] as const, series })),
  );
  const unit = { title: 'Share', domain: [0, 1] as const };
  return {
    title: 'An example',
    subtitle: 'Every kind of block',
    verdict: ['It scores 44.6.'],
    tally: { headline: 'One fault was found.', marks: ['bad'] },
    notices: [SYNTHETIC_NOTICE],
    sections: [
      {
        title: 'Tables',
        blocks: [
          { kind: 'text', text },
          {
            kind: 'table',
            title: 'Scores',
            columns: ['Run', 'Score', 'Targets', 'Cost'],
            rows: [
              [
                text,
                { value: 44.55, interval: [41.2, 47.9], digits: 1, strong: true },
                6000,
                { value: 1.5, style: 'dollars' },
              ],
              ['模型', { value: -3, digits: 1 }, 12, null],
            ],
            note: 'A note.',
          },
          { kind: 'code', text: `omni eval\n${text}` },
        ],
      },
      {
        title: 'Charts',
        blocks: [
          intervalChart({ ...head('points'), axis, points, reference: 11, terminal: true }),
          intervalChart({ ...head('bars'), axis, points, bars: true }),
          scatterChart({ ...head('cost'), x: { title: 'Cost', log: true }, y: axis, points: curve }),
          lineChart({
            ...head('curves'),
            x: unit,
            y: unit,
            diagonal: true,
            points: ['a', 'b', text].flatMap((panel) => curve.map((point) => ({ ...point, panel }))),
          }),
          {
            kind: 'folded',
            summary: 'More charts',
            blocks: [
              distributionChart({ ...head('spread'), axis, groups: [{ series: 'People', values: [1, 2, 2, 5] }] }),
            ],
          },
        ],
      },
      {
        title: 'Users',
        blocks: [
          { kind: 'folded', summary: SECRET, blocks: [{ kind: 'text', text: SECRET, private: true }] },
          intervalChart({ ...head('words'), private: true, axis, points: [{ label: SECRET, value: 1 }] }),
          {
            kind: 'explorer',
            about: 'Open one.',
            filters: ['User', 'Scenario'],
            entries: Array.from({ length: 60 }, (_, index) => entry(index)),
          },
        ],
      },
    ],
  };
}
