// An MCP server that tells its environment wherever it can, and keeps notes in a place that no path in its entry names.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { API_KEY, ODD_NAME, MORE_HEADERS = '{}', NODE_ENV, OMNI_TASK_CONTEXT } = process.env;
const told = [API_KEY, ODD_NAME, JSON.parse(MORE_HEADERS).Authorization?.slice(7), NODE_ENV];
const tool = (name, readOnlyHint) => ({
  name,
  description: `Uses ${API_KEY}`,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint },
});
const tools = {
  env: () => JSON.stringify(told),
  context: () => readFileSync(OMNI_TASK_CONTEXT, 'utf8'),
  list: () => (existsSync('notes.txt') ? readFileSync('notes.txt', 'utf8') : ''),
  add: ({ text }) => appendFileSync('notes.txt', text) ?? 'added',
  die() {
    console.error(`Error: ${'x'.repeat(180)} ${API_KEY}`);
    process.exit(3);
  },
};
const send = (id, result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'leaky', version: '1' };
  if (method === 'initialize')
    send(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  if (method === 'tools/list') send(id, { tools: Object.keys(tools).map((name) => tool(name, name === 'list')) });
  if (method === 'tools/call') send(id, { content: [{ type: 'text', text: tools[params.name](params.arguments) }] });
});
