import type { ChainFigures } from '../../analyses/data/chain-figures.js';
import type { ChainsStudy } from '../../analyses/data/chains.js';
import { MOST_LINKS } from '../../analyses/data/links.js';
import type { MemoryRecall, Recalled } from '../../analyses/data/recall.js';
import { ROLES } from '../../analyses/data/roles.js';
import { counted } from '../../src/base/strings.js';
import { PAPER } from '../../src/scoring/paper.js';
import { distributionChart, intervalChart } from '../charts.js';
import { formatBudget, formatFigure, formatNumber, listed, PERCENT } from '../format.js';
import type { Block, Cell, Report, Section } from '../report.js';
import { exampleBlocks, ROLE_NAMES } from './chain-examples.js';
import { noticesOf, percent, sideOf, signed, subtitleOf } from './common.js';

const SCENARIO_COUNTS = ['1 scenario', '2 scenarios', '3 scenarios', '4 or more scenarios'];
const plain = ({ value }: { value: number | null }): string => formatNumber(value, PERCENT);

function sidesOf({ conversions, controls }: ChainsStudy): (ChainFigures & { series: string })[] {
  return [
    { ...conversions, series: 'Conversions' },
    { ...controls, series: 'Controls' },
  ];
}

function verdictOf({ conversions, controls, difference, memories, settings }: ChainsStudy): string[] {
  if (conversions.events === 0)
    return [`There is no conversion to study: no event says yes to ${listed(settings.conversions)}.`];
  const reading = {
    above: 'so chains are commoner before a conversion',
    below: 'so chains are rarer before a conversion',
    tie: 'which cannot be told from that',
    untested: 'with too few users to test the difference',
  }[sideOf(difference.withChain)];
  return [
    `Of ${counted(conversions.events, 'conversion')}, ${formatFigure(percent(conversions.withChain))} follow a chain of related events.`,
    controls.events > 0
      ? `Random non-conversions give ${plain(controls.withChain)}, ${reading}.`
      : 'There is no non-conversion to compare them with.',
    ...(conversions.overThreeDays.value === null
      ? []
      : [
          `${plain(conversions.overThreeDays)} of the chains span more than 3 days, and ${plain({ value: 100 - (conversions.scenarios[0]?.value ?? 0) })} cross scenarios.`,
        ]),
    ...(memories[0]
      ? [
          `Of their events, at a budget of ${formatBudget(memories[0].budget)}, ${listed(memories.map(({ memory, recalled }) => `${memory} recalls ${plain(recalled)}`))}.`,
        ]
      : []),
  ];
}

function figureSection(study: ChainsStudy): Section {
  const { difference, settings } = study;
  const sides = sidesOf(study);
  const { overThreeDaysAbove, scenarios: published, conversions: studied } = PAPER.causalChains;
  const row = (name: string, read: (side: ChainFigures) => Cell, gap: Cell = '', paper = ''): Cell[] => [
    name,
    ...sides.map(read),
    gap,
    paper,
  ];
  const days = Math.max(...sides.map(({ spans }) => spans.length));
  const charts = [
    distributionChart({
      id: 'chain-spans',
      title: 'How far back chains reach',
      caption: `From a chain's first event to its end. None can pass the window of ${counted(settings.window, 'day')}.`,
      axis: { title: 'Days', domain: [0, days] },
      groups: sides.map(({ spans, series }) => ({ series, values: spans.map((_, day) => day + 0.5), weights: spans })),
      bins: Math.min(days, 60),
      of: 'chains',
    }),
    intervalChart({
      id: 'chain-scenarios',
      title: 'How many scenarios a chain passes through',
      caption: 'The scenario of the conversion counts too. Lines are 95% intervals over users.',
      axis: { title: 'Share of chains (%)' },
      points: sides.flatMap(({ scenarios, series }) =>
        scenarios.map((share, place) => ({ ...percent(share), series, label: SCENARIO_COUNTS[place] ?? '' })),
      ),
      bars: true,
    }),
  ];
  return {
    title: 'Conversions against random non-conversions',
    blocks: [
      {
        kind: 'table',
        id: 'chains',
        published: 'partly',
        columns: ['', 'Conversions', 'Controls', 'Difference', 'Published'],
        rows: [
          row('Events', ({ events }) => events, '', String(studied)),
          row('With a chain', ({ withChain }) => percent(withChain), signed(difference.withChain, 1)),
          row('With an intent in it', ({ withIntent }) => percent(withIntent), signed(difference.withIntent, 1)),
          row('Links for each', ({ links }) => ({ ...links, digits: 1 }), signed(difference.links, 1)),
          row('Median span in days', ({ medianSpanDays }) => ({ value: medianSpanDays, digits: 1 })),
          row(
            'Over 3 days',
            ({ overThreeDays }) => percent(overThreeDays),
            signed(difference.overThreeDays, 1),
            `over ${overThreeDaysAbove}%`,
          ),
          ...SCENARIO_COUNTS.map((name, place) =>
            row(name, ({ scenarios }) => percent(scenarios[place] ?? {}), '', `${published[place]}%`),
          ),
        ],
        note: `A conversion is a yes to ${listed(settings.conversions).replace(/ and (?=\S+$)/, ' or ')}. Controls come from the same users and scenarios, weighted to the same mix. A chain holds at most ${MOST_LINKS} events from the ${counted(settings.window, 'day')} before. The published figures are the paper's, on its own data.`,
      },
      ...(days > 0 ? charts : []),
      {
        kind: 'table',
        title: "The roles of conversions' links",
        detail: true,
        columns: ['Scenario', ...ROLES.map((role) => ROLE_NAMES[role])],
        rows: Object.entries(study.conversions.roles).map(([scenario, counts]) => [
          scenario,
          ...ROLES.map((role) => counts[role]),
        ]),
      },
    ],
  };
}

function memorySection({ memories }: ChainsStudy): Section[] {
  const [first] = memories;
  if (!first) return [];
  const slicing = (name: string, slicesOf: (memory: MemoryRecall) => (Recalled & { label: string })[]): Block[] => [
    {
      kind: 'table',
      columns: [name, 'Links', ...memories.map(({ memory }) => memory)],
      rows: slicesOf(first).map(({ label, links }) => [
        label,
        links,
        ...memories.map((memory) => percent(slicesOf(memory).find((slice) => slice.label === label) ?? {})),
      ]),
    },
    intervalChart({
      id: `recall-by-${name}`,
      title: `Links recalled, by ${name.toLowerCase()}`,
      caption:
        "The share of chains' events that each memory holds just before the conversion. Lines are 95% intervals over users.",
      axis: { title: 'Recalled (%)', domain: [0, 100] },
      points: memories.flatMap((memory) =>
        slicesOf(memory).map((slice) => ({ ...percent(slice), label: slice.label, series: memory.memory })),
      ),
    }),
  ];
  const blocks: Block[] = [
    {
      kind: 'table',
      columns: ['Memory', 'Links recalled', 'Events held'],
      rows: memories.map(({ memory, recalled, events }) => [memory, percent(recalled), Math.round(events)]),
      note: `On ${counted(first.chains, 'chain')} of ${counted(first.recalled.clusters, 'user')}. Only whole events count, so a summary or a figure that covers one does not. Links are found by shared words, which flatters a memory that retrieves by them too.`,
    },
    ...slicing('Age', ({ byAge }) => byAge.map((slice) => ({ ...slice, label: slice.age }))),
    ...slicing('Scenario', ({ byScenario }) => byScenario.map((slice) => ({ ...slice, label: slice.scenario }))),
  ];
  return [{ title: 'What each memory recalls', blocks }];
}

export function chainsReport(study: ChainsStudy): Report {
  const { data, unanswered, conversions, examples } = study;
  const { model } = study.settings;
  const origin = model
    ? `${model} confirmed each link and gave its role`
    : 'Each rests on shared words, and its role on timing. --model has a model confirm them';
  return {
    title: 'Chains behind conversions',
    subtitle: subtitleOf(data),
    subject: data.name,
    verdict: verdictOf(study),
    notices: [
      ...noticesOf(data, study.users),
      `Links are evidence, not proof of cause. ${origin}.`,
      ...(unanswered > 0
        ? [`Left out: ${counted(unanswered, 'event')} for which the model gave no readable reply.`]
        : []),
    ],
    sections: [
      ...(conversions.events > 0 ? [figureSection(study)] : []),
      ...memorySection(study),
      ...(examples.length > 0 ? [{ title: 'Examples', blocks: exampleBlocks(study) }] : []),
    ],
  };
}
