import { writeFileSync } from 'node:fs';
import { auditDialogues } from 'omni-eval';

function writeChats(file: string, opening: (order: number) => string): string {
  const chats = Array.from({ length: 40 }, (_, order) => ({
    messages: [
      { role: 'user', content: opening(order) },
      { role: 'assistant', content: 'It comes tomorrow.' },
      { role: 'user', content: 'ok' },
    ],
  }));
  writeFileSync(file, chats.map((chat) => JSON.stringify(chat)).join('\n'));
  return file;
}

const real = writeChats('people.jsonl', (order) => `order ${order}${' still'.repeat(order % 3)} late`);
const simulated = writeChats(
  'bots.jsonl',
  (order) => `Hello, I hope that you are well. Could you please tell me when my order ${order} will arrive? Thank you.`,
);

const { scores } = await auditDialogues({ real, simulated, report: false, out: 'talk' });
console.log(scores?.verdict.headline);
