import { limitHeapGrowth } from '../src/base/own-process.js';

/** Changing a flag spoils the cache of compiled code, so it waits until the modules have loaded. */
const SETTLED_MS = 3000;

/** Settings for the whole process, which the command may make and the library may not. */
export function tuneRuntime(): void {
  // From Node.js 22, a later start reuses the compiled code of this one.
  (process.getBuiltinModule('node:module') as { enableCompileCache?(): unknown }).enableCompileCache?.();
  // That halves a long run's peak, at no cost in time.
  setTimeout(() => limitHeapGrowth(100), SETTLED_MS).unref();
}
