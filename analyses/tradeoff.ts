import { at, knownSum } from '../src/base/collections.js';
import type { JsonObject } from '../src/base/json.js';
import type { RoleUsage } from '../src/models/types.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import type { Interval } from '../src/scoring/inference.js';
import type { Comparison, Gap } from './leaderboard.js';

/** What a setting would use with an empty cache, so that one that reused another's replies does not look free. */
interface Use {
  /** Input and output, as the server counted them. Null where unknown. */
  tokens: number | null;
  /** US dollars. Null where a price or a count is unknown. */
  cost: number | null;
}

/** What a sweep varies. */
export interface Varied {
  model: string;
  modelOptions?: JsonObject;
  memory: string;
  memoryOptions?: JsonObject;
  budget: number;
  /** The values of the other options that the sweep varies. */
  varied?: JsonObject;
}

export type VariedRun = EvalRun & Pick<Varied, 'varied'>;

export interface Setting extends Varied {
  name: string;
  folder: string;
  calibrated: boolean;
  score: number;
  interval: Interval | null;
  /** Against the best setting; null for that one. */
  behind: Gap | null;
  /** Means over the targets. A prompt may be far below the budget, and is null where the whole past is read instead. */
  promptTokens: number | null;
  events: number | null;
  /** The judge is in neither: it is a cost of measuring, and not of the setting. */
  simulatorUse: Use;
  memoryUse: Use;
}

export interface Tradeoff {
  /** Best first. */
  settings: Setting[];
  best: string;
  /** Of the settings that cannot be told from the best. Null where there are too few users to tell any apart. */
  cheapest: string | null;
  /** Dollars where they are known and not all zero; failing that, tokens used; failing that, the size of the prompt. */
  cheapestBy: PriceUnit;
}

export const PRICE_OF: Readonly<Record<PriceUnit, (setting: Setting) => number | null>> = {
  cost: ({ simulatorUse, memoryUse }) => knownSum([simulatorUse.cost, memoryUse.cost]),
  tokens: ({ simulatorUse, memoryUse }) => knownSum([simulatorUse.tokens, memoryUse.tokens]),
  promptTokens: ({ promptTokens }) => promptTokens,
};
export type PriceUnit = 'cost' | 'tokens' | 'promptTokens';

/** The first way to price the settings that is known for all, and not zero for all. */
function unitFor(settings: readonly Setting[]): PriceUnit {
  const serves = (unit: PriceUnit): boolean => {
    const prices = new Set(settings.map(PRICE_OF[unit]));
    return !prices.has(null) && [...prices].some((price) => price !== 0);
  };
  return (['cost', 'tokens'] as const).find(serves) ?? 'promptTokens';
}

function useOf(roles: readonly RoleUsage[]): Use {
  const alone = roles.map((role) => role.alone ?? role);
  return {
    tokens: knownSum(alone.map(({ input, output }) => knownSum([input, output]))),
    cost: knownSum(alone.map(({ cost }) => cost)),
  };
}

function usesOf({ usage, settings }: EvalRun): Pick<Setting, 'simulatorUse' | 'memoryUse'> {
  const { simulator, plugin, judge: _judge, ...memory } = usage.roles;
  const own = [simulator, plugin].filter((role) => role !== undefined);
  // A plug-in that reports no usage may still have spent.
  const silent = settings.simulator.model.startsWith('baseline:') ? useOf([]) : { tokens: null, cost: null };
  return { simulatorUse: own.length > 0 ? useOf(own) : silent, memoryUse: useOf(Object.values(memory)) };
}

/** What each run's score costs. `comparison` is that of the same runs. */
export function tradeoffOf(runs: readonly VariedRun[], comparison: Comparison): Tradeoff {
  const settings = comparison.standings.flatMap(({ name, folder, calibrated = false, value, interval, behind }) => {
    const run = runs.find((candidate) => candidate.folder === folder);
    if (!run) return [];
    const { simulator, modelOptions, memory, memoryOptions, budget } = run.settings;
    const mean = (field: 'tokens' | 'events'): number | null => {
      const total = knownSum(Array.from(run.shown.values(), (shown) => shown[field]));
      return total === null || run.shown.size === 0 ? null : Math.round(total / run.shown.size);
    };
    const setting: Setting = {
      ...{ name, folder: run.folder, model: simulator.model, modelOptions, memory, memoryOptions, budget, calibrated },
      ...{ score: value, interval, behind, promptTokens: mean('tokens'), events: mean('events') },
      ...(run.varied && { varied: run.varied }),
      ...usesOf(run),
    };
    return [setting];
  });
  const cheapestBy = unitFor(settings);
  const price = (setting: Setting, unit: PriceUnit): number => PRICE_OF[unit](setting) ?? Number.MAX_VALUE;
  const dearer = (a: Setting, b: Setting, unit: PriceUnit): number => price(a, unit) - price(b, unit);
  const tied = settings
    .filter(({ behind }) => !behind || behind.outcome === 'tie')
    .sort((a, b) => dearer(a, b, cheapestBy) || dearer(a, b, 'promptTokens') || a.budget - b.budget);
  const isUntested = settings.some(({ behind }) => behind?.outcome === 'untested');
  return { settings, best: at(settings, 0).name, cheapest: isUntested ? null : at(tied, 0).name, cheapestBy };
}
