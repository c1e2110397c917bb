// Reads `--memory a+b` and its options into the memories that it names, each with its own.
import { InputError } from '../src/base/errors.js';
import type { Json, JsonObject } from '../src/base/json.js';
import { isPlugin } from '../src/simulators/plugins/files.js';
import { builtInMemory, MEMORIES, partsOf } from './index.js';

export interface MemoryPart {
  name: string;
  options: JsonObject;
  /** In a join, the most that it may take: a share of the history's room up to 1, and tokens above that. */
  budget?: number;
}

/** What may stand before the dot in a part's option: a plug-in also goes by the stem of its file, and a program by `exec`. */
function prefixesOf(part: string): string[] {
  const stem = /([\w-]+)\.(?:py|[cm]?[jt]s|sh)\b/.exec(part)?.[1];
  return [part, ...(stem && !builtInMemory(stem) ? [stem] : []), ...(part.startsWith('exec:') ? ['exec'] : [])];
}

/** An option's key without the part's name, if it begins with that. */
export function keyFor(part: string, given: string): string | undefined {
  const prefix = prefixesOf(part).find((each) => given.startsWith(`${each}.`));
  return prefix && given.slice(prefix.length + 1);
}

function checkNames(memory: string, names: readonly string[]): void {
  const unknown = names.find((name) => !isPlugin(name) && !builtInMemory(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--memory ${unknown || memory} is unknown. Use ${Object.keys(MEMORIES).join(', ')}, exec:COMMAND, or a module's path. Join several with +.`,
    );
  }
  const control = names.length > 1 && names.find((name) => builtInMemory(name)?.isControl);
  if (control) throw new InputError(`--memory ${control} is a control, so it cannot be joined. Run it by itself.`);
  const twice = names.find((name, place) => names.indexOf(name) !== place);
  if (twice) throw new InputError(`--memory ${memory} names ${twice} twice. Name it once.`);
}

function budgetFrom(given: string, value: unknown): number {
  const [, digits, thousands] = /^(\d*\.?\d+)(k?)$/i.exec(String(value)) ?? [];
  const budget = Number(digits) * (thousands ? 1000 : 1);
  if (budget > 0) return budget;
  throw new InputError(`--memory-option ${given} takes a share of the history, such as 0.25, or tokens, such as 2k.`);
}

/** An option with no part's name goes to the built-in parts that have it, and otherwise to the plug-ins. */
export function memoryParts(memory: string, options: JsonObject = {}): MemoryPart[] {
  const names = partsOf(memory);
  checkNames(memory, names);
  if (names.length === 1 && isPlugin(memory)) return [{ name: memory, options }];
  const parts = names.map((name) => ({
    name,
    entries: new Map<string, Json | undefined>(),
    budget: undefined as number | undefined,
  }));
  const isNamed = (given: string): boolean => names.some((name) => keyFor(name, given) !== undefined);
  // One that names its part comes second, and so wins.
  const entries = Object.entries(options).sort(([a], [b]) => Number(isNamed(a)) - Number(isNamed(b)));
  for (const [given, value] of entries) {
    const having = parts.filter(({ name }) => Object.hasOwn(builtInMemory(name)?.options ?? {}, given));
    const others = parts.filter(({ name }) => parts.length === 1 || (isPlugin(name) && !given.includes('.')));
    const named = parts.filter(({ name }) => keyFor(name, given) !== undefined);
    const takers = [named, having, others].find((some) => some.length > 0);
    if (!takers) {
      const known = names.flatMap((name) =>
        [...Object.keys(builtInMemory(name)?.options ?? {}), 'budget'].map(
          (key) => `${prefixesOf(name).at(-1)}.${key}`,
        ),
      );
      const name = given === 'step' ? '"step" (--window-step)' : `"${given}"`;
      throw new InputError(`--memory ${memory} has no option ${name}. Its options are: ${known.join(', ')}.`);
    }
    for (const part of takers) {
      const key = keyFor(part.name, given);
      if (key === 'budget' && parts.length > 1) part.budget = budgetFrom(given, value);
      else part.entries.set(key ?? given, value);
    }
  }
  return parts.map(({ entries, ...part }) => ({ ...part, options: Object.fromEntries(entries) }));
}
