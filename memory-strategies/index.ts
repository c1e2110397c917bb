import { isPlugin } from '../src/simulators/plugins/files.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { EXAMPLES_OPTIONS, examples } from './examples.js';
import { LEDGER_OPTIONS, ledger } from './ledger.js';
import { none } from './none.js';
import { PERSONA_OPTIONS, persona } from './persona.js';
import { RAG_OPTIONS, rag } from './rag.js';
import { SUMMARY_OPTIONS, summary } from './summary.js';
import { truncate, WINDOW_OPTIONS } from './truncate.js';
import { wrongUser } from './wrong-user.js';

export type ModelRole = 'summarizer' | 'embedder';

/** All that other parts may know of a memory. None of them tests its name. */
interface Traits {
  /** The models that it can use. */
  uses?: readonly ModelRole[];
  /** It holds none of the user's own events. */
  isControl?: boolean;
  /** It is meant to be joined to another, and recalls few events or none. */
  isSupplement?: boolean;
  /** It reads another user's timeline. */
  readsStrangers?: boolean;
  /** It takes as many of the latest events as fit, as the paper's main table does. */
  isWindow?: boolean;
  /** What a title calls it, where its name would read badly. */
  title?: string;
}

interface MemoryEntry extends Traits {
  open: MemoryFactory;
  /** The schema of each option that it takes. */
  options: object;
  /** How much of any budget it would use. In a join the modest go first, and pass on what they leave. */
  appetite: 'little' | 'much' | 'all';
}

/** By the name that `--memory` takes. */
export const MEMORIES: Readonly<Record<string, MemoryEntry>> = {
  truncate: { open: truncate, options: WINDOW_OPTIONS, appetite: 'all', isWindow: true },
  rag: { open: rag, options: RAG_OPTIONS, appetite: 'much', uses: ['embedder'] },
  summary: { open: summary, options: SUMMARY_OPTIONS, appetite: 'all', uses: ['summarizer'] },
  ledger: { open: ledger, options: LEDGER_OPTIONS, appetite: 'little' },
  persona: { open: persona, options: PERSONA_OPTIONS, appetite: 'little', isSupplement: true, uses: ['summarizer'] },
  examples: { open: examples, options: EXAMPLES_OPTIONS, appetite: 'little', isSupplement: true },
  none: { open: none, options: {}, appetite: 'little', isControl: true, title: 'no' },
  'wrong-user': { open: wrongUser, options: WINDOW_OPTIONS, appetite: 'all', isControl: true, readsStrangers: true },
};

export const DEFAULT_MEMORY = 'truncate';

export function builtInMemory(name: string): MemoryEntry | undefined {
  return Object.hasOwn(MEMORIES, name) ? MEMORIES[name] : undefined;
}

/** The memories that a name joins with `+`. A path or a command may hold that sign too, so a command comes last. */
export function partsOf(memory: string): string[] {
  const parts: string[] = [];
  for (const piece of memory.split('+')) {
    const last = parts.at(-1);
    const isWhole =
      last === undefined || builtInMemory(last) || (!last.startsWith('exec:') && /\.[cm]?[jt]s$/.test(last));
    if (isWhole || piece.startsWith('exec:')) parts.push(piece);
    else parts[parts.length - 1] += `+${piece}`;
  }
  return parts;
}

export function pluginsIn(memory: string): string[] {
  return partsOf(memory).filter(isPlugin);
}

/** Nothing is known of a plug-in. A join uses the models that its parts use. */
export function traitsOf(memory: string): Traits {
  return builtInMemory(memory) ?? { uses: partsOf(memory).flatMap((part) => builtInMemory(part)?.uses ?? []) };
}
