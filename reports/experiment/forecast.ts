import type { ForecastRow, Forecasts } from '../../analyses/experiments/forecast.js';
import { counted } from '../../src/base/strings.js';
import { quoted } from '../../src/scoring/verdict/words.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { cutAmong, formatFigure, formatNumber } from '../format.js';
import type { Report, Statistic, Table } from '../report.js';
import { beyondNotice, brief, chanceCell, digitsFor, recordSentence, type Shown } from './parts.js';

const figureOf = ({ effect, interval }: Shown, digits: number): Statistic => ({
  value: effect,
  interval,
  digits,
  style: 'signed',
});
const digitsOf = (rows: readonly ForecastRow[]): number =>
  digitsFor(
    rows.flatMap(({ forecast }) => forecast.interval),
    2,
  ) + 1;

function savingsSentence(rows: readonly ForecastRow[]): string[] {
  const tested = rows.flatMap(({ combined }) => combined ?? []);
  if (tested.length === 0) return [];
  const most = tested.reduce((a, b) => ((b.savedUsers ?? b.savedShare) > (a.savedUsers ?? a.savedShare) ? b : a));
  if (most.savedUsers === 0) return ['The simulator saves no real users.'];
  const share = `${formatNumber(100 * most.savedShare, { digits: 0, style: 'percent' })} more`;
  const saved =
    most.savedUsers === null ? `${share} real users` : `${counted(most.savedUsers, 'more real user')} (${share})`;
  return [`The simulator is worth ${tested.length > 1 ? 'up to ' : ''}${saved}.`];
}

function onlySentence(rows: readonly ForecastRow[]): string[] {
  const [only, other] = rows;
  if (!only || other) return [];
  const best = only.combined ?? only.forecast;
  const chance = chanceCell(best.chanceBetter);
  return [
    `The real effect of ${quoted(only.arm)} is ${only.combined ? 'estimated' : 'forecast'} at ${formatFigure(figureOf(best, digitsOf(rows)))}. The chance that it is truly better is ${formatNumber(chance.value, chance)}.`,
  ];
}

function tableOf(rows: readonly ForecastRow[]): Table {
  const digits = digitsOf(rows);
  const names = (['test', 'question', 'arm'] as const).filter((name) => rows.some((row) => row[name] !== undefined));
  const cut = cutAmong(
    rows.flatMap((row) => names.map((name) => row[name])),
    24,
  );
  const isTested = rows.some(({ combined }) => combined);
  return {
    kind: 'table',
    columns: [
      ...names.map((name) => name.replace(/^./, (first) => first.toUpperCase())),
      ...(isTested
        ? ['Forecast', 'Real test', 'Both', 'Truly better', 'Users saved']
        : ['Predicted', 'Forecast', 'Truly better']),
    ],
    rows: rows.map(({ predicted, forecast, real, combined, ...row }) => {
      const labels = names.map((name) => cut(row[name] ?? ''));
      const chance = chanceCell((combined ?? forecast).chanceBetter);
      if (!isTested)
        return [
          ...labels,
          figureOf({ effect: predicted }, digits),
          { ...figureOf(forecast, digits), strong: true },
          chance,
        ];
      const both = combined ? { ...figureOf(combined, digits), strong: true } : null;
      return [
        ...labels,
        figureOf(forecast, digits),
        real ? figureOf(real, digits) : null,
        both,
        chance,
        combined?.savedUsers ?? null,
      ];
    }),
    note: 'Intervals are 95% and hold the simulator’s past error. They are right on average over tests like those in the record.',
  };
}

export function forecastsReport({ record, synthetic, forecasts }: Forecasts): Report {
  const count = (why: string): number => forecasts.filter(({ combined }) => combined?.unused === why).length;
  return {
    title: `Forecasts of ${counted(forecasts.length, 'real effect')}`,
    subtitle: brief(record.name, 80),
    verdict: [...onlySentence(forecasts), ...savingsSentence(forecasts), recordSentence(record)],
    notices: [
      synthetic && SYNTHETIC_NOTICE,
      count('unfit') > 0 && 'The simulator is unfit, so its forecasts are given no weight beside the real test.',
      count('contradicted') > 0 &&
        `The real test contradicts ${counted(count('contradicted'), 'forecast')}, which is then given no weight.`,
      beyondNotice(forecasts.filter(({ forecast }) => forecast.beyondRecord).length),
    ].filter((notice) => typeof notice === 'string'),
    sections: forecasts.length > 0 ? [{ title: 'With the track record', blocks: [tableOf(forecasts)] }] : [],
  };
}
