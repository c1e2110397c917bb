import { door, Text } from '../src/base/options.js';
import * as backtesting from '../suites/experiment/backtest.js';
import * as forecasting from '../suites/experiment/forecast.js';
import * as running from '../suites/experiment/run.js';

export const runExperiment = door('runExperiment', { options: running.ExperimentOptions }, running.runExperiment);
export const backtest = door('backtest', { file: Text, options: backtesting.BacktestOptions }, backtesting.backtest);
export const forecastEffects = door(
  'forecastEffects',
  { source: Text, options: forecasting.ForecastOptions },
  forecasting.forecastEffects,
);
