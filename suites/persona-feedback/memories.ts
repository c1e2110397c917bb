import { isObject, type Json } from '../../src/base/json.js';

const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });
const LONGEST_SENTENCE = 2000;

interface Leaf {
  /** The keys that lead to it. */
  path: readonly string[];
  text: string;
}

function leavesOf(value: Json | undefined, path: readonly string[] = []): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item: Json) => leavesOf(item, path));
  if (isObject(value)) {
    return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key.replaceAll('_', ' ')]));
  }
  const text = String(value ?? '').trim();
  return text ? [{ path, text }] : [];
}

function lineOf({ path, text }: Leaf): string {
  return path.length > 0 ? `${path.join(' / ')}: ${text}` : text;
}

/** A persona of any shape as plain lines, one for each field. */
export function profileOf(persona: Json): string {
  const fields: Leaf[] = [];
  for (const leaf of leavesOf(persona)) {
    const last = fields.at(-1);
    // The items of a list share one path, and one line.
    if (last?.path === leaf.path) last.text += `; ${leaf.text}`;
    else fields.push(leaf);
  }
  return fields.map(lineOf).join('\n');
}

/** A window at a time, since Node copies all that it was given for each sentence that it finds. */
function sentencesIn(text: string): string[] {
  const sentences: string[] = [];
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + LONGEST_SENTENCE).replace(/(?<=.)[\ud800-\udbff]$/s, '');
    const sentence = segmenter.segment(window).containing(0)?.segment ?? window;
    if (sentence.trim()) sentences.push(sentence.trim());
    start += sentence.length;
  }
  return sentences;
}

/** A persona as separate memories: each sentence of each field, under the field's name. */
export function memoriesOf(persona: Json): string[] {
  return leavesOf(persona).flatMap(({ path, text }) => sentencesIn(text).map((text) => lineOf({ path, text })));
}

/** What a persona says, without the names of its fields, which all personas share. */
export function factsOf(persona: Json): string {
  return leavesOf(persona)
    .map(({ text }) => text)
    .join('\n');
}
