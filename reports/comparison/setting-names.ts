import type { Varied } from '../../analyses/tradeoff.js';
import { canonicalJson, type Json, type JsonObject } from '../../src/base/json.js';
import { kebabCase } from '../../src/base/strings.js';
import { formatBudget } from '../format.js';

const ASPECTS = ['model', 'memory', 'budget', 'varied'] as const;
const JOINERS = { model: '', memory: ' with ', budget: ' at ', varied: ', ' } as const;
type Aspect = (typeof ASPECTS)[number];

function pairText([key, value]: [string, Json | undefined]): string {
  return `${key}=${typeof value === 'string' ? value : canonicalJson(value)}`;
}

function variedText({ varied = {} }: Varied, all: readonly Varied[]): string {
  const keys = [...new Set(all.flatMap((other) => Object.keys(other.varied ?? {})))];
  return keys.map((key) => pairText([kebabCase(key), varied[key] ?? 'default'])).join(' ');
}

function aspectText(setting: Varied, aspect: Aspect, all: readonly Varied[]): string {
  if (aspect === 'budget') return formatBudget(setting.budget);
  if (aspect === 'varied') return variedText(setting, all);
  const optionsOf = (each: Varied): JsonObject => each[`${aspect}Options`] ?? {};
  const differing = Object.entries(optionsOf(setting))
    .filter(([key, value]) => all.some((other) => canonicalJson(optionsOf(other)[key]) !== canonicalJson(value)))
    .map(pairText);
  return [setting[aspect], ...differing].join(' ');
}

/** A setting by those of the given aspects in which the settings differ, such as `rag at 32k`. It may be empty. */
export function settingName(setting: Varied, all: readonly Varied[], aspects: readonly Aspect[] = ASPECTS): string {
  return aspects
    .filter((aspect) => new Set(all.map((other) => aspectText(other, aspect, all))).size > 1)
    .map((aspect, index) => (index > 0 ? JOINERS[aspect] : '') + aspectText(setting, aspect, all))
    .join('');
}
