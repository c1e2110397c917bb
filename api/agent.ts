// The exports of omni-eval/agent.
export { evaluateAgent } from './agent-eval.js';
export { generateAgentTasks } from './agent-generate.js';
export { scoreAgentResults } from './agent-score.js';
export { describeWorld, serveWorld } from './agent-serve.js';
export { traverseServer } from './agent-traverse.js';
