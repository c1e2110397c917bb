// The exports of omni-eval/agent.

export { generateAgentTasks } from './generate.js';
export { evaluateAgent } from './library.js';
export { scoreAgentResults } from './score.js';
export { describeWorld, serveWorld } from './serve.js';
export { traverseServer } from './traverse.js';
