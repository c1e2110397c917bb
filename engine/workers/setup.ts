// A benchmark's setup as plain data, and back again in a worker.

import { Stop } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { type Recipe, recipeOf } from '../../src/base/portable.js';
import { openImported } from '../../src/store/dataset.js';
import { peopleAlone } from '../../src/store/people.js';
import { loadTemplates } from '../../src/text/templates.js';
import { loadTokenizer } from '../../src/text/tokenizer.js';

const MAKERS = { dataset: openImported, people: peopleAlone, templates: loadTemplates, tokenizer: loadTokenizer };
/** Options that are the caller's own. A worker has its own feedback, and scores nothing. */
const STAYING = ['onNotice', 'onProgress', 'signal', 'metric'];
const MARK = 'omni:portable';

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Undefined where some part of it cannot leave this process, such as a function. */
export function packed(setup: { settings: object; pluginOptions?: object }): unknown {
  let isWhole = true;
  function pack(value: unknown): unknown {
    if (typeof value === 'function') isWhole = false;
    if (typeof value !== 'object' || value === null) return value;
    const recipe = recipeOf(value);
    if (recipe) return { [MARK]: recipe };
    if (Array.isArray(value)) return value.map(pack);
    if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, pack(item)]));
    if (!isPlain(value) && !(value instanceof Set)) isWhole = false;
    if (!isPlain(value)) return value;
    const isOwn = (key: string): boolean => STAYING.includes(key) && (value === setup || value === setup.pluginOptions);
    return Object.fromEntries(Object.entries(value).flatMap(([key, item]) => (isOwn(key) ? [] : [[key, pack(item)]])));
  }
  const whole = pack(setup);
  return isWhole ? whole : undefined;
}

export async function unpacked(setup: unknown, feedback: Feedback): Promise<object> {
  async function made({ maker, values, identity }: Recipe): Promise<object> {
    const thing = await (MAKERS[maker] as (...given: readonly unknown[]) => object | Promise<object>)(...values);
    if (recipeOf(thing)?.identity === identity) return thing;
    throw new Stop(`The run's ${maker} changed after it began.`);
  }
  async function unpack(value: unknown): Promise<unknown> {
    if (typeof value !== 'object' || value === null || value instanceof Set) return value;
    if (Array.isArray(value)) return Promise.all(value.map(unpack));
    if (value instanceof Map) return new Map((await unpack([...value])) as [unknown, unknown][]);
    if (MARK in value) return made(value[MARK] as Recipe);
    return Object.fromEntries((await unpack(Object.entries(value))) as [string, unknown][]);
  }
  const whole = (await unpack(setup)) as { pluginOptions?: object };
  return whole.pluginOptions ? { ...whole, pluginOptions: { ...whole.pluginOptions, ...feedback } } : whole;
}
