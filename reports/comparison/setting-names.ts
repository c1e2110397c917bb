import type { Varied } from '../../analyses/tradeoff.js';
import { canonicalJson, type JsonObject } from '../../src/base/json.js';
import { formatBudget } from '../format.js';

const ASPECTS = ['model', 'memory', 'budget'] as const;
const JOINERS = { model: '', memory: ' with ', budget: ' at ' } as const;
type Aspect = (typeof ASPECTS)[number];

function aspectText(setting: Varied, aspect: Aspect, all: readonly Varied[]): string {
  if (aspect === 'budget') return formatBudget(setting.budget);
  const optionsOf = (each: Varied): JsonObject => each[`${aspect}Options`] ?? {};
  const differing = Object.entries(optionsOf(setting))
    .filter(([key, value]) => all.some((other) => canonicalJson(optionsOf(other)[key]) !== canonicalJson(value)))
    .map(([key, value]) => `${key}=${typeof value === 'string' ? value : canonicalJson(value)}`);
  return [setting[aspect], ...differing].join(' ');
}

/** A setting by those of the given aspects in which the settings differ, such as `rag at 32k`. It may be empty. */
export function settingName(setting: Varied, all: readonly Varied[], aspects: readonly Aspect[] = ASPECTS): string {
  return aspects
    .filter((aspect) => new Set(all.map((other) => aspectText(other, aspect, all))).size > 1)
    .map((aspect, index) => (index > 0 ? JOINERS[aspect] : '') + aspectText(setting, aspect, all))
    .join('');
}
