import { canonicalJson } from '../../../src/base/json.js';
import { mentions } from '../tasks/mentions.js';
import { type Checkpoint, type Step, TASK_VERSION, type Task } from '../tasks/task.js';
import type { Chain } from './chain.js';
import type { Hop, Trail } from './trail.js';

/** The errands of one task, and the person whom they share, if any. */
export interface Plan {
  seed: number;
  chains: readonly Chain[];
  subject?: Trail;
}

/** Words a plan, and derives its solution and its checkpoints. */
export function assemble(id: string, plan: Plan): Task {
  const { seed, chains, subject } = plan;
  const opening = subject ? [`Find ${subject.at(-1)?.phrase}.`] : [];
  const instruction = [...opening, ...chains.map(({ errand }) => errand.sentence)].join(' ');
  const asked = chains.find(({ errand }) => errand.asks)?.errand.asks;
  return {
    version: TASK_VERSION,
    id,
    seed,
    instruction,
    solution: { calls: callsOf(chains), answer: asked ? `Answer: ${asked.value}` : 'Done.' },
    checkpoints: [...lookupsOf(plan, instruction), ...chains.map((chain, index) => goalOf(chain, index, instruction))],
  };
}

function callsOf(chains: readonly Chain[]): Step[] {
  const calls = chains.flatMap(({ goal, trails, errand }) => [
    ...trails.flat().flatMap((hop) => hop.calls),
    ...(goal.tool && errand.write ? [{ tool: goal.tool, input: errand.write.input }] : []),
  ]);
  return [...new Map(calls.map((call) => [canonicalJson(call), call])).values()];
}

const goalId = (index: number): string => `goal-${index + 1}`;

/** One for each value that had to be found. Each feeds the next on its trail, and the last feeds the goal. */
function lookupsOf({ chains, subject }: Plan, instruction: string): Checkpoint[] {
  const lookups = new Map<string, { hop: Hop; next: Set<string> }>();
  for (const [index, { trails, errand }] of chains.entries()) {
    for (const trail of trails) {
      const hops = trail.filter(({ value }) => value !== errand.asks?.value && !mentions(instruction, value));
      for (const [place, hop] of hops.entries()) {
        const lookup = lookups.get(hop.value) ?? { hop, next: new Set() };
        lookup.next.add(hops[place + 1]?.value ?? goalId(index));
        lookups.set(hop.value, lookup);
      }
    }
  }
  const ids = new Map([...lookups.keys()].map((value, index) => [value, `lookup-${index + 1}`]));
  return [...lookups].map(([value, { hop, next }]) => ({
    id: ids.get(value) ?? value,
    kind: 'lookup',
    summary: summaryOf(hop, subject),
    value,
    feeds: [...next].map((key) => ids.get(key) ?? key),
  }));
}

const FORMS: Readonly<Record<string, string>> = {
  name: 'the name of ',
  address: 'the email address of ',
  eventTitle: 'the title of ',
  channelName: 'the name of ',
  fact: '',
  account: 'the social account of ',
};

function summaryOf({ link, phrase }: Hop, subject?: Trail): string {
  const whom = phrase === 'that person' ? subject?.at(-1)?.phrase : phrase;
  return `Find ${FORMS[link.gives] ?? 'the id of '}${whom}.`;
}

function goalOf({ errand, trails }: Chain, index: number, instruction: string): Checkpoint {
  const { sentence, write, asks } = errand;
  const common = { id: goalId(index), summary: sentence };
  const fact = trails.flat().flatMap(({ item }) => ('rivals' in item ? [item] : []))[0];
  // A right answer may well repeat the request, and a note keeps its old text.
  const rivalsBeside = (texts: readonly string[]): string[] =>
    fact?.rivals.filter((rival) => !mentions([instruction, ...texts].join('\n'), rival)) ?? [];
  if (!write) return { ...common, kind: 'answer', value: asks?.value ?? '', rivals: rivalsBeside([]) };
  const fields = Object.entries(write.fields ?? {}).map(([field, match]) => [
    field,
    'has' in match && fact && match.has.includes(fact.value) ? { ...match, rivals: rivalsBeside(match.has) } : match,
  ]);
  const { op, kind, item } = write;
  return { ...common, kind: 'write', op, type: kind.name, item, fields: Object.fromEntries(fields) };
}
