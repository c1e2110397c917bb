import { groupBy, sumBy } from '../../base/collections.js';
import type { Json } from '../../base/json.js';
import type { Field } from '../../trace/taxonomy.js';

/** A field's value on one row, with the row's item. */
interface Sighting {
  value: Json;
  item: string | null;
}

const ID =
  /(?:^|_)(?:id|uuid|guid|sku|code|zip)$|^(?:user|item|movie|video|product|author|session|creator|order|ad)id$/;
const CATEGORY =
  /categor|genre|(?:^|_)(?:tags?|topics?|brand|industry|section|keywords?|cat\d?)(?:_|$)|类别|类目|分类|标签|品牌/;
const TITLE =
  /title|headline|caption|subject|^(?:name|product|movie|song)$|(?:item|product|movie|video|song|track|book|game|app)_?name|标题|名称/;
const TRANSCRIPT = /(?:^|_)(?:ocr|asr|transcript|subtitles)(?:_|$)/;
const TEXT = /desc|summary|abstract|overview|synopsis|(?:^|_)(?:text|body|query|content|plot)$|描述|简介|内容/;
/** How or where an item was shown says nothing of what it is about. */
const SETTING =
  /(?:^|_)(?:device|platform|os|browser|country|city|region|locale|lang|language|weekday|day|arm|variant|group|bucket|channel|source|tab|page|slot|url|date|time|at|type|status)$/;
const SEPARATORS = ['|', ';', '>', ',', '、'];

const POSITION = /^(?:(?:item|result|slate|list|display)?[ _.-]?(?:position|rank)|pos|slot)$/i;

/** It tells an option's place in its slate. */
export const isPosition = (name: string): boolean => POSITION.test(name);

export const isId = (key: string): boolean => ID.test(key);

/** A column whose digits name something and measure nothing. */
export function isCode(key: string): boolean {
  return ID.test(key) || CATEGORY.test(key) || TITLE.test(key);
}

function roleByName(key: string): Field['role'] {
  if (CATEGORY.test(key)) return 'category';
  if (ID.test(key)) return undefined;
  if (TRANSCRIPT.test(key)) return 'transcript';
  return TITLE.test(key) ? 'title' : TEXT.test(key) ? 'text' : undefined;
}

function roleByContent(texts: readonly string[], sightings: readonly Sighting[]): Field['role'] {
  if (texts.some((text) => /^https?:|^\d{4}-\d\d-\d\d/.test(text)) || !texts.some((text) => /\p{L}/u.test(text)))
    return undefined;
  const words =
    sumBy(texts, (text) => text.split(' ').length + (text.match(/\p{Script=Han}/gu)?.length ?? 0) / 2) / texts.length;
  if (words >= 12) return 'text';
  const distinct = new Set(texts).size;
  const items = [...groupBy(sightings, ({ item }) => item)].filter(([item]) => item !== null);
  const isOfItem = items.every(([, seen]) => new Set(seen.map(({ value }) => value)).size === 1);
  if (texts.some((text) => text.includes('|'))) return 'category';
  if (distinct > 1 && distinct <= Math.min(200, (items.length || texts.length) / 3))
    return isOfItem ? 'category' : undefined;
  return words >= 1.5 ? 'title' : undefined;
}

/** What kind of text a field holds, from its name and some of its values. */
export function roleOf(key: string, sightings: readonly Sighting[]): Pick<Field, 'role' | 'separator'> {
  const texts = sightings.flatMap(({ value }) => (typeof value === 'string' ? [value] : []));
  const named = roleByName(key);
  const isNested = sightings.some(({ value }) => typeof value === 'object');
  if (texts.length === 0) return isNested ? { role: named ?? 'text' } : {};
  const role = named ?? (ID.test(key) || SETTING.test(key) ? undefined : roleByContent(texts, sightings));
  if (role !== 'category') return role ? { role } : {};
  const share = (mark: string): number => texts.filter((text) => text.includes(mark)).length / texts.length;
  const separator = SEPARATORS.find((mark) => share(mark) > (mark === '|' ? 0 : 0.05));
  return separator ? { role, separator } : { role };
}
