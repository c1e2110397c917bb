import { memoryOf } from '../../analyses/scores.js';
import type { Varied, VariedRun } from '../../analyses/tradeoff.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { distinct } from '../chart-parts.js';
import { settingName } from '../comparison/setting-names.js';
import { modelsSubject, withoutFolders } from '../exhibits.js';
import { formatBudget } from '../format.js';

export function settingOf(run: VariedRun): Varied {
  const { simulator, modelOptions, memoryOptions, budget } = run.settings;
  return {
    model: withoutFolders(simulator.model),
    modelOptions,
    memory: withoutFolders(memoryOf(run)),
    memoryOptions,
    budget,
    varied: run.varied,
  };
}

const hasMemory = (run: VariedRun): boolean => memoryOf(run) === run.settings.memory;

/** Each run's model, and whatever tells it from the others, such as `openai:gpt-4o (rag, 64k)`. */
export function labelsOf(runs: readonly VariedRun[], aspects: readonly ('memory' | 'budget')[] = ['memory', 'budget']) {
  const settings = runs.map(settingOf);
  const bounded = runs.filter(hasMemory).map(settingOf);
  const hasOneProtocol = distinct(runs.map((run) => run.settings.protocol)).length === 1;
  const parts = runs.map((run, place) => {
    const own = at(settings, place);
    const kin = settings.filter(({ model }) => model === own.model);
    return [
      settingName(own, kin, ['model']) || own.model,
      ...(hasMemory(run) ? aspects.map((aspect) => settingName(own, bounded, [aspect])) : []),
      settingName(own, kin, ['varied']),
      hasOneProtocol ? '' : run.settings.protocol,
      run.complete ? '' : 'unfinished',
    ].filter(Boolean);
  });
  return parts.map((own, place) => {
    const hasTwin = parts.some((other) => other !== own && other.join() === own.join());
    const [model = '', ...rest] = hasTwin ? [...own, at(runs, place).name] : own;
    return rest.length > 0 ? `${model} (${rest.join(', ')})` : model;
  });
}

export const subjectOf = (runs: readonly VariedRun[]): string =>
  modelsSubject(runs.map(({ settings }) => settings.simulator.model));

/** Such as `200 users, 6,000 targets, official protocol`. */
export function targetsOf({ cases, settings }: VariedRun): string {
  const users = new Set(cases.map(({ user }) => user)).size;
  return `${counted(users, 'user')}, ${counted(cases.length, 'target')}, ${settings.protocol} protocol`;
}

/** What the labels leave out, since every run with a memory has it. It ends in a space. */
export function sharedSetting(runs: readonly VariedRun[]): string {
  const shared = (read: (run: VariedRun) => string): string[] => {
    const values = distinct(runs.filter(hasMemory).map(read));
    return values.length === 1 ? values : [];
  };
  const parts = [
    ...shared(({ settings }) => `${withoutFolders(settings.memory)} memory`),
    ...shared(({ settings }) => `a budget of ${formatBudget(settings.budget)} tokens`),
  ];
  return parts.length > 0 ? `Our runs have ${parts.join(' and ')}. ` : '';
}

const HEADS: Readonly<Record<string, string>> = { live_binary: 'Live', ads_binary: 'Ads', shop_binary: 'Shop' };

/** A key as a heading: the paper's own where it has one. */
export function headOf(key: string): string {
  return Object.hasOwn(HEADS, key)
    ? String(HEADS[key])
    : key.replaceAll('_', ' ').replace(/^./, (c) => c.toUpperCase());
}
