export { type Scores, scoreRun, scoreSheet } from '../analyses/scores.js';
