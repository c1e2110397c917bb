import type { DialogueEnding } from '../../src/dialogue/dialogue.js';
import type { Decider, UserLapse } from './outcome.js';

export const DECIDED_BY: Record<Decider, string> = {
  accounts: 'the final state of the accounts',
  condition: "the task's stated condition",
  judge: 'a judge',
  agent: "the agent's own report",
};

export const LAPSE_WORDS: Record<UserLapse, [name: string, rule: string]> = {
  earlyStop: ['Stopped early', 'It left while the agent waited for its answer.'],
  emptyTurn: ['Empty turn', 'It sent nothing.'],
  loop: ['Loop', 'It said one thing three times, to replies that differed.'],
  roleSlip: ['Out of role', 'It spoke as the agent, or of being simulated.'],
  withheld: ['Withheld a detail', 'The agent asked for it by name, and the right value never came.'],
};

export const ENDING_WORDS: Record<DialogueEnding, string> = {
  done: 'The user thought that its goal was met',
  'gave-up': 'The user gave up',
  stopped: 'The user stopped, and claimed neither',
  agent: 'The agent ended it',
  cap: 'It reached the cap on turns',
  error: 'The agent crashed or ran into a limit',
};
