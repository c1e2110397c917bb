import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutSecrets } from './secrets.js';
import { oneLine, shorten } from './strings.js';

interface ProcessGroup {
  child: ChildProcessWithoutNullStreams;
  /** Signals the program and all that it started. */
  kill(signal?: NodeJS.Signals): void;
  /** Ends its input, and gives it this long to exit by itself before it is made to. */
  close(waitMs: number): Promise<void>;
  /** The telling line of its stderr, as a sentence to follow another. Empty if it printed nothing. */
  lastWords(mask?: (text: string) => string): string;
}

/** A shell's exit codes for a command that it cannot run or find. */
export const NOT_STARTED: readonly unknown[] = [126, 127];

const HAS_GROUPS = process.platform !== 'win32';
const LAST_OUTPUT_MS = 500;
const TERMINATION_MS = 1000;
const KEPT_STDERR = 8000;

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
  const closed = new Promise((resolve) => child.on('close', () => resolve(running.delete(kill))));
  const closedOrAfter = (milliseconds: number): Promise<unknown> =>
    Promise.race([closed, sleep(milliseconds, undefined, { ref: false })]);
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-KEPT_STDERR);
  });
  return {
    child,
    kill,
    async close(waitMs) {
      child.stdin.end();
      await closedOrAfter(waitMs);
      kill('SIGTERM');
      await closedOrAfter(TERMINATION_MS);
      kill();
      await closed;
    },
    lastWords(mask = withoutSecrets) {
      const lines = mask(stderr)
        .trim()
        .split(/[\r\n]/);
      const line = lines.findLast((each) => /^\S*error\b/i.test(each)) ?? lines.at(-1);
      return line ? ` It said: "${shorten(oneLine(line).trim(), 200)}".` : '';
    },
  };
}
