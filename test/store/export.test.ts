import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { beforeAll, describe, expect, it } from 'vitest';
import { type ExportOptions, exportData } from '../../api/data/export.js';
import { query, queryBatches } from '../../api/data/sql.js';
import { importOmniBehavior } from '../../src/store/omnibehavior/import.js';
import { splitOf } from '../../src/tasks/split.js';
import { writeSample } from '../../src/trace/sample/index.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { omni, omniJson, readJson, readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { hour, video, writeTraces } from '../support/traces.js';

let data: string;
beforeAll(async () => {
  const source = scratch();
  writeSample(source, { users: 4, events: 600 });
  writeFileSync(join(source, 'seed_offsets.json'), '{"sample_002": 7}');
  data = scratch();
  await importOmniBehavior(source, data, { synthetic: true });
});

async function exported(name: string, options: Omit<ExportOptions, 'out'> = {}): Promise<string> {
  return (await exportData({ data, out: join(scratch(), name), ...options })).out;
}

describe('omni sql', () => {
  it('prints a table that says when it is cut or synthetic, and all rows as JSON', async () => {
    const { stdout } = await omni(['sql', data, `SELECT user_id, chr(27) || '[2J' AS odd FROM events;`]);
    expect(stdout).toMatch(/The first 50 rows.*synthetic.*sample_001/s);
    expect(stdout).not.toContain('\u001b');
    const sql = `SELECT count(*) AS n, 2::BIGINT << 60 AS long, 'nan'::DOUBLE AS nan, min(time)::DATE AS day FROM events`;
    expect(await omniJson(['sql', data, sql])).toEqual([
      { n: 2400, long: '2305843009213693952', nan: null, day: '2025-09-01' },
    ]);
  });

  it('has views that agree with each other', async () => {
    const { rows } = await query(
      `SELECT (SELECT sum(value) FROM outcomes JOIN questions USING (question) WHERE question = 'video_liked') AS a,
        (SELECT count(*) FROM actions WHERE action = 'like' AND scenario = 'video') AS b`,
      { data },
    );
    expect(rows[0]!.a).toBeGreaterThan(0);
    expect(rows[0]!.a).toBe(rows[0]!.b);
  });

  it.each(['SELECT nope FROM events', 'FROM answers', 'SELECT user_id::INT FROM events', `COPY users TO 'x.csv'`, ''])(
    'explains the bad query %j in one line',
    async (sql) => {
      const error = await query(sql, { data }).catch((thrown) => thrown);
      expect(error.exitCode).toBe(2);
      expect(error.message).toMatch(/^The query failed: .+ views events, users, .*\.$/);
    },
  );

  it('stops a long query on a signal', async () => {
    const endless = query('SELECT sum(a.range * b.range) FROM range(1e7::INT) a, range(1e7::INT) b', {
      data,
      signal: AbortSignal.timeout(1000),
    });
    await expect(endless).rejects.toThrow('aborted');
  });

  it("gives a run's own score from its answers", async () => {
    const out = join(scratch(), 'run');
    await evaluate({ data, out, protocol: 'official', targets: 20, budget: 4000, report: false });
    const { rows } = await query(
      `SELECT 100 * avg(f1) AS score FROM (
        SELECT coalesce(2 * sum(truth * answer) / nullif(sum(truth + answer), 0), 0) AS f1
        FROM answers JOIN questions USING (question) JOIN targets USING (target_id)
        WHERE component = 'video_binary' GROUP BY question)`,
      { data: out },
    );
    expect(JSON.stringify(readJson(join(out, 'scores.json')))).toContain(
      `"video_binary":${Number(Number(rows[0]!.score).toFixed(2))}`,
    );
    const [first] = readLines(await exported('a.jsonl', { data: out }));
    expect(first).toMatchObject({ user_id: 'sample_001', repeat: 1, answered: true });
    await expect(exportData({ data: out, out: join(out, 'journal.jsonl') })).rejects.toThrow('write over');
  });
});

describe('tables', () => {
  it('hold the same events as Parquet, Arrow and JSON Lines', async () => {
    const lines = readLines(await exported('e.jsonl'));
    expect(lines).toHaveLength(2400);
    expect((await query(`FROM '${await exported('e.parquet')}'`, { data })).rows).toEqual(lines);
    const table = tableFromIPC(readFileSync(await exported('e.arrow')));
    expect([table.numRows, table.schema.metadata.get('synthetic')]).toEqual([2400, 'true']);
    const [row, line] = [table.get(2399)!, lines[2399]];
    expect([row.time, JSON.parse(row.context), row.outcomes.toJSON(), [...row.tags], row.extra]).toEqual([
      Date.parse(`${line.time}Z`),
      line.context,
      line.outcomes,
      line.tags,
      null,
    ]);
  });

  it('stream as Arrow batches, with a schema even for no rows', async () => {
    const sizes = [];
    for await (const batch of queryBatches('SELECT event_index FROM events', { data })) sizes.push(batch.numRows);
    expect(sizes).toEqual([2048, 352]);
    const empty = tableFromIPC(readFileSync(await exported('e.arrow', { query: 'FROM users LIMIT 0' })));
    expect([empty.numRows, empty.schema.names]).toEqual([0, ['user_id', 'profile', 'events', 'extra']]);
    const sql = `SELECT {a: [1, NULL], b: 1.5} AS s, DATE '2025-09-01' AS d, INTERVAL 1 DAY AS i`;
    for await (const batch of queryBatches(sql, { data })) {
      expect(JSON.parse(JSON.stringify(batch.get(0)))).toEqual({
        s: { a: [1, null], b: 1.5 },
        d: Date.UTC(2025, 8),
        i: '1 day',
      });
    }
  });

  it('keep text from running in a spreadsheet', async () => {
    const sql = `SELECT '=1+1' AS "@a", ' +x' AS b, -5 AS c, '-5' AS d, 'say "hi",' || chr(10) || '你好' AS e, NULL AS f, [1] AS g`;
    expect(readFileSync(await exported('t.csv', { query: sql }), 'utf8')).toBe(
      `\ufeff"'@a","b","c","d","e","f","g"\r\n"'=1+1","' +x",-5,"-5","say ""hi"",\n你好",,"[1]"\r\n`,
    );
  });

  it('leave nothing behind on a fault, and refuse flags that would do nothing', async () => {
    const cwd = scratch();
    await expect(
      exportData({ data, out: join(cwd, 'a.csv'), query: 'SELECT user_id::INT FROM events' }),
    ).rejects.toThrow('query failed');
    await expect(exportData({ data, out: join(cwd, 'a.txt') })).rejects.toThrow('Add --format');
    await expect(exportData({ data, out: join(cwd, 'a.csv'), view: 'answers' })).rejects.toThrow('Use one of: events');
    await expect(exportData({ data, out: join(data, 'users.parquet') })).rejects.toThrow('write over');
    expect(await omni(['export', data, '--out', 'a.csv', '--split', 'train'], { cwd })).toMatchObject({ code: 2 });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe('OmniBehavior JSON', () => {
  it('comes back from a folder with the same hash, seeds and synthetic mark', async () => {
    const again = await importOmniBehavior(await exported('traces', { format: 'omnibehavior' }), scratch());
    expect({ ...again, name: '' }).toEqual({ ...readJson(join(data, 'manifest.json')), name: '' });
    expect(again.source.seedOffsets).toEqual({ sample_002: 7 });
  });

  it('comes back from one file with its unknown fields and long integers', async () => {
    const file = writeTraces({
      '../a"': { region: { é: null }, action_history: [{ ...video('2025-09-01'), id: 'LONG' }, video(hour(2))] },
      idle: [],
    });
    writeFileSync(file, readFileSync(file, 'utf8').replace('"LONG"', '123456789012345678901'));
    const out = await exported('t.json', { data: file, format: 'omnibehavior' });
    expect(readJson(out)).toEqual(readJson(file));
    expect(readFileSync(out, 'utf8')).toContain('"id":123456789012345678901}');
  });
});

describe('examples for fine-tuning', () => {
  it('come from the history period of one split', async () => {
    const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
    const history = (id: string) =>
      Array.from({ length: 50 }, (_, day) => video(hour(24 * (day + 20) + 1), `${id} day ${day + 20}.`, 'like'));
    const file = writeTraces(Object.fromEntries(ids.map((id) => [id, history(id)])));
    const out = join(scratch(), 'sft.jsonl');
    const { rows } = await omniJson([
      'export',
      file,
      '--format',
      'sft',
      '--protocol',
      'official',
      '--out',
      out,
      '--split',
      'train',
      '--targets',
      'all',
    ]);
    const train = ids.filter((id) => splitOf(id) === 'train');
    expect(train.length).toBeLessThan(ids.length);
    expect(rows).toBe(train.length * 9);
    for (const { messages } of readLines(out)) {
      expect(messages[1].content).toMatch(new RegExp(`[${train.join('')}] day 2\\d\\.`));
      expect(messages[1].content).not.toMatch(/day [3-9]\d\./);
      expect(JSON.parse(messages[2].content)).toMatchObject({
        video_watch_seconds: 10,
        video_liked: true,
        video_shared: false,
      });
    }
  });

  it.each(['joint', 'each'] as const)('are what eval sends for the same event, asked %s', async (ask) => {
    const file = writeTraces({ ann: Array.from({ length: 9 }, (_, i) => video(hour(i), `clip ${i}`)) });
    const server = await startServer();
    const model = { model: `openai:sft-${ask}`, baseUrl: server.url };
    await evaluate({
      data: file,
      out: join(scratch(), 'run'),
      model,
      ask,
      reply: 'plain',
      historyShare: 0.2,
      report: false,
    });
    await server.close();
    const sent = server.requests.map(({ body }: any) => JSON.stringify(body.messages));
    const examples = readLines(await exported('s.jsonl', { data: file, format: 'sft', ask, historyShare: 0.7 }));
    const { messages } = examples.at(-1);
    expect(sent).toContain(JSON.stringify(messages.slice(0, 2)));
    expect(messages[2].content).toMatch(ask === 'each' ? /^No$/ : /^\{"video_watch_seconds":10,/);
  });
});
