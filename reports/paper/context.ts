// What a simulator gains from another memory, or from a longer context.

import { type Change, changesOver } from '../../analyses/publication/changes.js';
import { cohortsOf, TRUNCATION } from '../../analyses/publication/grid.js';
import type { VariedRun } from '../../analyses/tradeoff.js';
import { at } from '../../src/base/collections.js';
import { PAPER } from '../../src/scoring/paper.js';
import { distinct } from '../chart-parts.js';
import { intervalChart, lineChart } from '../charts.js';
import { settingName } from '../comparison/setting-names.js';
import { formatBudget, listed } from '../format.js';
import type { Block, Cell, Statistic } from '../report.js';
import { headOf, labelsOf, settingOf, sharedSetting, subjectOf, targetsOf } from './names.js';

type Sets = readonly (readonly VariedRun[])[];

const inPoints = ({ value, interval }: Change): Statistic => ({ value, interval, digits: 1, style: 'signed' });
const plainly = ({ value, interval }: Change): Statistic => ({ value, interval });

/** Runs of one memory that differ in something else of it, such as the embedder, go by their folders' names. */
function memoryNames(set: readonly VariedRun[]): string[] {
  const settings = set.map(settingOf);
  const names = settings.map((own) => {
    const kin = settings.filter(({ memory }) => memory === own.memory);
    const { memory, memoryOptions = {} } = own;
    return Object.keys(memoryOptions).length > 0 ? settingName(own, kin, ['memory']) || memory : memory;
  });
  return set.map(({ name, complete }, place) => {
    const own = at(names, place);
    const remarks = [names.filter((other) => other === own).length > 1 && name, !complete && 'unfinished'];
    return remarks.some(Boolean) ? `${own} (${remarks.filter(Boolean).join(', ')})` : own;
  });
}

function publishedMemories(blanks: readonly Cell[]): Cell[][] {
  const { model, scores } = PAPER.memory;
  return [
    [`Published by OmniBehavior’s authors: ${model}, on real users, over the four yes-or-no components`],
    ...Object.entries(scores).map(([memory, value]): Cell[] => [
      memory,
      ...blanks,
      { value },
      memory === TRUNCATION ? '' : inPoints({ value: 100 * (value / scores.truncate - 1), interval: null }),
    ]),
  ];
}

/** `sets` differ within in their memory alone, and each has truncation first. */
export function memoryBlocks(sets: Sets, published: boolean): Block[] {
  if (sets.length === 0) return [];
  const firsts = sets.map((set) => at(set, 0));
  const labels = labelsOf(firsts);
  const studies = sets.map((set, place) => {
    const names = memoryNames(set);
    const scored = changesOver(set, 'binary').map((each, index) => ({ ...each, memory: at(names, index) }));
    return { label: at(labels, place), first: at(set, 0), scored };
  });
  const keys = distinct(studies.flatMap(({ scored }) => [...at(scored, 0).components.keys()]));
  const subject = subjectOf(sets.flat());
  const title = 'Memory against truncation';
  const rows = studies.flatMap(({ label, first, scored }) => [
    [`Ours: ${label}, ${targetsOf(first)}`],
    ...scored.map(({ memory, components, mean, change }): Cell[] => [
      memory,
      ...keys.map((key) => components.get(key)).map((figure) => (figure ? plainly(figure) : null)),
      plainly(mean),
      change ? inPoints(change) : '',
    ]),
  ]);
  const method =
    'in percent of truncation’s, on the questions that every memory answered. Its 95% interval is paired by user, and is for that comparison alone.';
  return [
    {
      ...{ kind: 'table', id: 'memory', title, subject, published: published && 'partly' },
      columns: ['Memory', ...keys.map(headOf), 'Mean', 'Change (%)'],
      rows: [...rows, ...(published ? publishedMemories(keys.map(() => '')) : [])],
      note: `${sharedSetting(sets.flat())}The change is that of the mean, ${method}`,
    },
    {
      ...intervalChart({
        id: 'memory',
        title,
        caption: `The change in the mean of ${listed(keys.map(headOf))}, ${method}`,
        axis: { title: 'Change from truncation (%)' },
        reference: 0,
        points: studies.flatMap(({ label, scored }) =>
          scored.flatMap(({ memory, change }) => (change ? [{ label, series: memory, ...change }] : [])),
        ),
      }),
      subject,
    },
  ];
}

/** `sets` differ within in their budget alone, the smallest first. Those on other targets are drawn apart. */
export function budgetBlocks(sets: Sets): Block[] {
  const cohorts = cohortsOf(sets.map((set) => at(set, 0)));
  return cohorts.flatMap((firsts): Block[] => {
    const own = sets.filter((set) => firsts.includes(at(set, 0)));
    const labels = labelsOf(firsts, ['memory']);
    const lines = own.map((set, place) => ({
      label: at(labels, place),
      points: changesOver(set, 'behavior').map((each, index) => ({ ...each, budget: at(set, index).settings.budget })),
    }));
    const budgets = distinct(own.flat().map(({ settings }) => settings.budget)).sort((a, b) => a - b);
    const targets = targetsOf(at(firsts, 0));
    const head = { id: cohorts.length > 1 ? `context-length ${targets}` : 'context-length', title: 'Context length' };
    const subject = subjectOf(firsts);
    const method = `The mean of the components that need no judge, with 95% intervals over users (${targets}). Each model is scored on the questions that it answered at every budget.`;
    const chart = lineChart({
      ...head,
      caption: method,
      x: { title: 'Budget in tokens', log: true, ticks: budgets, format: '~s' },
      y: { title: 'Behavior score' },
      points: lines.flatMap(({ label, points }) =>
        points.map(({ budget, mean }) => ({ x: budget, y: mean.value, interval: mean.interval, series: label })),
      ),
    });
    const rows = lines.map(({ label, points }): Cell[] => {
      const means = budgets.map((budget) => points.find((point) => point.budget === budget)?.mean);
      const change = points.at(-1)?.change;
      return [label, ...means.map((mean) => (mean ? plainly(mean) : '')), change ? inPoints(change) : null];
    });
    return [
      { ...chart, subject },
      {
        ...{ kind: 'table', ...head, subject, rows },
        columns: ['Model', ...budgets.map(formatBudget), 'Change (%)'],
        note: `${method} The change is from its smallest budget to its largest, paired by user.`,
      },
    ];
  });
}
