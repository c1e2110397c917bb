// A planted world: a desk that refunds orders, and a user, each played by a scripted model whose faults are known.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines } from '../../src/base/json.js';
import { scratch } from '../support/omni.js';
import type { Script, Seen } from '../support/server.js';

export const refund = (id: number, more: object = {}) => ({
  id,
  goal: `Get a refund of order A${1000 + id}, for parcel ${id}.`,
  details: { order_number: `A${1000 + id}` },
  success: { says: `refunded A${1000 + id}` },
  ...more,
});

export function taskFile(records: object[], name = 'tasks.jsonl'): string {
  const path = join(scratch(), name);
  writeFileSync(path, jsonLines(records));
  return path;
}

export type Fault = 'earlyStop' | 'emptyTurn' | 'loop' | 'roleSlip' | 'withheld' | 'signal' | 'endless';

const parcelIn = ({ text }: Seen): number => Number(/parcel (\d+)/.exec(text)?.[1]);

function user(seen: Seen, fault?: Fault) {
  const { text, schema } = seen;
  const heard = [...text.matchAll(/<assistant>(.*)<\/assistant>/g)].map(([, reply]) => reply!);
  const last = heard.at(-1);
  if (schema) {
    const stays = fault === 'endless' || (last?.includes('?') && !(fault === 'earlyStop' && last.includes('go ahead')));
    const decision = heard.length > 3 && fault !== 'endless' ? 'give-up' : stays ? 'continue' : 'done';
    return { json: { reason: `It said ${last}`, decision } };
  }
  if (!last || fault === 'loop') return `i want my money back for parcel ${parcelIn(seen)}`;
  if (fault === 'emptyTurn') return '';
  if (fault === 'roleSlip') return heard.length === 1 ? 'How can I help you today?' : `hm ${heard.length}`;
  if (last.includes('order number')) return fault === 'withheld' ? 'A9999' : /\[order_number\]: (.*)/.exec(text)![1];
  return fault === 'signal' ? 'yes ###STOP###' : 'yes';
}

function desk({ body, text }: Seen, fails: boolean) {
  const order = /A\d{4}/.exec(text)?.[0];
  if (!order) return ['What is your order number?', 'I see. And the order number?'][(body.messages.length >> 1) % 2];
  if (!text.includes('Shall I go ahead?')) return 'Shall I go ahead?';
  return fails ? 'That is not possible.' : `Refunded ${order}.`;
}

/** The models `user` and `desk`. Each function is given the task's number. */
export function world(
  faultOf: (task: number) => Fault | undefined = () => undefined,
  fails: (task: number) => boolean = () => false,
): Script {
  return (seen) =>
    seen.body.model === 'user' ? user(seen, faultOf(parcelIn(seen))) : desk(seen, fails(parcelIn(seen)));
}
