// The exports of omni-eval/agent.
export { evaluateAgent } from './evaluate.js';
export { generateAgentTasks } from './generate.js';
export { scoreAgentResults } from './score.js';
export { describeWorld, serveWorld } from './serve.js';
export { traverseServer } from './traverse.js';
