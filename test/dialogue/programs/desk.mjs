// A support desk, run once for each turn. All that it remembers is in `state`. Its argument is a file that logs each turn.
import { appendFileSync, readFileSync } from 'node:fs';

const given = JSON.parse(readFileSync(0, 'utf8'));
const { task, turn, message, context, state = {} } = given;
appendFileSync(process.argv[2], `${JSON.stringify(given)}\n`);
if (context === 'crash') throw new Error('the desk is gone');

const order = state.order ?? /A\d+/.exec(message)?.[0];
const reply = !order
  ? { content: 'What is your order number?' }
  : !state.order
    ? { content: 'Shall I go ahead?', state: { order } }
    : context === 'forget'
      ? { content: 'Refunded.', done: true }
      : { content: `Refunded ${order}.`, success: true };
console.log(`task ${task}, turn ${turn}`);
console.log(JSON.stringify({ ...reply, usage: { cost: 0.01 } }));
