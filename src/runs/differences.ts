import { canonicalJson, isObject, type JsonObject } from '../base/json.js';
import { kebabCase, shorten } from '../base/strings.js';

/**
 * Each setting that differs, in words, such as `--budget (32000 there, 16000 here)`. `names` gives the flag for a
 * setting's dotted path, where that is not the path's last part.
 */
export function differences(there: unknown, here: unknown, names: Readonly<Record<string, string>> = {}): string[] {
  const show = (value: unknown): string => (value === undefined ? 'unset' : shorten(canonicalJson(value), 80));
  const unlike = (a: JsonObject, b: JsonObject): object =>
    Object.fromEntries(Object.entries(a).filter(([key, value]) => canonicalJson(value) !== canonicalJson(b[key])));
  const walk = (a: unknown, b: unknown, path: readonly string[]): string[] => {
    if (canonicalJson(a) === canonicalJson(b)) return [];
    const name = names[path.join('.')];
    if (name === undefined && isObject(a) && isObject(b)) {
      return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
        walk(a[key], b[key], [...path, key]),
      );
    }
    // Two long values can begin alike, so only the parts that differ are shown.
    const [old, now] = isObject(a) && isObject(b) ? [unlike(a, b), unlike(b, a)] : [a, b];
    const flag = `--${kebabCase(path.at(-1) ?? '')}`;
    return [`${name ?? flag} (${show(old)} there, ${show(now)} here)`];
  };
  return walk(there, here, []);
}
