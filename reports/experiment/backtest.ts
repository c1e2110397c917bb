import { type Backtest, isFit, RIGHT_SLOPE, type Tested } from '../../analyses/experiments/backtest.js';
import type { FigureName } from '../../analyses/experiments/figures.js';
import { isClear, type PastTest } from '../../analyses/experiments/past.js';
import { drawn, seeded } from '../../src/base/random.js';
import { counted } from '../../src/base/strings.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { scatterChart } from '../charts.js';
import { cutAmong, formatFigure, formatNumber, percentOf } from '../format.js';
import type { Block, Cell, Chart, Report, Section, Statistic, Table } from '../report.js';
import { brief, digitsFor, FIT_WORDS } from './parts.js';

const LABELS = {
  r: 'Correlation (r)',
  correctedR: 'r, less the real effects’ noise',
  slope: 'Slope of real on predicted',
  signAgreement: 'Sign right, on clear effects',
  winnerPicked: 'Winner picked',
  gainShare: 'Share of the possible gain',
  rmse: 'Error (RMSE)',
  correctedRmse: 'Error once corrected, held out',
  coverage: 'Corrected 95% intervals that hold',
} as const satisfies Partial<Record<FigureName, string>>;
type Listed = keyof typeof LABELS;

const SHARES: readonly Listed[] = ['signAgreement', 'winnerPicked', 'gainShare', 'coverage'];
const MOST_POINTS = 1500;

function cellOf(tested: Tested, name: Listed, value = tested[name], hasInterval = true): Statistic {
  const interval = hasInterval ? tested.intervals[name] : undefined;
  if (SHARES.includes(name)) return percentOf(value, 1, interval);
  const isError = name === 'rmse' || name === 'correctedRmse';
  return { value, interval, digits: isError ? digitsFor([tested.floors.rmse, tested.rmse], 4) : 3 };
}

const plain = (tested: Tested, name: Listed, value = tested[name]): string =>
  formatFigure(cellOf(tested, name, value, false));

function sizeSentence(tested: Tested): string {
  const { slope, floors } = tested;
  const times = (ratio: number, how: string): string =>
    `Its effects are ${formatNumber(ratio, { digits: 1 })} times too ${how}. `;
  const size =
    !slope || slope < 0
      ? ''
      : slope < RIGHT_SLOPE[0]
        ? times(1 / slope, 'large')
        : slope > RIGHT_SLOPE[1]
          ? times(slope, 'small')
          : '';
  return `${size}Its error is ${plain(tested, 'rmse')}, and ${plain(tested, 'correctedRmse')} once corrected, against ${plain(tested, 'rmse', floors.rmse)} for predicting no effect.`;
}

function savingsSentence({ savedUsers, savedShare }: Tested): string {
  if (!savedShare || savedUsers === 0) return 'It saves no real users.';
  const share = formatNumber(100 * savedShare, { digits: 0, style: 'percent' });
  return savedUsers === null
    ? `A corrected forecast is worth ${share} of the real users of a typical test.`
    : `A corrected forecast is worth about ${counted(savedUsers, 'real user')}.`;
}

function verdictOf(name: string, tested: Tested): string {
  const { fit, studies, intervals } = tested;
  const opening = `${name} is ${FIT_WORDS[fit]}`;
  if (fit === 'untested')
    return studies < MIN_CLUSTERS
      ? `${opening}: a verdict and a record need ${MIN_CLUSTERS} studies, and this has ${studies}.`
      : `${opening}: the real effects are no larger than their own noise. Add larger tests.`;
  const order =
    tested.r === null
      ? 'It has no correlation, since one side never varies.'
      : `Its r is ${formatFigure({ ...cellOf(tested, 'r'), digits: 2 })}.`;
  const isOpen = (intervals.correctedR?.[1] ?? 0) > 0.5;
  const isWeak = (intervals.r?.[0] ?? 0) > 0 && (intervals.gainShare?.[0] ?? 0) > 0;
  const weak = `That is above chance, but going by it wins only ${plain(tested, 'gainShare')} of the possible gain.`;
  const more = isFit(fit) ? sizeSentence(tested) : isOpen ? 'More studies could yet show it fit.' : isWeak && weak;
  return [`${opening}.`, order, more, savingsSentence(tested)].filter(Boolean).join(' ');
}

function figuresTable(tested: Tested): Table {
  const { floors, ceilings, halvesAgree, studies, tests, effects, clearEffects } = tested;
  const rows = (Object.keys(LABELS) as Listed[]).map((name): Cell[] => [
    LABELS[name],
    cellOf(tested, name),
    ...[floors, ceilings].map((bounds) => (name === 'coverage' ? '' : cellOf(tested, name, bounds[name], false))),
  ]);
  const halves =
    halvesAgree === null
      ? ''
      : ` Two random halves of the real traffic pick the same winner ${plain(tested, 'winnerPicked', halvesAgree)} of the time.`;
  return {
    kind: 'table',
    columns: ['Figure', 'Value', 'Floor', 'Ceiling'],
    rows,
    note: `${counted(effects, 'effect')}, ${clearEffects} of them clear, in ${counted(tests, 'test')} of ${counted(studies, 'study', 'studies')}.${halves}`,
  };
}

function chartOf(name: string, tests: readonly PastTest[]): Chart {
  const all = tests.flatMap(({ study, effects }) => effects.map((effect) => ({ ...effect, study })));
  const some = drawn(all, MOST_POINTS, seeded('backtest'));
  const reach =
    1.05 * some.reduce((most, { real, predicted }) => Math.max(most, Math.abs(real), Math.abs(predicted)), 0) || 1;
  const points = some
    .map((effect) => ({
      ...{ x: effect.predicted, y: effect.real, label: brief(`${effect.study}: ${effect.arm}`, 80) },
      series: isClear(effect) ? 'Clear real effect' : 'Within its noise',
    }))
    .sort((a, b) => b.series.localeCompare(a.series));
  return scatterChart({
    id: `backtest-${name}`,
    title: 'Predicted against real',
    caption: `Each point is an arm less its control${some.length < all.length ? `, for a random ${some.length} of them` : ''}. Right predictions lie on the diagonal, and a flatter cloud means that they are too large.`,
    x: { title: 'Predicted effect', domain: [-reach, reach] },
    y: { title: 'Real effect', domain: [-reach, reach] },
    ...{ points, diagonal: true, reference: 0 },
  });
}

function overview(predictors: readonly (readonly [string, Tested])[]): Section {
  const cut = cutAmong(
    predictors.map(([name]) => name),
    32,
  );
  const names: Listed[] = ['r', 'correctedR', 'slope', 'signAgreement', 'rmse', 'correctedRmse'];
  const table: Table = {
    kind: 'table',
    columns: ['Predictor', 'Fit to', 'r', 'Corrected r', 'Slope', 'Sign', 'RMSE', 'Corrected'],
    rows: predictors.map(([name, tested]) => [
      ...[cut(name), tested.fit],
      ...names.map((figure) => cellOf(tested, figure, tested[figure], false)),
    ]),
  };
  return { title: 'Side by side', blocks: [table] };
}

function tallyOf(fits: readonly Tested['fit'][]): Report['tally'] {
  const fit = fits.filter(isFit).length;
  return {
    headline: `${fit || 'None'} of ${counted(fits.length, 'predictor')} ${fit > 1 ? 'are' : 'is'} shown fit to screen ideas.`,
    marks: fits.map((each) => (isFit(each) ? 'good' : each === 'untested' ? 'open' : 'bad')),
  };
}

/** `tests` gives each predictor's effects, for its chart. */
export function backtestReport(backtest: Backtest, tests?: ReadonlyMap<string, readonly PastTest[]>): Report {
  const predictors = Object.entries(backtest.predictors);
  const cut = cutAmong(Object.keys(backtest.predictors), 60);
  const sections = predictors.map(([name, tested]): Section => {
    const own = tests?.get(name);
    const blocks: Block[] = [figuresTable(tested), ...(own ? [chartOf(name, own)] : [])];
    return { title: cut(name), blocks };
  });
  return {
    title: `Backtest on ${backtest.source}`,
    subject: backtest.source,
    verdict: predictors.map(([name, tested]) => verdictOf(cut(name), tested)),
    tally: predictors.length > 1 ? tallyOf(predictors.map(([, { fit }]) => fit)) : undefined,
    notices: [
      ...(backtest.synthetic ? [SYNTHETIC_NOTICE] : []),
      'Intervals are 95%, over studies. A floor needs no simulator. A ceiling is what one that knew every true effect would score on results this noisy.',
      'A model that has read how a published study came out will look better here than on a new one.',
    ],
    sections: [...(predictors.length > 1 ? [overview(predictors)] : []), ...sections],
  };
}
