import { remembered } from '../../base/collections.js';
import { KEY_RULES, RULES } from './rules.js';
import { type DetailKind, merged, type Span } from './spans.js';

/** Most text has none of these, and is passed at the cost of one scan. */
const MAY_HOLD = /[\d@:\u0080-\uffff]|\.\w|[[(]at| dot |\b(?:zero|five|six|seven|eight|nine)[ ,-]/i;
const PLACEHOLDER = /^<[A-Z]+>$/;
const WIDE = /[\uff01-\uff5e\u00a0\u2010-\u2013]/g;
const OTHER_NUMBER =
  /(?:\b(?:order|tracking|invoice|ticket|sku|isbn|serial|version|ref(?:erence)?)|订单|单号|编号|型号|货号)(?:[\s.:#]|number|no|id|is|号|是){0,6}$/i;

/** Full-width forms as plain ones. Each stays one unit long, so places do not move. */
function narrowed(text: string): string {
  return text.replace(WIDE, (wide) =>
    wide >= '\uff01' ? String.fromCharCode(wide.charCodeAt(0) - 0xfee0) : wide === '\u00a0' ? ' ' : '-',
  );
}

/** A line such as `last_name: Byron`, which is how a table's columns stand in a profile, or a field of JSON inside a text. */
const LABELLED =
  /^(?<key>[\p{L}\d_ -]{1,40}): ?(?<it>[^\n]{1,200})$|"(?<name>[\p{L}\d_ -]{1,40})": ?(?:"(?<text>[^"\n]{1,200})"|(?<number>[\d.-]{1,40}))/dgmu;

/** A sentence or a title that happens to end in such a word. */
const NOT_A_LABEL = / .* | street$/i;

/** The values whose label marks them as a detail. */
function labelled(text: string): Span[] {
  if (!text.includes(':')) return [];
  return [...text.matchAll(LABELLED)].flatMap(({ groups = {}, indices }) => {
    const key = groups.key ?? groups.name ?? '';
    const [start, end] = indices?.groups?.it ?? indices?.groups?.text ?? indices?.groups?.number ?? [0, 0];
    const kind = NOT_A_LABEL.test(key) ? undefined : detailUnder(key, text.slice(start, end));
    return kind ? [{ kind, start, end }] : [];
  });
}

/** The personal details that rules can find in a text, in order. */
export function findDetails(given: string): Span[] {
  if (!MAY_HOLD.test(given)) return [];
  const text = narrowed(given);
  const spans: Span[] = [];
  const passed = new Map<RegExp, boolean>();
  for (const { kind, needs, pattern, accepts, isBare } of RULES) {
    if (!remembered(passed, needs, () => needs.test(text))) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices?.groups?.it ?? [match.index, pattern.lastIndex];
      if (accepts && !accepts(text.slice(start, end))) continue;
      if (isBare && OTHER_NUMBER.test(text.slice(Math.max(0, start - 30), start))) continue;
      // A full-width comma ends a link, although its plain form would not.
      const cut = kind === 'link' ? given.slice(start, end).search(/[，；！？（）]/) : -1;
      spans.push({ kind, start, end: cut > 0 ? start + cut : end });
      if (cut > 0) pattern.lastIndex = start + cut;
    }
  }
  return merged([...spans, ...labelled(text)]);
}

const rulesByKey = new Map<string, typeof KEY_RULES>();

function rulesFor(key: string): typeof KEY_RULES {
  // Keys that are data, such as ids, would fill the map.
  if (rulesByKey.size > 10_000) rulesByKey.clear();
  return remembered(rulesByKey, key, () => {
    const name = key
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\s.-]/g, '_')
      .toLowerCase();
    return KEY_RULES.filter((rule) => rule.key.test(name));
  });
}

/** Whether a field's name marks what it holds as a detail. */
export function isDetailKey(key: string): boolean {
  return rulesFor(key).length > 0;
}

/** The kind of detail that a field holds by its name, such as a number under `phone`. */
export function detailUnder(key: string, value: string | number): DetailKind | undefined {
  return rulesFor(key).find((rule) => rule.value.test(String(value)) && !PLACEHOLDER.test(String(value)))?.kind;
}
