import type { Benchmark } from '../engine/benchmark.js';
import { choose, InputError } from '../src/base/errors.js';
import { readHeader } from '../src/runs/folder.js';

/** By the kind that a run's folder records. Each is loaded only for its own runs. */
const BENCHMARKS: Readonly<Record<string, () => Promise<Pick<Benchmark, 'kind'>>>> = {
  eval: async () => (await import('./omnibehavior/benchmark.js')).omniBehavior,
  predict: async () => (await import('./predict/benchmark.js')).prediction,
  rollout: async () => (await import('./rollout/benchmark.js')).rollouts,
  experiment: async () => (await import('./experiment/benchmark.js')).experiment,
  audit: async () => (await import('./audit/benchmark.js')).tableAudit,
  'large-audit': async () => (await import('./audit/large/benchmark.js')).largeAudit,
  'dialogue-audit': async () => (await import('./dialogue-audit/benchmark.js')).dialogueAudit,
  persona: async () => (await import('./persona-feedback/benchmark.js')).personaFeedback,
  agent: async () => (await import('./mcp-persona/benchmark.js')).mcpPersona,
  dialogue: async () => (await import('./dialogue-run/benchmark.js')).dialogues,
  'agent-servers': async () => (await import('./mcp-persona/authors/benchmark.js')).authorsOnServers,
};

/** The kind of job that made all of these folders. */
export function kindOfRuns(folders: readonly string[]): string {
  const kinds = folders.map((folder) => readHeader(folder).kind);
  const [kind] = kinds;
  if (kind === undefined) throw new InputError('This needs a run. Name its folder.');
  const stray = kinds.findIndex((other) => other !== kind);
  if (stray < 0) return kind;
  throw new InputError(
    `${folders[0]} is a run of "${kind}" and ${folders[stray]} one of "${kinds[stray]}". Name runs of one kind.`,
  );
}

export const isBenchmark = (kind: string): boolean => Object.hasOwn(BENCHMARKS, kind);

/** A benchmark is only ever handed back its own runs. */
export async function benchmarkFor(kind: string): Promise<Benchmark> {
  return (await choose('The benchmark', kind, BENCHMARKS)()) as Benchmark;
}

export async function benchmarkOf(folders: readonly string[]): Promise<Benchmark> {
  const kind = kindOfRuns(folders);
  if (isBenchmark(kind)) return benchmarkFor(kind);
  const fix =
    kind === 'sweep' ? "Name a setting's folder inside it" : `Name one of: ${Object.keys(BENCHMARKS).join(', ')}`;
  throw new InputError(`${folders[0]} is a run of "${kind}", which has no scores of its own. ${fix}.`);
}
