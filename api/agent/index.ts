// The exports of omni-eval/agent.

export { evaluateAgent, generateAgentTasks, runDialogues, scoreAgentResults, traverseServer } from './library.js';
export { describeWorld, serveWorld } from './world.js';
