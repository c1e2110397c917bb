// The command may guard its whole process against users' modules. The library runs in someone else's, and may not.

let state: 'lent' | 'working' | 'hosting' | 'ended' = 'lent';

/** Writes to stdout, which a hosted module's own writes do not reach. */
export const writeOut: typeof process.stdout.write = process.stdout.write.bind(process.stdout);

/** Runs the command. A timer or a socket that a module left open does not keep the process after it. */
export async function owningProcess(work: () => Promise<void>): Promise<void> {
  state = 'working';
  await work();
  const wasHosting = (state as string) === 'hosting';
  state = 'ended';
  if (wasHosting) writeOut('', () => process.stderr.write('', () => process.exit()));
}

/** Called before a user's module is loaded. True the first time, if the process is ours. */
export function beginHosting(): boolean {
  if (state !== 'working') return false;
  state = 'hosting';
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.on('exit', (code) => {
    if (state === 'ended' || code === 130) return;
    process.exitCode = 1;
    process.stderr.write(
      'omni: The process was ended before its work was done. If a plug-in calls process.exit, remove that. Finished work is kept.\n',
    );
  });
  return true;
}

let heapGrowth = Number.POSITIVE_INFINITY;

/** In percent, for a worker process to follow. */
export const heapGrowthLimit = (): number => heapGrowth;

/** With memory to spare, V8 lets the heap reach four times what is in use. This lowers that, if the process is ours. */
export function limitHeapGrowth(percent: number): void {
  if (state === 'lent' || percent >= heapGrowth) return;
  heapGrowth = percent;
  process.getBuiltinModule('node:v8').setFlagsFromString(`--heap-growing-percent=${percent}`);
}
