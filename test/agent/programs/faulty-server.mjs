// An MCP server with one read-only tool, which hangs, dies, floods or refuses as its argument says.
import { createInterface } from 'node:readline';

const fault = process.argv[2];
const tool = {
  name: 'look',
  inputSchema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
  annotations: { readOnlyHint: true },
};
const send = (id, body) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...body }));

if (fault === 'hang') setTimeout(() => {}, 300_000);

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'faulty', version: '1' };
  if (method === 'initialize')
    send(id, { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  if (method === 'tools/list') send(id, { result: { tools: [tool] } });
  if (method !== 'tools/call' || fault === 'hang') return;
  if (fault === 'refuse')
    return send(id, { error: { code: -32000, message: `Bad token ${process.env.SERVICE_TOKEN}` } });
  if (fault === 'flood') return process.stdout.write(Buffer.alloc(100 * 2 ** 20, 'a'));
  console.error('Error: the database is gone');
  process.exit(3);
});
