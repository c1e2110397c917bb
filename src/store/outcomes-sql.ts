import type { Scenario, Taxonomy } from '../trace/taxonomy.js';
import { amountSql, conditionSql, READ_COLUMNS, type Reads, withReads } from './rules-sql.js';
import { identifier, literal, literals } from './sql.js';

/** The questions whose answers are stored as outcomes. */
export function outcomeQuestions({ questions }: Pick<Scenario, 'questions'>): OutcomeQuestion[] {
  return questions.filter((question) => question.kind !== 'text');
}
type OutcomeQuestion = Exclude<Scenario['questions'][number], { kind: 'text' }>;

function answersSql(scenario: Scenario, reads: Reads): string {
  const answers = outcomeQuestions(scenario).map(({ kind, truth, when }) => {
    const answer = kind === 'binary' ? `(${conditionSql(truth, reads)})::DOUBLE` : amountSql(truth, reads);
    return when ? `CASE WHEN ${conditionSql(when, reads)} THEN ${answer} END` : answer;
  });
  return `[${answers.join(', ')}]::DOUBLE[]`;
}

function tagsSql({ tags }: Scenario, reads: Reads): string {
  const names = Object.entries(tags).map(
    ([tag, rule]) => `CASE WHEN ${conditionSql(rule, reads)} THEN ${literal(tag)} END`,
  );
  return `[${names.join(', ')}]::VARCHAR[]`;
}

/**
 * The list `answers` as a map, less the missing ones. `map()` spends a microsecond on each key to check that it is new,
 * and a cast from a struct does not, so the usual sets of keys are structs.
 */
function mapSql(scenario: Scenario): string {
  const all = outcomeQuestions(scenario).map(({ key, when }, index) => ({
    key,
    when,
    answer: `answers[${index + 1}]`,
  }));
  const known = 'list_transform(answers, lambda answer: answer IS NOT NULL)';
  const general = `map(list_where(${literals(all.map(({ key }) => key))}, ${known}), list_where(answers, ${known}))`;
  // A struct's keys ignore letter case.
  if (all.length === 0 || new Set(all.map(({ key }) => key.toLowerCase())).size < all.length) return general;
  const always = all.filter(({ when }) => !when);
  const cases = (always.length % all.length ? [all, always] : [all]).map((set) => {
    const absent = all.filter((entry) => !set.includes(entry)).map(({ answer }) => ` AND ${answer} IS NULL`);
    const struct = set.map(({ key, answer }) => `${identifier(key)}: ${answer}`).join(', ');
    return `WHEN answered = ${set.length}${absent.join('')} THEN {${struct}}::MAP(VARCHAR, DOUBLE)`;
  });
  return `CASE ${cases.join(' ')} ELSE ${general} END`;
}

/** The rows of `events`, which have `scenario`, `context` and `actions`, with `outcomes` and `tags` added. */
export function withOutcomes(events: string, { scenarios }: Taxonomy): string {
  const reads: Reads = { context: [], action: [] };
  const byScenario = (compile: (scenario: Scenario, reads: Reads) => string): string =>
    `CASE scenario ${scenarios.map((one) => `WHEN ${literal(one.key)} THEN ${compile(one, reads)}`).join('\n')} END`;
  const answers = `list_transform(${byScenario(answersSql)}, lambda x: CASE WHEN isfinite(x) THEN x END)`;
  const tags = `list_filter(${byScenario(tagsSql)}, lambda tag: tag IS NOT NULL)`;
  return `
    SELECT * EXCLUDE (answers, answered), ${byScenario(mapSql)} AS outcomes
    FROM (
      SELECT *, len(list_filter(answers, lambda x: x IS NOT NULL)) AS answered
      FROM (SELECT * EXCLUDE (${READ_COLUMNS}), ${answers} AS answers, ${tags} AS tags FROM (${withReads(events, reads)})))`;
}
