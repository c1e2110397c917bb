// The registry of question kinds. Each is exported under the name that a taxonomy gives as `kind`.
export { binary } from './binary.js';
export { choice } from './choice.js';
export { number } from './number.js';
export { text } from './text.js';
