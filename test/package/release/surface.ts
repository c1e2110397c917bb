// What a program can rely on, as lists of names that a later release may only add to.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { parseLines, ROOT } from '../../support/omni.js';

/** Each field as `a.b[].c:number`. A null could be of any type, so it has none. */
export function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null) return [path];
  if (typeof value !== 'object') return [path, `${path}:${typeof value}`];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    fieldsOf(item, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
  return [...new Set([path, ...inner])];
}

/** Leaves out what a longer name implies. */
export const briefly = (fields: string[]) =>
  fields.filter(
    (field) => !fields.some((other) => other.startsWith(field) && /^[.:[]/.test(other.slice(field.length))),
  );

export function printed(stdout: string): unknown {
  try {
    return JSON.parse(stdout);
  } catch {
    return parseLines(stdout);
  }
}

function exportsOf(entry: string): string[] {
  const lists = readFileSync(join(ROOT, entry), 'utf8').matchAll(/^export (?:type )?\{([^}]*)\}/gm);
  return [...lists].flatMap(([, list]) => list!.match(/\w+(?=\s*(,|$))/g) ?? []);
}

function flagsOf(command: Command, name = command.name()): [string, string[]][] {
  const flags = command.options.flatMap(({ long, argChoices = [] }) => [
    long!,
    ...argChoices.map((choice) => `${long}=${choice}`),
  ]);
  return [[name, flags], ...command.commands.flatMap((inner) => flagsOf(inner, `${name} ${inner.name()}`))];
}

/** By entry its exports, types included, and by command its flags. */
export async function surface(): Promise<Record<string, string[]>> {
  const { buildProgram } = await import(/* @vite-ignore */ join(ROOT, 'dist/cli/program.js'));
  return {
    'omni-eval': exportsOf('api/index.ts'),
    'omni-eval/agent': exportsOf('api/agent/index.ts'),
    ...Object.fromEntries(flagsOf(await buildProgram(() => true))),
  };
}
