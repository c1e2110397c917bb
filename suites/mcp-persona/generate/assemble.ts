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
    checkpoints: [...lookupsOf(plan, instruction), ...chains.map((_, index) => goalOf(chains, index, instruction))],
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

function goalOf(chains: readonly Chain[], index: number, instruction: string): Checkpoint {
  const { sentence, write, asks } = (chains[index] as Chain).errand;
  const common = { id: goalId(index), summary: sentence };
  if (write) {
    return {
      ...common,
      kind: 'write',
      op: write.op,
      type: write.kind.name,
      item: write.item,
      fields: write.fields ?? {},
    };
  }
  // A right answer may well repeat the request, or tell of what it met on the way.
  const met = chains.flatMap(({ trails }) => trails.flat().map(({ item }) => ('rivals' in item ? item.value : item)));
  const expected = `${instruction} ${JSON.stringify(met)}`;
  const rivals = asks?.rivals.filter((rival) => !mentions(expected, rival)) ?? [];
  return { ...common, kind: 'answer', value: asks?.value ?? '', rivals };
}
