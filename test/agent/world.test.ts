import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Json } from '../../src/base/json.js';
import { CONTACT } from '../../suites/mcp-persona/apps/contacts.js';
import { EMAIL } from '../../suites/mcp-persona/apps/mail.js';
import { NOTE } from '../../suites/mcp-persona/apps/notes.js';
import { ACCOUNT } from '../../suites/mcp-persona/apps/social.js';
import { probeServer } from '../../suites/mcp-persona/traverse/probe.js';
import { castOf } from '../../suites/mcp-persona/world/cast.js';
import { APPS, openWorld, TOOLS, type World } from '../../suites/mcp-persona/world/world.js';

const ask = async (world: World, tool: string, input: Json = {}) => JSON.parse((await world.call(tool, input)).output);

describe('a world', () => {
  it('has four apps with at least 40 tools, each named for its app', () => {
    expect(APPS.map(({ name }) => name)).toEqual(['chat', 'mail', 'notes', 'social']);
    expect(TOOLS.size).toBeGreaterThanOrEqual(40);
    for (const app of APPS) for (const tool of app.tools) expect(tool.name).toMatch(new RegExp(`^${app.name}_`));
  });

  it('gives the same ids and times for a seed, and starts fresh each time', async () => {
    const post = (seed: number) => ask(openWorld({ seed }), 'social_create_post', { text: 'Hello' });
    expect(await post(1)).toEqual(await post(1));
    expect((await post(1)).time).toBe('2026-03-09T09:01');
    expect((await post(1)).id).not.toBe((await post(2)).id);
  });

  it('has the same people and projects across apps, each told apart by name, number and address', () => {
    for (let seed = 0; seed < 20; seed++) {
      const { tree } = openWorld({ seed });
      const contacts = tree.all(CONTACT);
      for (const field of ['name', 'phone', 'email', 'job'] as const) {
        expect(new Set(contacts.map((contact) => contact[field])).size).toBe(contacts.length);
      }
      expect(
        tree
          .all(ACCOUNT)
          .map(({ name }) => name)
          .sort(),
      ).toEqual(contacts.map(({ name }) => name));
      for (const { name, owner } of castOf(seed).projects) {
        expect(tree.all(NOTE, ({ title }) => title === `${name} overview`)[0]?.body).toContain(owner.name);
        const [budget] = tree.all(EMAIL, ({ subject }) => subject === `${name} budget`);
        expect(contacts.map(({ email }) => email)).toContain(budget?.from);
      }
    }
  });

  it('gives every item of each list exactly once over its pages', async () => {
    const world = openWorld({ seed: 3 });
    const lists = [...TOOLS.values()].filter(({ params }) => 'cursor' in params.shape && params.safeParse({}).success);
    expect(lists.length).toBeGreaterThan(10);
    for (const { name } of lists) {
      const seen: string[] = [];
      let page = { next_cursor: null, total: 0, items: [] };
      do {
        page = await ask(world, name, { limit: 3, cursor: page.next_cursor });
        seen.push(...page.items.map((item) => JSON.stringify(item)));
      } while (page.next_cursor);
      expect([name, seen.length, new Set(seen).size]).toEqual([name, page.total, page.total]);
      if (name !== 'social_list_saved') expect(page.total).toBeGreaterThan(0);
    }
  });

  it.each<[string, string, Json]>([
    ['wrong_type', 'chat_get_contact', { contact_id: 7 }],
    ['wrong_type', 'mail_search', { sender: 'x' }],
    ['wrong_type', 'mail_search', '{"query": '],
    ['wrong_type', 'mail_send', { to: ['Ann Lee'], subject: 'a', body: 'b' }],
    ['missing_field', 'mail_send', { to: ['a@b.example'], subject: 'a' }],
    ['missing_field', 'chat_find_contact', {}],
    ['out_of_range', 'notes_search', { limit: 1000 }],
    ['out_of_range', 'notes_search', { cursor: 'at-999' }],
    ['out_of_range', 'mail_search', { folder: 'spam' }],
    ['out_of_range', 'chat_list_events', { from_date: '2026-02-30' }],
    ['contradictory', 'chat_list_events', { from_date: '2026-03-12', to_date: '2026-03-10' }],
    ['contradictory', 'chat_find_contact', { phone: '1', email: 'a@b.example' }],
    ['not_found', 'notes_get', { note_id: 'nte_0' }],
    ['not_found', 'constructor', {}],
  ])('answers %s to %s %j', async (kind, tool, input) => {
    expect((await ask(openWorld({ seed: 1 }), tool, input)).error).toBe(kind);
  });

  it('reads a time however it is written', async () => {
    const world = openWorld({ seed: 1 });
    const calendar_id = (await ask(world, 'chat_list_calendars')).items[0].id;
    for (const start of [
      '2026-03-10T16:00',
      '2026-03-10 16:00:00',
      '2026-03-10T16:00:00.000Z',
      '2026-03-10T17:00+01:00',
    ]) {
      const event = await ask(world, 'chat_create_event', { calendar_id, title: 'A', start, end: '2026-03-10T18:00' });
      expect(event.start).toBe('2026-03-10T16:00');
    }
  });

  it('counts a deleted folder with its notes as one change', async () => {
    const world = openWorld({ seed: 1 });
    const before = world.tree.all(NOTE).length;
    await ask(world, 'notes_delete_folder', { folder_id: (await ask(world, 'notes_list_folders')).items[0].id });
    expect(world.tree.all(NOTE).length).toBe(before - 5);
    expect(world.changes().map(({ op, type }) => [op, type])).toEqual([['delete', 'folder']]);
  });

  it('never throws, and changes nothing in a read or a refused call', async () => {
    const world = openWorld({ seed: 2 });
    const ids = JSON.stringify(world.tree.nested()).match(/[a-z]+_[\da-f]{10}/g)!;
    const value = fc.oneof(fc.constantFrom(...ids), fc.string(), fc.jsonValue({ maxDepth: 2 }), fc.boolean());
    const call = fc.constantFrom(...TOOLS.values()).chain((tool) => {
      const fields = Object.fromEntries(Object.keys(tool.params.shape).map((key) => [key, value]));
      return fc.tuple(fc.constant(tool.name), fc.record(fields, { requiredKeys: [] }));
    });
    for (const [tool, input] of fc.sample(call, { seed: 1, numRuns: 1000 })) await world.call(tool, input as Json);
    await world.call('notes_search', JSON.parse(`{"query":${'['.repeat(5000)}${']'.repeat(5000)}}`));
    await probeServer({
      tools: world.tools,
      seeds: [],
      passes: 2,
      seed: 0,
      ask: ({ tool, input }) => world.call(tool, input),
    });
    const harmless = world.calls.filter(({ tool, isError }) => isError || TOOLS.get(tool)?.effect === 'read');
    expect(harmless.flatMap(({ changes }) => changes)).toEqual([]);
    expect(world.changes()).not.toEqual([]);
  });
});
