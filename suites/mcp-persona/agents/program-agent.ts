import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../../src/base/errors.js';
import { writeJson } from '../../../src/base/files.js';
import { packagePath } from '../../../src/base/paths.js';
import { NOT_STARTED, startGroup } from '../../../src/base/process-group.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { timerMs } from '../../../src/base/timers.js';
import { listen } from '../mcp/http.js';
import type { Accounts } from '../mcp/server.js';
import { ToolError } from '../world/tool-error.js';
import { refusal } from '../world/world.js';
import type { Agent, Finish } from './agent.js';

interface ProgramLimits {
  /** For one run of it. */
  seconds: number;
  signal: AbortSignal;
  /** The flag that named it. */
  flag?: string;
}

/** A program's rounds cannot be seen from outside, so its calls are limited in their place. */
const CALLS_PER_ROUND = 5;
const MAX_OUTPUT = 2 ** 20;

const BRIDGE = packagePath('dist', 'suites', 'mcp-persona', 'mcp', 'bridge.js');

/** How an outside agent reaches the tools of one try. */
export interface Access {
  /** For the JSON that it is sent. */
  fields: { url?: string; mcpServers?: object };
  env: NodeJS.ProcessEnv;
  hasCalled(): boolean;
}

/** Serves tools on the loopback interface for as long as an outside agent works. */
export async function serving(
  world: Accounts,
  { system, rounds }: { system: string; rounds: number },
  work: (access: Access) => Promise<Finish>,
): Promise<Finish> {
  if (world.tools.length === 0) return work({ fields: {}, env: {}, hasCalled: () => false });
  const maxCalls = rounds * CALLS_PER_ROUND;
  let calls = 0;
  const spent = refusal(new ToolError('out_of_range', `This try has used all its ${maxCalls} calls.`));
  const limited: Accounts = {
    tools: world.tools,
    call: async (...call) => (++calls > maxCalls ? spent : world.call(...call)),
  };
  const { url, close } = await listen(limited, 0, system);
  const folder = mkdtempSync(join(tmpdir(), 'omni-agent-'));
  try {
    const mcpServers = { accounts: { command: process.execPath, args: [BRIDGE, url] } };
    const config = join(folder, 'mcp.json');
    writeJson(config, { mcpServers });
    const env = { OMNI_MCP_URL: url, OMNI_MCP_CONFIG: config };
    const finish = await work({ fields: { url, mcpServers }, env, hasCalled: () => calls > 0 });
    return calls > maxCalls && finish.ending === 'replied' ? { ...finish, ending: 'round-limit' } : finish;
  } finally {
    rmSync(folder, { recursive: true, force: true });
    await close();
  }
}

/** Runs a command once for each try. It reads one JSON line, uses the MCP server named there, and prints its reply. */
export function programAgent(command: string, limits: ProgramLimits & { rounds: number }): Agent {
  return ({ task, repeat, briefing: { system, request }, world }) =>
    serving(world, { system, rounds: limits.rounds }, (access) =>
      runProgram(command, { version: 1, id: task.id, repeat, system, instruction: request }, access, limits),
    );
}

/** Gives a command one JSON line, and takes what it prints as its answer. */
export async function runProgram(
  command: string,
  line: object,
  { fields, env, hasCalled }: Access,
  { seconds, signal, flag = '--model' }: ProgramLimits,
): Promise<Finish> {
  signal.throwIfAborted();
  const { child, kill, lastWords } = startGroup(command, [], { shell: true, env: { ...process.env, ...env } });
  let printed = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    printed = (printed + text).slice(-MAX_OUTPUT);
  });
  child.stdin.end(`${JSON.stringify({ ...line, ...fields })}\n`);

  const end = (): void => kill();
  let late = false;
  const timer = setTimeout(() => {
    late = child.exitCode === null;
    kill();
  }, timerMs(seconds));
  signal.addEventListener('abort', end);
  try {
    const [code, killedBy] = (await once(child, 'close')) as [number | null, string | null];
    if (code === 0) return { answer: withoutSecrets(printed).trim(), ending: 'replied' };
    signal.throwIfAborted();
    const said = lastWords();
    if (NOT_STARTED.includes(code) && !hasCalled()) {
      throw new InputError(`The agent's command did not start.${said} Check what follows exec: in ${flag}.`);
    }
    if (late) return { answer: '', ending: 'timed-out', detail: `It did not end within ${seconds} s.${said}` };
    return { answer: '', ending: 'crashed', detail: `It ended with ${killedBy ?? `exit code ${code}`}.${said}` };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
  }
}
