import { type Amount, type Condition, VALUE_PATTERNS } from '../trace/rules.js';
import { literal, literals, pointer } from './sql.js';

/** The fields that the rules read, gathered while compiling, so that each JSON text is parsed once. */
export interface Reads {
  context: string[];
  action: string[];
}

function slot(keys: string[], key: string): number {
  return keys.includes(key) ? keys.indexOf(key) + 1 : keys.push(key);
}

// A value is JSON text, or NULL where the key is absent.
const NUMBER_IN_TEXT = String.raw`^"[^0-9]*?(-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?)`;

const number = (value: string): string =>
  `coalesce(try_cast(${value} AS DOUBLE), try_cast(regexp_extract(${value}, '${NUMBER_IN_TEXT}', 1) AS DOUBLE))`;

const TESTS = {
  truthy: (value: string) => `NOT regexp_full_match(${value}, '(?i)${VALUE_PATTERNS.false}')`,
  positive: (value: string) => `(${number(value)} > 0 OR ${value} = 'true')`,
  zero: (value: string) => `${number(value)} = 0`,
  filled: (value: string) => `NOT regexp_full_match(${value}, '${VALUE_PATTERNS.blank}')`,
};

const anyOf = (tests: readonly string[]): string => `coalesce(${tests.join(' OR ')}, false)`;
const inContext = (reads: Reads, key: string): string => `context_values[${slot(reads.context, key)}]`;
const inAction = (reads: Reads, action: string, key: string): string => `${action}[${slot(reads.action, key)}]`;
const firstAction = (type: string): string => `action_values[list_position(action_types, ${literal(type)})]`;

export function amountSql({ action, fields, otherwise }: Amount, reads: Reads): string {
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
export function conditionSql(rule: Condition, reads: Reads): string {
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

/** The rows of `events` with the columns that compiled rules read. `READ_COLUMNS` names them. */
export function withReads(events: string, reads: Reads): string {
  const extract = (json: string, keys: readonly string[]): string =>
    keys.length ? `json_extract(${json}, ${literals(keys.map(pointer))})::VARCHAR[]` : 'NULL::VARCHAR[]';
  const actions = `list_transform(actions::JSON[], lambda a: ${extract('a', reads.action)})`;
  return `
    SELECT *, ${extract('context', reads.context)} AS context_values,
      ${reads.action.length ? actions : 'NULL'} AS action_values,
      json_extract_string(actions, '$[*].type') AS action_types
    FROM (${events})`;
}

export const READ_COLUMNS = 'context_values, action_values, action_types';
