// Runs on a thread of its own, so that even a loop inside the interpreter's native code can be ended from outside.
import { parentPort, workerData } from 'node:worker_threads';
import releaseSync from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from 'quickjs-emscripten-core';

export interface Limits {
  memoryBytes: number;
  /** Checks of the interrupt handler, which comes about every 10,000 operations. It does not vary with the machine. */
  ticks: number;
  seconds: number;
  resultLength: number;
}

export type Evaluation = { value: string } | { fault: string };

const PAGE_BYTES = 2 ** 16;
const STACK_BYTES = 2 ** 18;
/** The code chooses what it throws, and a fault goes into prompts. */
const FAULT_LENGTH = 300;

const { limits, wasmModule } = workerData as { limits: Limits; wasmModule: WebAssembly.Module };
// QuickJS cannot count its own allocations under WebAssembly, so the memory that it lives in is capped.
const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: limits.memoryBytes / PAGE_BYTES });
const quickjs = await newQuickJSWASMModuleFromVariant(
  newVariant(releaseSync as unknown as QuickJSSyncVariant, { wasmMemory, wasmModule }),
);

function evaluate(script: string): Evaluation {
  let ticks = 0;
  const context = quickjs.newContext();
  context.runtime.setMaxStackSize(STACK_BYTES);
  context.runtime.setInterruptHandler(() => ++ticks > limits.ticks);
  const result = context.evalCode(script, 'simulator.js');
  // After a fault nothing is freed: the whole thread is thrown away.
  if (ticks > limits.ticks) return { fault: 'ran too long' };
  if (result.error) {
    const error = context.dump(result.error) as { name?: string; message?: string } | null;
    // With no memory left, even the error cannot be made.
    if (!error || error.message === 'out of memory') return { fault: 'ran out of memory' };
    const words = `${error.name ?? 'an error'}: ${error.message ?? error}`;
    return { fault: `failed with ${words.slice(0, FAULT_LENGTH)}` };
  }
  const value = context.getString(result.value);
  result.value.dispose();
  context.dispose();
  return value.length > limits.resultLength ? { fault: 'gave too large a result' } : { value };
}

parentPort?.on('message', (script: string) => parentPort?.postMessage(evaluate(script)));
parentPort?.postMessage('ready');
