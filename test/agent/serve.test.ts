import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, it } from 'vitest';
import { BIN, omniJson, readJson, scratch, startOmni } from '../support/omni.js';

const call = async (client: Client, name: string, input: Record<string, unknown>) => {
  const result: any = await client.callTool({ name, arguments: input });
  return { isError: result.isError, ...JSON.parse(result.content[0].text) };
};

describe('omni agent serve', () => {
  it("lists and calls tools for the SDK's own client over stdio, and keeps state", async () => {
    const record = join(scratch(), 'record.json');
    const client = new Client({ name: 'test', version: '1' });
    const args = [BIN, 'agent', 'serve', '--seed', '4', '--record', record];
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    const world = await omniJson(['agent', 'world', '--seed', '4']);
    expect(client.getInstructions()).toContain(world.name);

    const { tools } = await client.listTools();
    expect(tools).toEqual(world.tools);
    expect(tools.find(({ name }) => name === 'notes_delete')?.annotations).toMatchObject({
      readOnlyHint: false,
      destructiveHint: true,
    });
    const folder = await call(client, 'notes_create_folder', { name: 'Trips' });
    expect((await call(client, 'notes_list_folders', {})).items).toContainEqual({ id: folder.id, name: 'Trips' });
    expect(await call(client, 'notes_get', {})).toMatchObject({ isError: true, error: 'missing_field' });
    await client.close();
    expect(readJson(record)).toMatchObject({ calls: { length: 3 }, changes: [{ op: 'create', type: 'folder' }] });
  });

  it('serves over HTTP at the URL that it prints, and nowhere else', async () => {
    const { child, done } = startOmni(['agent', 'serve', '--port', '0']);
    const url = new URL(String((await once(child.stdout!, 'data'))[0]).trim());
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(url));
    expect((await call(client, 'chat_list_calendars', {})).total).toBe(2);
    expect((await fetch(new URL('/mcp', url), { method: 'POST' })).status).toBe(404);
    await client.close();
    child.kill('SIGINT');
    expect((await done).code).toBe(0);
  });
});
