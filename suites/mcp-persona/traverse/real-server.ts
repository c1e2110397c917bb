import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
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

interface RealServer {
  documentation: Documentation;
  /** A refused call is an outcome. A server that hangs or dies throws a `Stop`. */
  call(tool: string, input: JsonObject): Promise<Outcome>;
  close(): Promise<void>;
}

const MAX_TOOL_PAGES = 100;
/** How long a server has to exit after its input ends. */
const EXIT_WAIT_MS = 1000;

/** Starts a server over stdio, with this process's environment, as a shell would. */
export async function startServer(
  [command = '', ...args]: readonly string[],
  seconds: number,
  signal: AbortSignal,
): Promise<RealServer> {
  // On Windows, `npx` and its like are scripts that only a shell can start.
  const group = startGroup(command, args, { shell: process.platform === 'win32' });
  const { child, lastWords } = group;
  await once(child, 'spawn').catch(() => {
    throw new InputError(`${command} cannot be run. Check the command that follows --.`);
  });
  let ended = false;
  let overflowed = false;
  // The SDK's client transport ends only the process that it started. This one speaks the same over any two streams.
  const transport = stdioTransport(() => (overflowed = true), child.stdout, child.stdin);
  const client = new Client(IDENTITY);
  client.onclose = () => {
    ended = true;
  };
  child.on('close', () => transport.close());
  const close = (): Promise<void> => group.close(EXIT_WAIT_MS);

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
          `The server hung ${doing}: no answer in ${seconds} s.${lastWords()} If it is only slow, raise --server-timeout.`,
        );
      }
      if (overflowed)
        throw new Stop(`The server sent over the limit of 16 MB ${doing}. Leave that tool out with --skip.`);
      if (ended) throw new Stop(`The server died ${doing}.${lastWords()} Check that it runs by itself.`);
      throw new Stop(
        `The server broke the protocol ${doing}: ${shorten(oneLine(withoutSecrets(messageOf(error))), 200)}`,
      );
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
      return { output: withoutSecrets(output), isError };
    });

  try {
    await guarded('while starting', (options) => client.connect(transport, options));
    const tools = await guarded('while listing its tools', (options) => listTools(client, options));
    const documentation = {
      name: client.getServerVersion()?.name ?? 'server',
      instructions: withoutSecrets(client.getInstructions() ?? ''),
      tools,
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
