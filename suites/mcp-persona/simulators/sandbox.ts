import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { messageOf } from '../../../src/base/errors.js';
import { packagePath } from '../../../src/base/paths.js';
import type { Evaluation, Limits } from './sandbox-worker.js';

const LIMITS: Limits = { memoryBytes: 128 * 2 ** 20, ticks: 2000, seconds: 10, resultLength: 8 * 2 ** 20 };

const WORKER = packagePath('dist', 'suites', 'mcp-persona', 'simulators', 'sandbox-worker.js');

/** Compiled once, since every fault costs a new thread. */
let interpreter: WebAssembly.Module | undefined;
let idle: Worker | undefined;
const inTurn = pLimit(1);

/**
 * Runs a script in a new QuickJS context inside WebAssembly, and gives its last value as text. The script has the
 * language and nothing else: no files, network, modules, timers or host objects.
 */
export function evaluate(script: string): Promise<Evaluation> {
  return inTurn(() => evaluateNow(script));
}

async function start(): Promise<Worker> {
  const wasm = createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
  interpreter ??= await WebAssembly.compile(readFileSync(wasm));
  const workerData = { limits: LIMITS, wasmModule: interpreter };
  // The interpreter prints its own aborts, which must not reach a terminal or an MCP client.
  const worker = new Worker(WORKER, { workerData, env: {}, execArgv: [], stdout: true, stderr: true });
  await once(worker, 'message');
  return worker;
}

async function evaluateNow(script: string): Promise<Evaluation> {
  const worker = idle ?? (await start());
  idle = undefined;
  const deadline = AbortSignal.timeout(LIMITS.seconds * 1000);
  worker.ref();
  worker.postMessage(script);
  const evaluation = await once(worker, 'message', { signal: deadline }).then(
    ([message]) => message as Evaluation,
    (error: unknown) => ({ fault: deadline.aborted ? 'ran too long' : `broke the interpreter (${messageOf(error)})` }),
  );
  if ('fault' in evaluation) await worker.terminate();
  else {
    worker.unref();
    idle = worker;
  }
  return evaluation;
}
