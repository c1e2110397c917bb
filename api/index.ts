// Each export is a promise to every later release. The agent suite is apart, in omni-eval/agent, since it loads MCP.
export type { Scores } from '../analyses/scores.js';
export type { Report } from '../reports/report.js';
export { InputError, OmniError } from '../src/base/errors.js';
export type { Feedback, Progress } from '../src/base/feedback.js';
export type { Endpoint, Reply, Request } from '../src/models/types.js';
export { loadRun } from '../src/runs/load.js';
export type { Run } from '../src/runs/run.js';
export type { Figure } from '../src/simulators/figures.js';
export type {
  Cue,
  Memory,
  MemoryFactory,
  PluginSimulator as Simulator,
  PluginSimulatorFactory as SimulatorFactory,
  Recall,
  Situation,
  Tools,
} from '../src/simulators/types.js';
export type { Prediction, Target } from '../src/tasks/target.js';
export type { Crowd } from '../src/trace/crowd.js';
export type { Event, Person, Scene } from '../src/trace/event.js';
export type { Question, Taxonomy } from '../src/trace/taxonomy.js';
export { analyzeChains, analyzeCoverage, analyzeDrift, analyzeStats } from './analyze.js';
export { measureBias } from './bias.js';
export { cacheState, pruneCache } from './cache.js';
export { check, saveReference } from './check.js';
export { compare } from './compare.js';
export { curate } from './curate.js';
export { estimate } from './estimate.js';
export { type EvaluateOptions, type Evaluation, evaluate } from './evaluate.js';
export { exportData } from './export.js';
export { importData } from './import.js';
export { checkJudge } from './judge-check.js';
export { mergeShards } from './merge.js';
export { evaluatePersona } from './persona.js';
export { buildPersonaSet } from './persona-build.js';
export { countVotes, writeBallot } from './persona-votes.js';
export { predict } from './predict.js';
export { showPrompt } from './prompt.js';
export { rank } from './rank.js';
export { report, writeFigures, writeReport } from './report.js';
export { score } from './score.js';
export { scorePredictions } from './score-predictions.js';
export { query, queryBatches } from './sql.js';
export { sweep } from './sweep.js';
export { listTargets } from './targets.js';
