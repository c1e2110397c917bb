import { door, Folders, Text } from '../src/base/options.js';
import * as bias from '../suites/omnibehavior/results/bias.js';
import * as estimating from '../suites/omnibehavior/results/estimate.js';
import * as judging from '../suites/omnibehavior/results/judge-check.js';
import * as paper from '../suites/omnibehavior/results/paper.js';
import * as ranking from '../suites/omnibehavior/results/rank.js';
import * as scoring from '../suites/omnibehavior/results/score-predictions.js';

export const measureBias = door('measureBias', { folders: Folders, options: bias.BiasOptions }, bias.measureBias);
export const estimate = door('estimate', { folder: Text, options: estimating.EstimateOptions }, estimating.estimate);
export const checkJudge = door('checkJudge', { file: Text, options: judging.JudgeCheckOptions }, judging.checkJudge);
export const rank = door('rank', { folder: Text, options: ranking.RankOptions }, ranking.rank);
export const scorePredictions = door(
  'scorePredictions',
  { file: Text, options: scoring.ScoreOptions },
  scoring.scorePredictions,
);
export const writePaper = door('writePaper', { folders: Folders, options: paper.PaperOptions }, paper.writePaper);
