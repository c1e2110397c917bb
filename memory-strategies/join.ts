import { sumBy } from '../src/base/collections.js';
import { canonicalJson } from '../src/base/json.js';
import type { Figure } from '../src/simulators/figures.js';
import type { Memory, Recall, Tools } from '../src/simulators/types.js';
import { builtInMemory } from './index.js';
import { type MemoryPart, memoryParts } from './parts.js';

const APPETITES = ['little', 'much', 'all'];

type Opened = MemoryPart & { memory: Memory };

/** Two figures with one subject say the same, or the first says more. */
function subjectOf(figure: Figure): string {
  if (figure.kind === 'rate' || figure.kind === 'guide' || figure.kind === 'quantiles')
    return `${figure.kind} ${figure.question}`;
  return canonicalJson(figure);
}

function merged(first: Recall, second: Recall): Recall {
  const told = new Set(first.figures?.map(subjectOf));
  const union = <T>(a: readonly T[] = [], b: readonly T[] = []): T[] => [...new Set([...a, ...b])];
  return {
    events: union(first.events, second.events).sort((a, b) => a.index - b.index),
    examples: union(first.examples, second.examples),
    figures: union(
      first.figures,
      second.figures?.filter((figure) => !told.has(subjectOf(figure))),
    ),
    notes: union(first.notes, second.notes),
    givenUp: second.givenUp ?? first.givenUp,
  };
}

/** Each part in turn gets an equal share of what is left, unless it has a budget of its own. */
function joined(parts: readonly Opened[], tools: Tools): Memory {
  return {
    crossesUsers: parts.some(({ memory }) => memory.crossesUsers),
    follow(person) {
      const followers = parts.map((part) => ({ ...part, recallFor: part.memory.follow(person) }));
      return async (cue) => {
        const claimOf = ({ budget = 0 }: MemoryPart): number => (budget > 1 ? budget : budget * cue.budget);
        let all: Recall = { events: [] };
        /** In a dry run: what parts could take beyond the stand-ins that they gave. */
        let unknown: number | undefined;
        for (const [place, part] of followers.entries()) {
          const left = cue.budget - tools.sizeOf(all) - (unknown ?? 0);
          const waiting = followers.slice(place);
          const equal = (left - sumBy(waiting, claimOf)) / waiting.filter(({ budget }) => !budget).length;
          const budget = Math.max(0, Math.floor(Math.min(left, part.budget ? claimOf(part) : equal)));
          const held = new Set([...(cue.held ?? []), ...all.events]);
          const own = tools.fit(await part.recallFor({ ...cue, budget, held }), budget);
          if (own.provisional !== undefined)
            unknown = (unknown ?? 0) + Math.max(0, own.provisional - tools.sizeOf(own));
          all = merged(all, own);
        }
        return unknown === undefined ? all : { ...all, provisional: Math.min(cue.budget, tools.sizeOf(all) + unknown) };
      };
    },
    async leave(person) {
      for (const { memory } of parts) await memory.leave?.(person);
    },
    close: () => closeAll(parts),
  };
}

async function closeAll(parts: readonly Opened[]): Promise<void> {
  await Promise.all(parts.map(({ memory }) => memory.close?.()));
}

/** Opens what `--memory` names: one memory, or several that share a budget. */
export async function openMemory(
  name: string,
  tools: Tools,
  openPlugin: (name: string, tools: Tools) => Promise<Memory>,
): Promise<Memory> {
  const appetiteOf = (part: MemoryPart): number => APPETITES.indexOf(builtInMemory(part.name)?.appetite ?? 'much');
  const opened: Opened[] = [];
  try {
    for (const part of memoryParts(name, tools.options).sort((a, b) => appetiteOf(a) - appetiteOf(b))) {
      const own = { ...tools, options: part.options };
      opened.push({ ...part, memory: await (builtInMemory(part.name)?.open(own) ?? openPlugin(part.name, own)) });
    }
  } catch (error) {
    await closeAll(opened);
    throw error;
  }
  const [only, ...others] = opened;
  return only && others.length === 0 ? only.memory : joined(opened, tools);
}
