import type { TopLevelSpec } from 'vega-lite';
import type { ChainsStudy, Step } from '../../analyses/data/chains.js';
import { counted } from '../../src/base/strings.js';
import { distinct } from '../chart-parts.js';
import type { Block, Chart } from '../report.js';

export const ROLE_NAMES: Readonly<Record<Step['role'], string>> = {
  root: 'Root cause',
  accumulation: 'Accumulation',
  trigger: 'Trigger',
  conversion: 'Conversion',
};

function chainChart(steps: readonly Step[], number: number): Chart {
  const lanes = distinct(steps.map(({ scenario }) => scenario));
  const values = steps.map(({ days, scenario, role, text, did }, order) => ({
    days,
    scenario,
    role: ROLE_NAMES[role],
    text,
    did,
    order,
  }));
  const role = { field: 'role', type: 'nominal', title: null, scale: { domain: Object.values(ROLE_NAMES) } };
  const place = {
    x: {
      field: 'days',
      type: 'quantitative',
      title: 'Days before the conversion',
      scale: { reverse: true, zero: true, nice: false, padding: 14 },
    },
    y: { field: 'scenario', type: 'nominal', title: null, scale: { domain: lanes } },
  };
  const tooltip = [
    { field: 'text', title: 'Event' },
    { field: 'did', title: 'The user' },
  ];
  const spec = {
    data: { values },
    usermeta: { columns: { days: 'Days before', scenario: 'Scenario', role: 'Role', text: 'Event', did: 'The user' } },
    height: 10 + 30 * lanes.length,
    layer: [
      {
        mark: { type: 'line', color: 'currentColor', opacity: 0.35, strokeWidth: 1.25 },
        encoding: { ...place, order: { field: 'order', type: 'quantitative' } },
      },
      { mark: { type: 'point', size: 130 }, encoding: { ...place, color: role, shape: role, tooltip } },
    ],
  };
  return {
    kind: 'chart',
    id: `chain-${number}`,
    title: `Chain ${number}: ${steps.at(-1)?.text}`,
    caption: `${counted(steps.length - 1, 'earlier event')}, in ${counted(lanes.length, 'scenario')} with the conversion.`,
    private: true,
    spec: spec as TopLevelSpec,
  };
}

/** Each example as a drawing and a table. A terminal shows the first table. */
export function exampleBlocks({ examples }: ChainsStudy): Block[] {
  return examples.flatMap(({ user, steps }, place): Block[] => [
    chainChart(steps, place + 1),
    {
      kind: 'table',
      private: true,
      detail: place > 0,
      columns: ['Days before', 'Scenario', 'Role', 'Event', 'The user'],
      rows: steps.map(({ days, scenario, role, text, did }) => [
        { value: days, digits: 1 },
        scenario,
        ROLE_NAMES[role],
        text,
        did,
      ]),
      note: `User ${user}, at the time ${steps.at(-1)?.time}. Examples are chosen for crossing many scenarios, so they are not typical.`,
    },
  ]);
}
