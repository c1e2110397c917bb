import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { JsonObject } from '../../../src/base/json.js';
import type { Outcome } from '../world/world.js';

/** Calls a tool, and gives its result as the text that a model would read. */
export async function callTool(
  client: Client,
  name: string,
  input: JsonObject,
  options?: RequestOptions,
): Promise<Outcome> {
  const request = { method: 'tools/call', params: { name, arguments: input } };
  const { content, structuredContent, isError = false } = await client.request(request, CallToolResultSchema, options);
  const text = content.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n');
  return { output: text || (structuredContent ? JSON.stringify(structuredContent) : ''), isError };
}
