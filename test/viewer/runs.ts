// Runs whose every case is known, and a viewer on them.
import { once } from 'node:events';
import { join } from 'node:path';
import { evaluate } from '../../api/index.js';
import { HOSTILE } from '../reports/example.js';
import { startOmni } from '../support/omni.js';
import type { Script, TestServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

export const REFUSAL = 'I will not guess what a person does.';
export const THOUGHT = `They love a bargain. ${HOSTILE}`;
export const prices = writeScratch(
  'prices.json',
  JSON.stringify({ models: { 'openai:keen': { input: 1, output: 0 } } }),
);

/** One user in four always clicks, and the others never do. Each event has its own code. */
export const shop = (): Promise<string> =>
  importRows(
    grid(24, 8, (user, step) => ({ code: `code-${user}-${step}`, price: step, clicked: Number(user % 4 === 0) })),
  );

const userIn = (text: string): number => Number(/code-(\d+)/.exec(text)?.[1]);

/** It expects a click of everyone, more surely of later users, and refuses to speak for u1. */
export const keen: Script = ({ text }) =>
  userIn(text) === 1
    ? { text: null, message: { refusal: REFUSAL } }
    : {
        json: {
          reasoning: `Shopper ${userIn(text)} seems eager.`,
          clicked: { answer: true, chance: 0.7 + userIn(text) / 100 },
        },
        message: { reasoning_content: THOUGHT },
      };

/** 72 targets. */
export function keenRun(folder: string, data: string, server: TestServer, options: object = {}) {
  const model = { model: 'openai:keen', baseUrl: server.url };
  const own = { targets: 3, reasonFirst: true, action: 'own', cache: false, workers: 1 } as const;
  return evaluate({ data, model, prices, out: join(folder, 'keen'), ...own, ...options });
}

/** It is right on every target. */
export const rightRun = (folder: string, data: string) =>
  evaluate({
    data,
    model: 'baseline:repeat-last',
    targets: 3,
    workers: 1,
    report: false,
    out: join(folder, 'more/right'),
  });

/** The real command. `stop` gives how it ended. */
export async function view(args: string[], cwd?: string) {
  const { child, done } = startOmni(['view', ...args, '--port', '0', '--json'], { cwd });
  const [line] = await Promise.race([
    once(child.stdout!, 'data'),
    done.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { url: JSON.parse(line).url as string, stop: () => Promise.resolve(child.kill('SIGINT')).then(() => done) };
}
