import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Mustache from 'mustache';
import { z } from 'zod';
import { remembered } from '../base/collections.js';
import { InputError, messageOf } from '../base/errors.js';
import { listFolder, writeJson } from '../base/files.js';
import { hashOf } from '../base/hash.js';
import { packagePath } from '../base/paths.js';
import { portable } from '../base/portable.js';
import { readStored, readText } from '../base/read.js';
import type { Language } from '../trace/event.js';

export const PROMPTS_FILE = 'prompts.json';
const PROMPTS_FORMAT = 1;

const Texts = z.record(z.string(), z.string());
/** One group's texts in one language, by name: the release's, and the user's that replaced or joined them. */
const Wording = z.object({ group: z.string(), language: z.string(), builtIn: Texts, own: Texts });
export type Wording = z.infer<typeof Wording>;
const KeptPrompts = z.object({ format: z.literal('omni-prompts'), version: z.number(), wordings: z.array(Wording) });

/** The Mustache files of one group, such as `simulator` or `judge`. A value is never escaped or read as a template. */
export interface Templates {
  /** Of every template in the group. A run records it. */
  readonly hash: string;
  /** The names that the user replaced or added. */
  readonly overridden: readonly string[];
  readonly wording: Wording;
  /** A template's text, which may declare something in a comment. */
  source(name: string, variant?: string): string;
  /** `variant` picks `name.variant.txt` where there is one, such as `event.video.txt`. The result is trimmed. */
  render(name: string, values?: object, variant?: string): string;
}

interface Source {
  file: string;
  text: string;
}

const UNESCAPED = { escape: String };

const holds = (view: unknown, name: string): view is Record<string, unknown> =>
  typeof view === 'object' && view !== null && name in view;

/** Mustache's own keeps a cache for each item of a list, which is slow, and throws on a null item, as a user's data may hold. */
class Scope {
  constructor(
    readonly view: unknown,
    readonly parent?: Scope,
  ) {}

  push(view: unknown): Scope {
    return new Scope(view ?? '', this);
  }

  lookup(name: string): unknown {
    if (name === '.') return this.view;
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      if (holds(scope.view, name)) return scope.view[name];
    }
    const dot = name.lastIndexOf('.');
    const whole = dot > 0 ? Object(this.lookup(name.slice(0, dot))) : undefined;
    return whole?.[name.slice(dot + 1)];
  }
}

const writer = new Mustache.Writer();
/** By source. Mustache's own cache makes a new key of the whole source at each use. */
const parsed = new Map<string, string[][]>();

function filled(source: string, values: object): string {
  const spans = remembered(parsed, source, () => writer.parse(source));
  return writer.renderTokens(spans, new Scope(values) as unknown as Mustache.Context, undefined, source, UNESCAPED);
}

/** The wordings that a run's folder keeps. Any other folder has none. */
export function keptWordings(folder: string): Wording[] {
  const path = join(folder, PROMPTS_FILE);
  return existsSync(path) ? readStored(path, KeptPrompts, PROMPTS_FORMAT).wordings : [];
}

/** Each takes the place of the folder's wording of the same group. */
export function keepWordings(folder: string, fresh: readonly Wording[]): void {
  const kept = keptWordings(folder);
  const wordings = [...new Map([...kept, ...fresh].map((each) => [each.group, each])).values()];
  if (hashOf(wordings) === hashOf(kept)) return;
  writeJson(join(folder, PROMPTS_FILE), { format: 'omni-prompts', version: PROMPTS_FORMAT, wordings });
}

/**
 * Reads `prompts/<language>/<group>/`. The user's folder may hold the same paths, with or without either level. Or it
 * is a run's, which lends the wording that it keeps.
 */
export function loadTemplates(group: string, language: Language, userFolder?: string): Templates {
  const builtIn = readFolder(packagePath('prompts', language, group));
  const wording =
    userFolder === undefined
      ? { group, language, builtIn: textsOf(builtIn), own: {} }
      : wordingIn(userFolder, group, language, builtIn);
  const texts = { ...wording.builtIn, ...wording.own };
  // A template that is newer than a kept wording serves a feature that its run does not use.
  const sources = new Map(Object.entries({ ...textsOf(builtIn), ...texts }));
  const hasVariants = Object.keys(wording.own).some((name) => name.includes('.'));

  function source(name: string, variant?: string): string {
    const varied = hasVariants && variant !== undefined ? sources.get(`${name}.${variant}`) : undefined;
    const text = varied ?? sources.get(name);
    if (text === undefined) throw new RangeError(`There is no template ${group}/${name}.`);
    return text;
  }

  const templates: Templates = {
    hash: hashOf(texts),
    overridden: Object.keys(wording.own),
    wording,
    source,
    render: (name, values = {}, variant) => filled(source(name, variant), values).trim(),
  };
  return portable(templates, { maker: 'templates', values: [group, language, userFolder], identity: templates.hash });
}

function textsOf(sources: ReadonlyMap<string, Source>): Record<string, string> {
  return Object.fromEntries([...sources].map(([name, { text }]) => [name, text]));
}

function wordingIn(folder: string, group: string, language: Language, builtIn: ReadonlyMap<string, Source>): Wording {
  const kept = keptWordings(folder).find((each) => each.group === group && each.language === language);
  if (!kept)
    return {
      group,
      language,
      builtIn: textsOf(builtIn),
      own: textsOf(readOverrides(folder, group, language, builtIn)),
    };
  for (const [name, text] of Object.entries({ ...kept.builtIn, ...kept.own })) {
    const original = builtIn.get(baseName(name));
    if (original) checked({ file: `The template ${name} in ${join(folder, PROMPTS_FILE)}`, text }, original);
  }
  return kept;
}

function readFolder(folder: string): Map<string, Source> {
  const files = listFolder(folder).filter((name) => name.endsWith('.txt') && !name.startsWith('.'));
  return new Map(
    files.map((name) => [name.slice(0, -4), { file: join(folder, name), text: readText(join(folder, name)) }]),
  );
}

function readOverrides(
  folder: string,
  group: string,
  language: Language,
  builtIn: ReadonlyMap<string, Source>,
): Map<string, Source> {
  const within = (parent: string, name: string): string[] =>
    listFolder(parent).includes(name) ? [join(parent, name)] : [];
  const folders = [folder, ...within(folder, language)].flatMap((parent) => [parent, ...within(parent, group)]);
  const own = new Map<string, Source>();
  for (const [name, source] of folders.flatMap((each) => [...readFolder(each)])) {
    const original = builtIn.get(baseName(name));
    if (original) own.set(name, checked(source, original));
    else if (!allNames(language).has(baseName(name))) {
      const names = [...builtIn.keys()].map((known) => `${known}.txt`).join(', ');
      throw new InputError(`${source.file} overrides no template. Rename it to one of: ${names}.`);
    }
  }
  return own;
}

function baseName(name: string): string {
  return name.split('.')[0] ?? name;
}

function allNames(language: Language): Set<string> {
  const root = packagePath('prompts', language);
  return new Set(listFolder(root).flatMap((group) => listFolder(join(root, group)).map(baseName)));
}

/** Mustache renders a misspelt name as nothing, which would quietly spoil a paid run. */
function checked(source: Source, original: Source): Source {
  // A built-in template's opening comment names the values that it is given and does not use.
  const offered = /^\{\{! Also: (.*?)\}\}/.exec(original.text)?.[1]?.split(',') ?? [];
  const known = new Set([...namesIn(Mustache.parse(original.text)), ...offered.map((name) => name.trim())]);
  let used: string[];
  try {
    used = namesIn(Mustache.parse(source.text));
  } catch (error) {
    throw new InputError(`${source.file} is not a valid Mustache template (${messageOf(error)}). Mend it.`);
  }
  const unknown = used.find((name) => !known.has(name));
  if (unknown === undefined) return source;
  throw new InputError(
    `${source.file} uses {{${unknown}}}, which has no value. Use: ${[...known].join(', ') || 'none'}.`,
  );
}

function namesIn(spans: Mustache.TemplateSpans): string[] {
  return spans.flatMap(([kind, name, , , inner]) => {
    if (!['name', '&', '#', '^', '>'].includes(kind)) return [];
    return [...(name === '.' ? [] : [baseName(name)]), ...(Array.isArray(inner) ? namesIn(inner) : [])];
  });
}
