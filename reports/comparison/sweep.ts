import type { Race } from '../../analyses/race.js';
import type { Sweep } from '../../analyses/sweep.js';
import { at } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import type { RoleEstimate } from '../../src/models/types.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { intervalChart } from '../charts.js';
import { dryRunReport, totalOf } from '../dry-run.js';
import { formatNumber } from '../format.js';
import type { Cell, Report } from '../report.js';
import { warningsNotice } from '../run/settings.js';
import { comparedSubject, comparisonReport } from './compare.js';
import { raceVerdict, roundsSection } from './race.js';
import { closingSections } from './runs.js';
import { cheapestVerdict, flatnessNotices, inGridOrder, tradeoffSection, useTable } from './tradeoff.js';

function paidSentence({ paid: { requests, cached, cost } }: Sweep): string[] {
  if (requests + cached === 0) return [];
  const price = cost === null ? 'an unknown cost' : formatNumber(cost, { style: 'dollars' });
  return [
    `The sweep paid for ${counted(requests, 'request')} (${price}), and reused ${counted(cached, 'reply', 'replies')}.`,
  ];
}

function raceOpening(sweep: Sweep, race: Race): Report {
  const { comparison } = sweep;
  const { notices, sections } = comparisonReport(comparison);
  return {
    title: `A race of ${counted(at(race.rounds, 0).standings.length, 'setting')}`,
    subject: comparedSubject(comparison),
    subtitle: comparison.subject,
    verdict: [raceVerdict(race, comparison), ...paidSentence(sweep)],
    notices,
    sections: [
      ...sections.map((section) => ({ ...section, title: `Held-out users. ${section.title}` })),
      roundsSection(race),
    ],
  };
}

function opening(sweep: Sweep): Report {
  const { comparison, settings, unfinished } = sweep;
  const { verdict, notices, sections } = comparisonReport(comparison);
  const cheapest = settings.length > 1 ? [cheapestVerdict(sweep, comparison)] : [];
  const left = `Unfinished, and left out: ${unfinished.join('; ')}. Run the same omni sweep command to go on.`;
  return {
    title: `A sweep of ${counted(new Set(settings.map(({ folder }) => folder)).size, 'setting')}`,
    subject: comparedSubject(comparison),
    subtitle: `${comparison.subject}, ${counted(comparison.clusters, 'user')}`,
    verdict: [verdict.join(' '), [...cheapest, ...paidSentence(sweep)].join(' ')].filter(Boolean),
    notices: [...notices, ...(unfinished.length > 0 ? [left] : []), ...flatnessNotices(sweep)],
    sections,
  };
}

/** For a terminal: it ends with a chart. */
export function sweepSummary(sweep: Sweep): Report {
  if (sweep.race) return raceOpening(sweep, sweep.race);
  const { metric, digits, floor } = sweep.comparison;
  const points = inGridOrder(sweep.settings).map(({ name, score, interval }) => ({
    label: name,
    value: score,
    interval,
    strong: name === sweep.best,
  }));
  const chart = intervalChart({
    id: 'settings',
    title: `Each setting's ${metric} score, with its 95% interval`,
    caption: '',
    axis: { title: metric },
    points: [...points, ...(floor ? [{ ...floor, label: 'floor' }] : [])].map((point) => ({ ...point, digits })),
    terminal: true,
  });
  const report = opening(sweep);
  return { ...report, sections: [...report.sections, { title: 'Budget and cost', blocks: [useTable(sweep), chart] }] };
}

/** For a file. It shows the biases of the best setting and of the cheapest. */
export function sweepReport(sweep: Sweep, runs: readonly EvalRun[], command: string): Report {
  const report = sweep.race ? raceOpening(sweep, sweep.race) : opening(sweep);
  const chosen = sweep.settings.filter(({ name }) => name === sweep.best || name === sweep.cheapest);
  const studied = runs.filter((run) => chosen.some(({ folder }) => folder === run.folder));
  return {
    ...report,
    notices: [...report.notices, ...warningsNotice(runs)],
    sections: [
      ...(sweep.race ? [] : [tradeoffSection(sweep, sweep.comparison)]),
      ...report.sections,
      ...closingSections(runs, studied, [command]),
    ],
  };
}

type Roles = Readonly<Record<string, RoleEstimate>>;

export function sweepDryRunReport(
  roles: Roles,
  settings: readonly { name: string; roles: Roles }[],
  raceShare?: number,
): Report {
  const report = dryRunReport(roles);
  const rows = settings.map(({ name, roles: own }): Cell[] => {
    const { requests, cached, inputTokens, cost } = totalOf(own);
    return [name, requests, cached, inputTokens, { value: cost, style: 'dollars' }];
  });
  const columns = ['Setting', 'To send', 'Cached or shared', 'Input tokens', 'Cost at most'];
  const note = 'A prompt that several settings share counts once, for the first of them.';
  return {
    ...report,
    verdict: [
      ...report.verdict,
      ...(raceShare
        ? [
            `That is the whole grid. The race asks at most ${Math.ceil(100 * raceShare)}% of it, and its cost depends on which settings stay in.`,
          ]
        : []),
    ],
    sections: [{ title: 'Settings', blocks: [{ kind: 'table', columns, rows, note }] }, ...report.sections],
  };
}
