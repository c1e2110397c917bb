import type { Readable, Writable } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { MAX_MESSAGE_SIZE } from '../../../src/base/json.js';

/** MCP over two streams, by default this process's own. A message over the limit closes it, after `onOverflow`. */
export function stdioTransport(onOverflow: () => void, input?: Readable, output?: Writable): StdioServerTransport {
  const transport = new StdioServerTransport(input, output, { maxBufferSize: MAX_MESSAGE_SIZE });
  transport.onerror = ({ message }) => {
    if (message.startsWith('ReadBuffer exceeded')) onOverflow();
  };
  return transport;
}
