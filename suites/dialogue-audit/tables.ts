// The tables and charts of a dialogue audit.
import { distributionChart, intervalChart } from '../../reports/charts.js';
import { formatNumber, listed, percentOf } from '../../reports/format.js';
import type { Block, Cell, Statistic, Table } from '../../reports/report.js';
import { turnsByLength } from '../../src/dialogue/examples.js';
import {
  type Family,
  FEATURE_NAMES,
  type FeatureName,
  featureOf,
  STYLE_FAMILIES,
} from '../../src/dialogue/features.js';
import type { Row } from '../../src/dialogue/sides.js';
import type { Finding } from '../../src/scoring/verdict/findings.js';
import type { Compared, SimulatorScores } from './scores.js';
import type { Side } from './types.js';

export type Named = readonly (readonly [name: string, scores: SimulatorScores])[];

const FINDINGS: Readonly<Record<Finding, string>> = {
  fault: 'fault',
  close: 'close',
  unclear: 'unclear',
  untested: '',
};
const FAMILIES: Readonly<Record<Family, string>> = {
  ...{
    length: 'Length and ending',
    style: 'Style',
    information: 'Information',
    asking: 'Asking',
    reaction: 'Reaction',
  },
  ...{ diversity: 'Lexical diversity', sentiment: 'Sentiment', lapses: 'Lapses' },
};
export const SIDES = [
  ['real', 'People'],
  ['simulated', 'Simulated'],
] as const;
const SHARES = 'Shares are of turns, but for endings and lapses, which are of dialogues.';

function cellOf(compared: Compared | undefined, side: Side, isShare: boolean, hasInterval = true): Statistic {
  const value = compared?.[side] ?? null;
  const interval = hasInterval ? compared?.intervals[side] : null;
  const strong = side === 'simulated' && compared?.finding === 'fault';
  return {
    ...(isShare ? percentOf(value, 1, interval) : { value, interval, digits: (value ?? 0) < 1 ? 2 : 1 }),
    strong,
  };
}

const findingOf = ({ finding }: Compared): string => (finding ? FINDINGS[finding] : '');

function shownIn({ features }: SimulatorScores): FeatureName[] {
  return FEATURE_NAMES.filter((name) => features[name]);
}

/** `some` is for a terminal, which has no room for intervals. */
export function featureTable(scores: SimulatorScores, some?: (name: FeatureName) => boolean): Table {
  const hasReal = scores.dialogues.real > 0;
  const names = shownIn(scores).filter((name) => some?.(name) ?? true);
  const rows = names.map((name, place): Cell[] => {
    const { family, label, isShare } = featureOf(name);
    const own = scores.features[name];
    const isFirst = place === 0 || featureOf(names[place - 1] ?? name).family !== family;
    const cell = (side: Side): Cell => cellOf(own, side, isShare, !some || !hasReal);
    const alike = [own?.likeness, own?.peopleLikeness].map(
      (value = null): Cell => (family === 'lapses' ? '' : { value, digits: 0 }),
    );
    return [
      ...(some ? [] : [isFirst ? FAMILIES[family] : '']),
      label,
      ...(hasReal ? [cell('real'), cell('simulated'), ...alike] : [cell('simulated')]),
      own ? findingOf(own) : '',
    ];
  });
  return {
    kind: 'table',
    columns: [
      ...(some ? [] : ['Family']),
      'Feature',
      ...(hasReal ? ['People', 'Simulated', 'Likeness', 'People’s own'] : ['Simulated']),
      'Finding',
    ],
    rows,
    note: `${SHARES}${hasReal ? ' Likeness runs from 0 to 100, and people’s own is that of two random halves of them.' : ''}`,
  };
}

/** One column for each simulator. */
export function sideBySide(whole: SimulatorScores, simulators: Named): Table {
  const hasReal = whole.dialogues.real > 0;
  const row = (label: string, people: Cell, of: (scores: SimulatorScores) => Cell): Cell[] => [
    label,
    ...(hasReal ? [people] : []),
    ...simulators.map(([, own]) => of(own)),
  ];
  const features = shownIn(whole).map((name) => {
    const { label, isShare } = featureOf(name);
    return row(label, cellOf(whole.features[name], 'real', isShare, false), ({ features }) =>
      cellOf(features[name], 'simulated', isShare, false),
    );
  });
  const success = whole.outcomes
    ? [
        row('The agent’s success', cellOf(whole.outcomes.success, 'real', true, false), ({ outcomes }) =>
          cellOf(outcomes?.success, 'simulated', true, false),
        ),
      ]
    : [];
  const totals = [
    row('Likeness', { value: whole.likeness.people, digits: 1 }, ({ likeness }) => ({
      value: likeness.value,
      digits: 1,
    })),
    row('Discriminator’s AUC', { value: whole.discriminator.people }, ({ discriminator }) => ({
      value: discriminator.auc,
    })),
  ];
  const differ = simulators.some(([, own]) => own.features.wordsPerTurn?.real !== whole.features.wordsPerTurn?.real);
  return {
    kind: 'table',
    columns: ['Feature', ...(hasReal ? ['People'] : []), ...simulators.map(([name]) => name)],
    rows: [
      row('Dialogues', whole.dialogues.real, ({ dialogues }) => dialogues.simulated),
      ...(hasReal ? totals : []),
      ...success,
      ...features,
    ],
    note: [
      `${SHARES} Faults are in bold.`,
      hasReal && 'People’s likeness and AUC are those of two random halves of them.',
      differ &&
        'The simulators differ in their systems or caps, so each is judged against its own part of these people.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

export function likenessChart(whole: SimulatorScores, simulators: Named): Block[] {
  if (whole.likeness.value === null) return [];
  const points = STYLE_FAMILIES.flatMap((family) => [
    {
      label: FAMILIES[family],
      series: 'People against people',
      value: whole.likeness.families[family]?.people ?? null,
    },
    ...simulators.map(([series, { likeness }]) => ({
      label: FAMILIES[family],
      series,
      value: likeness.families[family]?.value ?? null,
      interval: likeness.families[family]?.interval,
    })),
  ]);
  const caption =
    'The mean likeness to people of each family’s features. Two random halves of the people show how high it can go.';
  return [
    intervalChart({
      id: 'likeness',
      title: 'Likeness to people',
      caption,
      axis: { title: 'Likeness', domain: [0, 100] },
      points,
    }),
  ];
}

export function lengthChart(sides: readonly (readonly [series: string, rows: readonly Row[]])[]): Block[] {
  const groups = sides
    .map(([series, rows]) => ({ series, values: turnsByLength(rows).map(({ words }) => words) }))
    .filter(({ values }) => values.length > 0);
  if (groups.length === 0) return [];
  const longest = Math.max(...groups.map(({ values }) => values[Math.floor(0.98 * values.length)] ?? 0));
  // Bins of whole words, so that none holds more lengths than the next.
  const bins = 20;
  const axis = { title: 'Words in a turn', domain: [0, bins * Math.ceil((longest + 1) / bins)] } as const;
  const caption = 'From up to 500 dialogues of each. The last bin holds all longer turns.';
  return [
    distributionChart({ id: 'words-in-a-turn', title: 'Length of turns', caption, axis, bins, of: 'turns', groups }),
  ];
}

export function cueBlocks({ discriminator: { auc, interval, cues, words } }: SimulatorScores): Block[] {
  // Where the sides cannot be told apart, the best of many cues is noise.
  if (auc === null || (interval?.[0] ?? 0) <= 0.5) return [];
  const rows = cues.map(({ label, auc, higherIn }) => [
    label,
    { value: auc },
    higherIn === 'real' ? 'people' : 'the simulator',
  ]);
  return [
    { kind: 'table', columns: ['Cue', 'Its AUC alone', 'Higher for'], rows },
    {
      ...{ kind: 'table', private: true, columns: ['Toward', 'Common words that weigh most'] },
      rows: SIDES.map(([side, name]) => [name, words[side].join(', ')]),
    },
  ];
}

export function outcomeBlocks({ outcomes, passK, dialogues }: SimulatorScores): Block[] {
  const passes: Table = {
    ...{ kind: 'table', columns: ['k', 'pass^k'], note: 'The chance that k simulated tries of a task all succeed.' },
    rows: passK.map(({ k, value, interval }) => [k, percentOf(value, 1, interval)]),
  };
  if (!outcomes) return passK.length > 0 ? [passes] : [];
  const { success, byDifficulty, bySystem, spearman, peopleSpearman } = outcomes;
  const hasReal = dialogues.real > 0;
  const row = (label: string, own: Compared): Cell[] => [
    label,
    ...(hasReal ? [cellOf(own, 'real', true)] : []),
    cellOf(own, 'simulated', true),
    ...(hasReal ? [findingOf(own)] : []),
  ];
  const systems = Object.entries(bySystem);
  const people = peopleSpearman === null ? '' : `, and ${formatNumber(peopleSpearman)} between halves of the people`;
  const table: Table = {
    kind: 'table',
    columns: ['Success', ...(hasReal ? ['With people', 'With the simulator', 'Finding'] : ['With the simulator'])],
    rows: [
      row('All', success),
      ...Object.entries(byDifficulty).map(([level, own]) => row(`On ${level} tasks`, own)),
      ...(systems.length > 1 ? systems.map(([system, own]) => row(system, own)) : []),
    ],
    note:
      spearman === null
        ? undefined
        : `The rank correlation of the systems is ${formatNumber(spearman)} between the two sides${people}.`,
  };
  return [table, ...(passK.length > 1 ? [passes] : [])];
}

export function turnTable(sides: readonly (readonly [name: string, turns: readonly string[]])[]): Table {
  const rows = sides.flatMap(([name, turns]) => turns.map((turn, place) => [place === 0 ? name : '', turn]));
  return {
    kind: 'table',
    private: true,
    columns: ['Side', 'Turn'],
    rows,
    note: 'Drawn at even steps from short to long.',
  };
}

export function lapseBlocks({ lapseExamples }: SimulatorScores): Block[] {
  const rows = lapseExamples.map(({ kind, dialogue, turn, text }) => [
    featureOf(kind).label,
    dialogue,
    turn,
    text || '(no words)',
  ]);
  return rows.length > 0
    ? [{ kind: 'table', private: true, detail: true, columns: ['Lapse', 'Dialogue', 'Turn', 'The user'], rows }]
    : [];
}

export function endingBlocks({ endings }: SimulatorScores): Block[] {
  const rows = SIDES.flatMap(([side, name]) => {
    const counts = Object.entries(endings[side]).sort(([, a], [, b]) => b - a);
    return counts.some(([why]) => why !== 'unknown')
      ? [[name, listed(counts.map(([why, count]) => `${why} (${formatNumber(count, { digits: 0 })})`))]]
      : [];
  });
  return rows.length > 0 ? [{ kind: 'table', detail: true, columns: ['Side', 'Why its dialogues ended'], rows }] : [];
}
