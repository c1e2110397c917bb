import type { Forecast, SceneExpectation } from '../../analyses/expected.js';
import { groupBy } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { intervalChart } from '../charts.js';
import { effectCell, OUTCOMES } from '../experiment/parts.js';
import { formatFigure, formatNumber, percentOf } from '../format.js';
import type { Report, Section, Statistic, Table } from '../report.js';

type Shown = Omit<Forecast, 'usage'>;

function trackRecord({ evaluation, calibrated }: Shown): string {
  if (!evaluation) {
    return 'This simulator was never evaluated on this data, as far as runs/ shows, so nothing says that it is right. Run omni eval with the same settings, or name its run with --evaluated.';
  }
  const { run, users, targets, behavior, interval, floor } = evaluation;
  const how = calibrated === evaluation.calibrated ? '' : ' before calibration';
  const against = floor === null ? '' : `, where the best simple baseline scored ${formatNumber(floor)}`;
  return `On ${counted(targets, 'logged event')} of ${counted(users, 'user')} (${run}), this simulator scored ${formatFigure({ value: behavior, interval })}${how}${against}.`;
}

function figureOf({ kind, value, interval }: SceneExpectation['expected'][string]): Statistic {
  return isRate({ kind }) ? percentOf(value, 1, interval) : { value, interval, digits: 1 };
}

function differencesTable(scenes: readonly SceneExpectation[], { differences }: Shown): Table[] {
  const own = differences.filter((each) => scenes.some(({ scene }) => scene === each.scene));
  const rows = own.map((each) => [
    ...[each.question, `${each.scene} − ${each.less}`],
    ...[effectCell(each), OUTCOMES[each.outcome]],
  ]);
  const note =
    'Each is paired by user, so read these and not the overlap of two intervals. Rates differ in points. Results are corrected together (Holm).';
  return rows.length > 0
    ? [{ kind: 'table', title: 'Differences', columns: ['Question', 'Scenes', 'Difference', 'Result'], rows, note }]
    : [];
}

function sectionOf(scenario: string, scenes: readonly SceneExpectation[], forecast: Shown): Section {
  const keys = [...new Set(scenes.flatMap(({ expected }) => Object.keys(expected)))];
  const cells = keys.flatMap((key) =>
    scenes.flatMap(({ scene, expected: { [key]: each } }) => (each ? [{ key, scene, each }] : [])),
  );
  const points = cells
    .filter(({ each }) => isRate(each))
    .map(({ key, scene, each }) => ({ ...figureOf(each), label: scene, panel: key }));
  const chart = {
    id: `expected-${scenario}`,
    title: 'Expected rates',
    caption: 'The share of these users who would act on each scene.',
  };
  return {
    title: `Expected in ${scenario}`,
    blocks: [
      {
        kind: 'table',
        columns: ['Question', 'Scene', 'Expected', 'Users'],
        rows: cells.map(({ key, scene, each }) => [key, scene, figureOf(each), each.clusters]),
        note: 'A 95% interval shows how the figure would move with other users. It does not cover the simulator being wrong.',
      },
      ...differencesTable(scenes, forecast),
      ...(points.length > 0
        ? [intervalChart({ ...chart, axis: { title: 'Users who act (%)' }, points, bars: true })]
        : []),
    ],
  };
}

export function forecastReport(forecast: Shown): Report {
  const { model, memory, scenes, users, data, synthetic, calibrated } = forecast;
  const figures = scenes.flatMap(({ expected }) => Object.values(expected));
  const isAllChoices = figures.length > 0 && figures.every(({ option }) => option !== undefined);
  return {
    title: `${counted(scenes.length, 'new scene')} for ${counted(users, 'user')} of ${data}`,
    subtitle: `${model} with ${memory} memory, ${calibrated ? 'calibrated' : 'not calibrated'}`,
    subject: model,
    verdict: [trackRecord(forecast)],
    notices: [
      ...(synthetic ? [SYNTHETIC_NOTICE] : []),
      ...(calibrated || isAllChoices
        ? []
        : ["Simulators tend to be too active. --calibrate ties the rates to these users' own histories."]),
    ],
    sections: [...groupBy(scenes, ({ scenario }) => scenario)].map(([scenario, own]) =>
      sectionOf(scenario, own, forecast),
    ),
  };
}
