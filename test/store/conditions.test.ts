import { expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.js';
import { conditionSql, withReads } from '../../src/store/rules-sql.js';
import { literals } from '../../src/store/sql.js';
import { appliesTo } from '../../src/trace/scene.js';
import { builtInTaxonomy, Question } from '../../src/trace/taxonomy.js';

const VALUES = [
  ...[true, false, null, 0, 1, -2.5, [], {}, [0], { a: 1 }],
  ...['', ' ', '\t', '\u3000', '0', '-0', '00.0', '0秒', '7', 'x', 'No', ' none ', 'NaN', '否', '是', '[]', 'f', 'a"b'],
];
const CONTEXTS = [{}, ...VALUES.map((flag) => ({ flag }))];
const [question] = builtInTaxonomy('omnibehavior').scenarios[0]!.questions;

test.each(['truthy', 'filled', 'zero', 'present'] as const)(
  'a question is put for just those scenes where import stores its truth, when a field is %s',
  async (is) => {
    const when = { context: ['flag'], is };
    const reads = { context: [], action: [] };
    const holds = conditionSql(when, reads);
    const rows = `SELECT unnest(${literals(CONTEXTS.map((each) => JSON.stringify(each)))}) AS context, '[]' AS actions`;
    const db = await openDatabase();
    const stored = await db.query(`SELECT context, ${holds} AS holds FROM (${withReads(rows, reads)})`);
    db.close();
    expect(
      CONTEXTS.map((context) => ({
        context: JSON.stringify(context),
        holds: appliesTo({ ...question!, when }, context),
      })),
    ).toEqual(stored);
  },
);

test('whether a question is asked cannot rest on what the user did', () => {
  const when = { any: [{ context: ['flag'], is: 'truthy' }, { not: { action: ['like'] } }] };
  expect(Question.safeParse({ ...question, when }).error?.message).toContain('only the context');
});
