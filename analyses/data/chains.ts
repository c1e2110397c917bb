import { median } from 'simple-statistics';
import { groupBy } from '../../src/base/collections.js';
import { shorten } from '../../src/base/strings.js';
import type { Difference, Estimate } from '../../src/scoring/inference.js';
import { contrast, type Measure, meanOf, withInterval } from '../../src/scoring/measure.js';
import type { Dataset } from '../../src/store/types.js';
import { contentOf } from '../../src/trace/content.js';
import { scenarioOf } from '../../src/trace/taxonomy.js';
import { type About, aboutOf, rendererOf } from './about.js';
import type { LinkSettings } from './links.js';
import type { MemoryRecall } from './recall.js';
import { type Chain, ROLES, type Role } from './roles.js';

/** Shares are percentages. Those from `overThreeDays` on are of the events that have a chain. */
export interface ChainFigures {
  events: number;
  withChain: Estimate;
  /** With a link that is an intent, such as a search or a cart. */
  withIntent: Estimate;
  links: Estimate;
  overThreeDays: Estimate;
  /** For 1, 2, 3, and 4 or more scenarios. */
  scenarios: Estimate[];
  medianSpanDays: number | null;
  /** The chains whose span is under 1 day, under 2, and so on. */
  spans: number[];
  /** Links by scenario and role. */
  roles: Record<string, Record<Role, number>>;
}

export interface Step {
  days: number;
  time: string;
  scenario: string;
  role: Role | 'conversion';
  text: string;
  did: string;
}

export interface ChainsStudy {
  study: 'chains';
  data: About;
  settings: LinkSettings & { model?: string };
  /** Those with a conversion. */
  users: number;
  conversions: ChainFigures;
  /** Random events of the same users and scenarios that were not conversions. */
  controls: ChainFigures;
  /** Conversions less controls, paired by user. */
  difference: Record<'withChain' | 'withIntent' | 'links' | 'overThreeDays', Difference>;
  /** Events left out because the model's reply could not be read. */
  unreadable: number;
  examples: { user: string; steps: Step[] }[];
  memories: MemoryRecall[];
}

const EXAMPLES = 4;
const cluster = ({ user }: Chain): string => user;

function shareOf(chains: readonly Chain[], holds: (chain: Chain) => boolean): Measure | null {
  return meanOf(chains, { cluster, value: (chain) => 100 * Number(holds(chain)), max: 100 });
}

const linkedOf = (chains: readonly Chain[]): Chain[] => chains.filter(({ links }) => links.length > 0);

const MEASURES = {
  withChain: (chains) => shareOf(chains, ({ links }) => links.length > 0),
  withIntent: (chains) => shareOf(chains, ({ links }) => links.some(({ intent }) => intent)),
  links: (chains) => meanOf(chains, { cluster, value: ({ links }) => links.length }),
  overThreeDays: (chains) => shareOf(linkedOf(chains), ({ spanDays }) => (spanDays ?? 0) > 3),
} satisfies Record<string, (chains: readonly Chain[]) => Measure | null>;

function eachMeasure<T>(
  read: (measure: (chains: readonly Chain[]) => Measure | null) => T,
): Record<keyof typeof MEASURES, T> {
  const entries = Object.entries(MEASURES).map(([name, measure]) => [name, read(measure)]);
  return Object.fromEntries(entries);
}

function figuresOf(chains: readonly Chain[]): ChainFigures {
  const linked = linkedOf(chains);
  const spans = linked.map(({ spanDays }) => spanDays ?? 0);
  const byDay = groupBy(spans, Math.floor);
  const roles = Array.from(
    groupBy(
      linked.flatMap(({ links }) => links),
      ({ scenario }) => scenario,
    ),
    ([scenario, links]) => [
      scenario,
      Object.fromEntries(ROLES.map((role) => [role, links.filter((link) => link.role === role).length])),
    ],
  );
  return {
    events: chains.length,
    ...eachMeasure((measure) => withInterval(measure(chains))),
    scenarios: [1, 2, 3, 4].map((count) =>
      withInterval(shareOf(linked, ({ scenarios }) => Math.min(scenarios, 4) === count)),
    ),
    medianSpanDays: spans.length > 0 ? median(spans) : null,
    spans: Array.from({ length: Math.max(-1, ...byDay.keys()) + 1 }, (_, day) => byDay.get(day)?.length ?? 0),
    roles: Object.fromEntries(roles),
  };
}

/** Chains that can be read at a glance and cross the most scenarios, each of another user where there are enough. */
function showcase(conversions: readonly Chain[]): Chain[] {
  const merit = ({ links, scenarios }: Chain): number =>
    (links.length > 8 ? 0 : scenarios) - Math.abs(links.length - 5) / 100;
  const ranked = linkedOf(conversions).sort((a, b) => merit(b) - merit(a));
  const leaders = Array.from(groupBy(ranked, cluster).values(), (own) => own.slice(0, 1)).flat();
  return [...new Set([...leaders.slice(0, EXAMPLES), ...ranked.slice(0, 2 * EXAMPLES)])].slice(0, EXAMPLES);
}

async function stepsOf(dataset: Dataset, { user, index, links }: Chain): Promise<Step[]> {
  const { taxonomy } = dataset.manifest;
  const renderer = rendererOf(dataset, 'en');
  const events = await dataset.timeline(user, [...links.map((link) => link.index), index]);
  return events.map((event) => {
    const scenario = scenarioOf(taxonomy, event.scenario);
    const link = links.find((each) => each.index === event.index);
    const text =
      contentOf(event, scenario, ['title']).trim() || contentOf(event, scenario).trim() || (event.item ?? '');
    return {
      days: link?.days ?? 0,
      time: event.timeText,
      scenario: event.scenario,
      role: link?.role ?? 'conversion',
      text: shorten(text.replace(/\s*\n\s*/g, ' · '), 120),
      did: renderer.deeds(event).join('; '),
    };
  });
}

export async function chainsStudy(
  dataset: Dataset,
  found: Pick<ChainsStudy, 'settings' | 'unreadable' | 'memories'> & { chains: readonly Chain[] },
): Promise<ChainsStudy> {
  const { settings, chains, unreadable, memories } = found;
  const conversions = chains.filter(({ converted }) => converted);
  const controls = chains.filter(({ converted }) => !converted);
  const examples = showcase(conversions).map(async (chain) => ({
    user: chain.user,
    steps: await stepsOf(dataset, chain),
  }));
  return {
    study: 'chains',
    data: aboutOf(dataset),
    settings,
    users: new Set(conversions.map(cluster)).size,
    conversions: figuresOf(conversions),
    controls: figuresOf(controls),
    difference: eachMeasure((measure) => contrast(measure(conversions), measure(controls))),
    unreadable,
    examples: await Promise.all(examples),
    memories,
  };
}
