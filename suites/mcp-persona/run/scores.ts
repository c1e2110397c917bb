import { groupBy, sumBy } from '../../../src/base/collections.js';
import type { RunUsage } from '../../../src/runs/benchmark-run.js';
import type { Coverage } from '../../../src/scoring/headline.js';
import { rounded } from '../../../src/scoring/rounding.js';
import { totalOf } from '../agents/agent.js';
import { FAILURES, type FailureKind } from '../tasks/grade.js';
import { appsOf } from '../tasks/task.js';
import { type Headline, headlineOf, type Marked, type PassK, passKOf } from './measures.js';
import type { AgentRun, TaskResult } from './run.js';

/** The content of an agent run's `scores.json`. */
export interface AgentScores extends Headline {
  version: 1;
  /** The tasks' worlds, which the intervals resample. */
  people: number;
  /** Of tries. */
  coverage: Coverage;
  /** The tasks with a try that is not answered, such as one that the provider failed. */
  unanswered: string[];
  passK: PassK;
  /** Failed tries, by their likely cause. */
  failures: Record<FailureKind, number>;
  /** By the one app that a task needs, or `across apps`. */
  byApp: Record<string, Headline>;
  /** Means over the answered tries. Replies from the cache count as if paid for. Null where it is unknown. */
  perTry: Record<'calls' | 'refusedCalls' | 'rounds' | 'inputTokens' | 'outputTokens' | 'cost', number | null>;
  usage: RunUsage;
  synthetic: true;
}

function markedOf(results: readonly TaskResult[]): Marked[] {
  return results.map(({ task, tries }) => ({ cluster: String(task.seed), grades: tries.map(({ grade }) => grade) }));
}

export function scoreAgentRun(run: AgentRun): AgentScores {
  const { results, settings, usage } = run;
  const marked = markedOf(results);
  const tries = results.flatMap((result) => result.tries);
  const byApp = groupBy(results, ({ task }) => (appsOf(task).length > 1 ? 'across apps' : (appsOf(task)[0] ?? 'none')));
  const failures = FAILURES.map((kind) => [kind, tries.filter(({ grade }) => grade.failure === kind).length]);
  return {
    version: 1,
    ...headlineOf(marked),
    people: new Set(marked.map(({ cluster }) => cluster)).size,
    coverage: { asked: results.length * settings.repeats, answered: tries.length },
    unanswered: results.filter((result) => result.tries.length < settings.repeats).map(({ task }) => task.id),
    passK: passKOf(marked, settings.repeats),
    failures: Object.fromEntries(failures),
    byApp: Object.fromEntries([...byApp.keys()].sort().map((app) => [app, headlineOf(markedOf(byApp.get(app) ?? []))])),
    perTry: perTryOf(run),
    usage,
    synthetic: true,
  };
}

/** The bill knows only the run's whole cost, which is not the answered tries' once an open one has had replies. */
function costOfTries({ results, usage, settings }: AgentRun): number | null {
  if (settings.agent.model.startsWith('baseline:')) return 0;
  const { agent } = usage.roles;
  const tries = results.flatMap((result) => result.tries);
  const isOpen = tries.length < results.length * settings.repeats;
  if (!agent || (isOpen && agent.requests + agent.cached > sumBy(tries, ({ rounds = 0 }) => rounds))) return null;
  return (agent.alone ?? agent).cost;
}

function perTryOf(run: AgentRun): AgentScores['perTry'] {
  const tries = run.results.flatMap((result) => result.tries);
  const each = (total: number | null | undefined, digits = 2): number | null =>
    total == null || tries.length === 0 ? null : rounded(total / tries.length, digits);
  const calls = tries.flatMap((made) => made.calls);
  const usages = tries.map((made) => made.usage);
  return {
    calls: each(calls.length),
    refusedCalls: each(calls.filter(({ isError }) => isError).length),
    rounds: tries.every(({ rounds }) => rounds !== undefined) ? each(sumBy(tries, ({ rounds = 0 }) => rounds)) : null,
    inputTokens: each(totalOf(usages, 'input'), 0),
    outputTokens: each(totalOf(usages, 'output'), 0),
    cost: each(costOfTries(run), 6),
  };
}
