// Each export is a promise to every later release. The agent suite is apart, in omni-eval/agent, since it loads MCP.
export type { Scores } from '../analyses/scores.js';
export type { OwnMetric, Trial } from '../engine/own-metrics.js';
export type { Report } from '../reports/report.js';
export { InputError, OmniError } from '../src/base/errors.js';
export type { Feedback, Progress } from '../src/base/feedback.js';
export type { Endpoint, Reply } from '../src/models/types.js';
export type { Figure } from '../src/simulators/figures.js';
export type { Cue } from '../src/simulators/types.js';
export type { Prediction, Target } from '../src/tasks/target.js';
export type { Crowd } from '../src/trace/crowd.js';
export type { Event, Person, Scene } from '../src/trace/event.js';
export type { Question, Taxonomy } from '../src/trace/taxonomy.js';
export type { EvaluateOptions } from '../suites/omnibehavior/evaluate.js';
export type { Environment, EnvironmentTools, Visit } from '../suites/rollout/environment.js';
export { cacheState, pruneCache } from './cache.js';
export { curate } from './data/curate.js';
export { exportData } from './data/export.js';
export { importData, previewData } from './data/import.js';
export { query, queryBatches } from './data/sql.js';
export { auditDialogues } from './dialogue.js';
export { audit, type Evaluation, evaluate, listTargets, loadRun, predict, type Run, showPrompt } from './evaluation.js';
export { backtest, forecastEffects, runExperiment } from './experiments.js';
export { buildPersonaSet, countVotes, evaluatePersona, writeBallot } from './persona.js';
export type {
  Memory,
  MemoryFactory,
  Recall,
  Request,
  Simulator,
  SimulatorFactory,
  Situation,
  Tools,
} from './plugin-types.js';
export { writeFigures, writeReport } from './reports.js';
export { checkJudge, estimate, measureBias, rank, scorePredictions, writePaper } from './results.js';
export { rollout } from './rollout.js';
export { check, compare, mergeShards, report, saveReference, score, showExchanges } from './runs.js';
export { analyzeChains, analyzeCoverage, analyzeDrift, analyzeStats } from './studies.js';
export { sweep } from './sweep.js';
export { startViewer, type Viewer } from './view.js';
