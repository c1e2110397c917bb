import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ListToolsResultSchema, McpError, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { InputError, messageOf, Stop } from '../../../src/base/errors.js';
import { isShallow, type JsonObject, MAX_JSON_DEPTH } from '../../../src/base/json.js';
import { startGroup } from '../../../src/base/process-group.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { oneLine, shorten } from '../../../src/base/strings.js';
import { timerMs } from '../../../src/base/timers.js';
import { callTool } from '../mcp/calls.js';
import { IDENTITY } from '../mcp/server.js';
import { stdioTransport } from '../mcp/stdio.js';
import type { Outcome } from '../world/world.js';

/** What a server says of itself. */
export interface Documentation {
  name: string;
  instructions?: string;
  tools: Tool[];
}

export interface RealServer {
  documentation: Documentation;
  /** A refused call is an outcome. A server that hangs or dies throws a `Stop`. */
  call(tool: string, input: JsonObject): Promise<Outcome>;
  close(): Promise<void>;
}

/** A program to start, with this process's environment under its own, as a shell would; or an address. */
export type Launch =
  | { command: string; args: readonly string[]; env?: Readonly<Record<string, string>>; cwd?: string }
  | { url: string; headers: Readonly<Record<string, string>>; isSse: boolean };

interface Contact {
  /** The wait for one answer. */
  seconds: number;
  signal: AbortSignal;
  /** Its name in a file of servers. */
  name?: string;
  /** All that the server says passes through this. */
  mask?(text: string): string;
}

interface Line {
  transport: Transport;
  hasOverflowed?(): boolean;
  lastWords(): string;
  close(): Promise<void>;
}

const MAX_TOOL_PAGES = 100;
/** How long a server has to exit after its input ends. */
const EXIT_WAIT_MS = 1000;

async function lineTo(launch: Launch, { name, mask }: Contact): Promise<Line> {
  if ('url' in launch) {
    const [url, options] = [new URL(launch.url), { requestInit: { headers: launch.headers } }];
    const http = launch.isSse ? undefined : new StreamableHTTPClientTransport(url, options);
    const transport = http ?? new SSEClientTransport(url, options);
    async function close(): Promise<void> {
      await Promise.race([http?.terminateSession().catch(() => {}), sleep(EXIT_WAIT_MS, undefined, { ref: false })]);
      await transport.close();
    }
    return { transport, lastWords: () => '', close };
  }
  const { command, args, env, cwd } = launch;
  // On Windows, `npx` and its like are scripts that only a shell can start.
  const group = startGroup(command, args, {
    shell: process.platform === 'win32',
    env: { ...process.env, ...env },
    cwd,
  });
  const { child } = group;
  await once(child, 'spawn').catch(() => {
    throw new InputError(
      name === undefined
        ? `${command} cannot be run. Check the command that follows --.`
        : `The server ${name} cannot be run. Check its "command" and "cwd".`,
    );
  });
  let overflowed = false;
  // The SDK's client transport ends only the process that it started. This one speaks the same over any two streams.
  const transport = stdioTransport(() => (overflowed = true), child.stdout, child.stdin);
  child.on('close', () => transport.close());
  return {
    transport,
    hasOverflowed: () => overflowed,
    lastWords: () => group.lastWords(mask),
    close: () => group.close(EXIT_WAIT_MS),
  };
}

/** Starts a server, or opens a session with one, and lists its tools. */
export async function startServer(launch: Launch, contact: Contact): Promise<RealServer> {
  const { seconds, signal, name, mask = withoutSecrets } = contact;
  const { transport, hasOverflowed, lastWords, close } = await lineTo(launch, contact);
  const server = name === undefined ? 'The server' : `The server ${name}`;
  let ended = false;
  const client = new Client(IDENTITY);
  client.onclose = () => {
    ended = true;
  };

  // Servers use the SDK's codes for a timeout and a closed connection for errors of their own, so both are tracked here.
  async function guarded<T>(doing: string, work: (options: RequestOptions) => Promise<T>): Promise<T> {
    const deadline = new AbortController();
    const giveUp = (): void => deadline.abort();
    const timer = setTimeout(giveUp, timerMs(seconds));
    signal.addEventListener('abort', giveUp);
    try {
      return await work({ signal: deadline.signal, timeout: timerMs(Infinity) });
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.signal.aborted) {
        throw new Stop(
          `${server} hung ${doing}: no answer in ${seconds} s.${lastWords()} If it is only slow, raise --server-timeout.`,
        );
      }
      if (hasOverflowed?.()) {
        const fix = name === undefined ? ' Leave that tool out with --skip.' : '';
        throw new Stop(`${server} sent over the limit of 16 MB ${doing}.${fix}`);
      }
      if (ended && !('url' in launch))
        throw new Stop(`${server} died ${doing}.${lastWords()} Check that it runs by itself.`);
      const said = shorten(oneLine(mask(messageOf(error))), 200);
      if ('url' in launch) throw new Stop(`${server} failed ${doing} (${said}). Check its "url" and "headers".`);
      throw new Stop(`${server} broke the protocol ${doing}: ${said}`);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  const call: RealServer['call'] = (tool, input) =>
    guarded(`on a call to ${tool}`, async (options) => {
      const { output, isError } = await callTool(client, tool, input, options).catch((error: unknown) => {
        if (!(error instanceof McpError) || ended || options.signal?.aborted) throw error;
        return { output: error.message, isError: true };
      });
      return { output: mask(output), isError };
    });

  try {
    await guarded('while starting', (options) => client.connect(transport, options));
    const tools = await guarded('while listing its tools', (options) => listTools(client, options));
    const documentation = {
      name: client.getServerVersion()?.name ?? 'server',
      instructions: mask(client.getInstructions() ?? ''),
      tools: JSON.parse(JSON.stringify(tools), (_, part) => (typeof part === 'string' ? mask(part) : part)) as Tool[],
    };
    return { documentation, call, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function listTools(client: Client, options: RequestOptions): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_TOOL_PAGES; page++) {
    const listed = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema, options);
    if (!isShallow(listed)) throw new Error(`its tools are nested over the limit of ${MAX_JSON_DEPTH} levels`);
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`its list of tools has over ${MAX_TOOL_PAGES} pages`);
}
