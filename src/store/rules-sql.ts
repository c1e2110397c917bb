import type { Amount, Condition } from '../trace/rules.js';
import type { Question, Scenario, Taxonomy } from '../trace/taxonomy.js';
import { literal, literals, pointer } from './sql.js';

/** The fields that the rules read, gathered while compiling, so that each JSON text is parsed once. */
interface Reads {
  context: string[];
  action: string[];
}

function slot(keys: string[], key: string): number {
  return keys.includes(key) ? keys.indexOf(key) + 1 : keys.push(key);
}

// A value is JSON text, or NULL where the key is absent.
const FALSE = ['', 'null', 'false', 'f', 'no', 'n', 'none', 'nan', '否', '[]', '{}'];
const bare = (value: string): string => `trim(${value}, '" ')`;
const number = (value: string): string =>
  `coalesce(try_cast(${value} AS DOUBLE), try_cast(regexp_extract(${value}, '^"[^0-9]*?(-?[0-9]+(\\.[0-9]+)?([eE][+-]?[0-9]+)?)', 1) AS DOUBLE))`;

const TESTS = {
  truthy: (value: string) =>
    `(lower(${bare(value)}) NOT IN (${FALSE.map(literal).join(', ')}) AND try_cast(${bare(value)} AS DOUBLE) IS DISTINCT FROM 0)`,
  positive: (value: string) => `(${number(value)} > 0 OR ${value} = 'true')`,
  zero: (value: string) => `${number(value)} = 0`,
  filled: (value: string) => `NOT regexp_full_match(${value}, 'null|\\[\\]|\\{\\}|"(\\pZ|\\\\[tnrf])*"')`,
};

const anyOf = (tests: readonly string[]): string => `coalesce(${tests.join(' OR ')}, false)`;
const inContext = (reads: Reads, key: string): string => `context_values[${slot(reads.context, key)}]`;
const inAction = (reads: Reads, action: string, key: string): string => `${action}[${slot(reads.action, key)}]`;
const firstAction = (type: string): string => `action_values[list_position(action_types, ${literal(type)})]`;

function amountSql({ action, fields, otherwise }: Amount, reads: Reads): string {
  const values = fields.map((field) => number(inAction(reads, firstAction(action), field)));
  return `coalesce(${values.join(', ')}, ${otherwise ?? 'NULL'}::DOUBLE)`;
}

function actionSql(rule: Extract<Condition, { action: string[] }>, reads: Reads): string {
  const present = rule.action.map((type) => `list_contains(action_types, ${literal(type)})`);
  const tests = (['truthy', 'positive', 'zero'] as const).flatMap((test) => {
    const fields = rule[test]?.map((field) => TESTS[test](inAction(reads, 'action_values[i]', field)));
    return fields ? [anyOf(fields)] : [];
  });
  if (tests.length === 0) return anyOf(present);
  const passes = `CASE WHEN list_contains(${literals(rule.action)}, kind) THEN ${tests.join(' AND ')} END`;
  return `CASE WHEN ${anyOf(present)} THEN len(list_filter(action_types, lambda kind, i: ${passes})) > 0 ELSE false END`;
}

function presentSql(key: string): string {
  const like = key.replace(/[\\%_]/g, '\\$&').replaceAll('*', '%');
  return `len(list_filter(json_keys(context), lambda k: k LIKE ${literal(like)} ESCAPE '\\')) > 0`;
}

/** True, false, or NULL where the event has no outcome. */
function conditionSql(rule: Condition, reads: Reads): string {
  const each = (rules: readonly Condition[]): string[] => rules.map((part) => conditionSql(part, reads));
  if ('any' in rule) return `(${each(rule.any).join(' OR ')})`;
  if ('all' in rule) return `(${each(rule.all).join(' AND ')})`;
  if ('not' in rule) return `(NOT ${conditionSql(rule.not, reads)})`;
  if ('action' in rule) return actionSql(rule, reads);
  if ('only' in rule) return `(list_sort(json_keys(context)) = list_sort(${literals(rule.only)}))`;
  if ('first' in rule) {
    const flag = inAction(reads, firstAction(rule.first), rule.flag);
    return `coalesce(${TESTS.truthy(flag)}, ${rule.otherwise ? conditionSql(rule.otherwise, reads) : 'NULL'})`;
  }
  if ('reaches' in rule) {
    const bound = number(inContext(reads, rule.reaches));
    return anyOf([`${bound} > 0 AND ${amountSql(rule.amount, reads)} >= ${bound}`]);
  }
  const { is } = rule;
  return anyOf(rule.context.map((key) => (is === 'present' ? presentSql(key) : TESTS[is](inContext(reads, key)))));
}

function outcomeSql(question: Exclude<Question, { kind: 'text' }>, reads: Reads): string {
  const truth =
    question.kind === 'binary' ? `(${conditionSql(question.truth, reads)})::DOUBLE` : amountSql(question.truth, reads);
  const value = question.when ? `CASE WHEN ${conditionSql(question.when, reads)} THEN ${truth} END` : truth;
  return `{key: ${literal(question.key)}, value: ${value}}`;
}

function outcomesSql({ questions }: Scenario, reads: Reads): string {
  const entries = questions.flatMap((question) => (question.kind === 'text' ? [] : [outcomeSql(question, reads)]));
  return `[${entries.join(', ')}]::STRUCT(key VARCHAR, value DOUBLE)[]`;
}

function tagsSql({ tags }: Scenario, reads: Reads): string {
  const names = Object.entries(tags).map(
    ([tag, rule]) => `CASE WHEN ${conditionSql(rule, reads)} THEN ${literal(tag)} END`,
  );
  return `[${names.join(', ')}]::VARCHAR[]`;
}

/** The rows of `events`, which have `scenario`, `context` and `actions`, with the columns `outcomes` and `tags` added. */
export function withOutcomes(events: string, taxonomy: Taxonomy): string {
  const reads: Reads = { context: [], action: ['type'] };
  const byScenario = (compile: (scenario: Scenario, reads: Reads) => string): string => {
    const cases = taxonomy.scenarios.map(
      (scenario) => `WHEN ${literal(scenario.key)} THEN ${compile(scenario, reads)}`,
    );
    return `CASE scenario ${cases.join('\n')} END`;
  };
  const outcomes = byScenario(outcomesSql);
  const tags = byScenario(tagsSql);
  const extract = (json: string, keys: readonly string[]): string =>
    keys.length ? `json_extract(${json}, ${literals(keys.map(pointer))})::VARCHAR[]` : 'NULL';
  return `
    SELECT * EXCLUDE (context_values, action_values, action_types),
      map_from_entries(list_filter(${outcomes}, lambda entry: isfinite(entry.value))) AS outcomes,
      list_filter(${tags}, lambda tag: tag IS NOT NULL) AS tags
    FROM (
      SELECT *, list_transform(action_values, lambda a: a[1]::JSON ->> '$') AS action_types
      FROM (
        SELECT *, ${extract('context', reads.context)} AS context_values,
          list_transform(actions::JSON[], lambda a: ${extract('a', reads.action)}) AS action_values
        FROM (${events})))`;
}
