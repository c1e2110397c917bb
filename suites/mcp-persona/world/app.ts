import { z } from 'zod';
import { isObject, type Json, type JsonObject } from '../../../src/base/json.js';
import type { Random } from '../../../src/base/random.js';
import type { Cast } from './cast.js';
import { timeAt } from './clock.js';
import { ToolError } from './tool-error.js';
import type { Tree } from './tree.js';

export interface AppTool {
  name: string;
  description: string;
  params: z.ZodObject;
  effect: 'read' | 'write' | 'delete';
  /** It reads what anyone could, not the person's own account. */
  public?: boolean;
  /** Throws a `ToolError` for a bad call. */
  run(args: unknown, tree: Tree): Json;
}

/** An app is its tools, and a way to fill its part of the tree. */
export interface App {
  name: string;
  tools: readonly AppTool[];
  fill(tree: Tree, cast: Cast, random: Random): void;
}

type Args<S extends z.ZodRawShape> = z.output<z.ZodObject<S>>;

type ToolMaker = <S extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: S,
  run: (args: Args<S>, tree: Tree) => Json,
) => AppTool;

function toolWith(effect: AppTool['effect']): ToolMaker {
  return (name, description, shape, run) => {
    const params = z.strictObject(shape);
    return {
      name,
      description,
      params,
      effect,
      run: (args, tree) => run(parseArgs(params, args, effect) as Args<typeof shape>, tree),
    };
  };
}

export const reads = toolWith('read');
export const writes = toolWith('write');
export const deletes = toolWith('delete');

const PAGE = {
  limit: z.int().min(1).max(25).default(10).describe('Items on a page.'),
  cursor: z.string().optional().describe('The next_cursor of the page before.'),
};

/** A tool that gives its items a page at a time. */
export function lists<S extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: S,
  find: (args: Args<S>, tree: Tree) => readonly Json[],
): AppTool {
  return reads(name, description, { ...shape, ...PAGE }, (args, tree) => {
    const { limit, cursor, ...filters } = args as Args<typeof PAGE>;
    const items = find(filters as Args<S>, tree);
    const start = cursor ? Number(/^at-(\d+)$/.exec(cursor)?.[1]) : 0;
    if (!(start <= items.length)) throw new ToolError('out_of_range', 'cursor is not one that this list gave.');
    const end = start + limit;
    return {
      items: items.slice(start, end),
      total: items.length,
      next_cursor: end < items.length ? `at-${end}` : null,
    };
  });
}

export function publicly(tool: AppTool): AppTool {
  return { ...tool, public: true };
}

function parseArgs(params: z.ZodObject, args: unknown, effect: AppTool['effect']): unknown {
  // Many models write null, or an empty filter, for an optional field that they mean to leave out.
  const isBlank = (value: unknown): boolean => value === null || (value === '' && effect === 'read');
  const given = isObject(args) ? Object.fromEntries(Object.entries(args).filter(([, value]) => !isBlank(value))) : args;
  const result = params.safeParse(given, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues as [z.core.$ZodIssue];
  const field = issue.path.join('.') || 'arguments';
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys(params.shape).join(', ') || 'none';
    throw new ToolError('wrong_type', `There is no field ${issue.keys[0]}. The fields are: ${known}.`);
  }
  if (issue.input === undefined) throw new ToolError('missing_field', `${field} is required.`);
  const isRange =
    ['too_big', 'too_small', 'custom'].includes(issue.code) ||
    (issue.code === 'invalid_value' && typeof issue.input === 'string');
  throw new ToolError(isRange ? 'out_of_range' : 'wrong_type', `${field}: ${issue.message}.`);
}

/** For a tool whose fields are each optional, and which needs one of them. */
export function needsOneOf(fields: JsonObject, names: readonly string[]): void {
  if (names.every((name) => fields[name] === undefined)) {
    throw new ToolError('missing_field', `Give at least one of: ${names.join(', ')}.`);
  }
}

function isRealDate(text: string): boolean {
  const millis = Date.parse(text.slice(0, 10));
  return !Number.isNaN(millis) && timeAt(millis).startsWith(text.slice(0, 10));
}

const millisIn = (text: string): number =>
  Date.parse(text.replace(' ', 'T') + (/(Z|[+-]\d\d:\d\d)$/.test(text) ? '' : 'Z'));

/** Parameters that several apps share. */
export const param = {
  id: z.string(),
  line: z.string().trim().min(1).max(200),
  text: z.string().trim().min(1).max(5000),
  query: z.string().max(200).optional().describe('Words that must all appear, in any case.'),
  date: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d$/, { error: 'write it as YYYY-MM-DD', abort: true })
    .refine(isRealDate, 'there is no such date')
    .describe('YYYY-MM-DD'),
  time: z
    .string()
    .refine(
      (text) =>
        /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/.test(text) &&
        isRealDate(text) &&
        !Number.isNaN(millisIn(text)),
      'write a real time as YYYY-MM-DDTHH:MM',
    )
    .transform((text) => timeAt(millisIn(text)))
    .describe('YYYY-MM-DDTHH:MM, in UTC'),
  address: z
    .string()
    .trim()
    .toLowerCase()
    .max(200)
    .regex(/^[^\s@]+@[^\s@]+$/, 'write a bare email address'),
};

/** Whether every word of a query is somewhere in the texts. No query matches everything. */
export function matches(query: string | undefined, ...texts: readonly string[]): boolean {
  const haystack = texts.join('\n').toLowerCase();
  const words = query?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.every((word) => haystack.includes(word));
}

export function newestFirst<T extends { time: string }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => b.time.localeCompare(a.time));
}

/** A list that stands for a set. It is sorted, so that equal sets are equal lists. */
export function setOf(items: readonly string[], without?: string): string[] {
  return [...new Set(items)].filter((item) => item !== without).sort();
}
