// An outside agent. It looks its task's solution up in a file, and starts its stdio server anew for every call.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const [file, via] = process.argv.slice(2);
const { id, url } = JSON.parse(readFileSync(0, 'utf8'));
const { mcpServers } = JSON.parse(readFileSync(process.env.OMNI_MCP_CONFIG, 'utf8'));
const { solution } = readFileSync(file, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .find((task) => task.id === id);

for (const { tool, input } of solution.calls) {
  const client = new Client({ name: 'outside', version: '1' });
  await client.connect(
    via === 'stdio' ? new StdioClientTransport(mcpServers.accounts) : new StreamableHTTPClientTransport(new URL(url)),
  );
  await client.callTool({ name: tool, arguments: input });
  await client.close();
}
console.log(solution.answer);
