import { groupBy } from '../../src/base/collections.js';
import { shorten } from '../../src/base/strings.js';
import type { Dataset } from '../../src/store/types.js';
import { contentOf } from '../../src/trace/content.js';
import { scenarioOf } from '../../src/trace/taxonomy.js';
import { type About, aboutOf, rendererOf } from './about.js';
import { type Compared, compareChains } from './chain-figures.js';
import type { LinkSettings } from './links.js';
import type { MemoryRecall } from './recall.js';
import type { Chain, Role } from './roles.js';
import type { Cohort } from './scan.js';

export interface Step {
  days: number;
  time: string;
  scenario: string;
  role: Role | 'conversion';
  text: string;
  did: string;
}

export interface ChainsStudy extends Compared {
  study: 'chains';
  data: About;
  settings: LinkSettings & { model?: string };
  /** Those with a conversion. */
  users: number;
  /** Events left out because the model gave no readable reply. */
  unanswered: number;
  examples: { user: string; steps: Step[] }[];
  memories: MemoryRecall[];
}

const EXAMPLES = 4;

/** Chains that can be read at a glance and cross the most scenarios, each of another user where there are enough. */
function showcase(conversions: readonly Chain[]): Chain[] {
  const merit = ({ links, scenarios }: Chain): number =>
    (links.length > 8 ? 0 : scenarios) - Math.abs(links.length - 5) / 100;
  const ranked = conversions.filter(({ links }) => links.length > 0).sort((a, b) => merit(b) - merit(a));
  const leaders = Array.from(groupBy(ranked, ({ user }) => user).values(), (own) => own.slice(0, 1)).flat();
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
      did: renderer.deeds(event),
    };
  });
}

export async function chainsStudy(
  cohort: Cohort,
  found: Pick<ChainsStudy, 'settings' | 'unanswered' | 'memories'> & { chains: readonly Chain[] },
): Promise<ChainsStudy> {
  const { settings, chains, unanswered, memories } = found;
  const conversions = chains.filter(({ converted }) => converted);
  const examples = showcase(conversions).map(async (chain) => ({
    user: chain.user,
    steps: await stepsOf(cohort.dataset, chain),
  }));
  return {
    study: 'chains',
    data: aboutOf(cohort),
    settings,
    users: new Set(conversions.map(({ user }) => user)).size,
    ...compareChains(chains),
    unanswered,
    examples: await Promise.all(examples),
    memories,
  };
}
