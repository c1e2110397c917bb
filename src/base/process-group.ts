import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';

interface ProcessGroup {
  child: ChildProcessWithoutNullStreams;
  /** Signals the program and all that it started. */
  kill(signal?: NodeJS.Signals): void;
}

const HAS_GROUPS = process.platform !== 'win32';
const LAST_OUTPUT_MS = 500;

const running = new Set<() => void>();
process.on('exit', () => {
  for (const kill of running) kill();
});

/**
 * Starts a program so that nothing of it outlives its exit or ours. Ending only a wrapper, such as `npx` or a shell,
 * would leave the real program running with our pipes open. So `close` always comes soon after `exit`.
 * Ctrl-C reaches us and not the program.
 */
export function startGroup(command: string, args: readonly string[], options: SpawnOptionsWithoutStdio): ProcessGroup {
  const child = spawn(command, args, { ...options, detached: HAS_GROUPS });
  let isGone = false;
  function kill(signal: NodeJS.Signals = 'SIGKILL'): void {
    try {
      if (!isGone && child.pid) process.kill(HAS_GROUPS ? -child.pid : child.pid, signal);
    } catch {
      // All of it has ended already.
    }
  }
  // A program may end without reading its input.
  child.stdin.on('error', () => {});
  running.add(kill);
  child.on('exit', () => {
    kill();
    isGone = true;
    // A helper that left the group could hold these open for ever. One more turn lets a busy process read them first.
    const letGo = (): void => {
      child.stdout.destroy();
      child.stderr.destroy();
    };
    setTimeout(() => setImmediate(letGo), LAST_OUTPUT_MS).unref();
  });
  child.on('close', () => running.delete(kill));
  return { child, kill };
}
