import { once } from '../base/collections.js';
import { packageJson } from '../base/paths.js';
import type { Words } from './questions/fields.js';

const labels = once(() => new Map(Object.entries(packageJson('data', 'labels.json') as Record<string, Words>)));

/** Words for a field with a usual name, such as `like_cnt`, where a taxonomy gives none. */
export function usualLabel(key: string): Words | undefined {
  return labels().get(key);
}
