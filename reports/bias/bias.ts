import { isWordCount, type RunBias } from '../../analyses/bias/study.js';
import { counted } from '../../src/base/strings.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { intervalChart } from '../charts.js';
import { modelsSubject } from '../exhibits.js';
import { listed, percentOf } from '../format.js';
import type { CardLine, Cell, Report, Section } from '../report.js';
import { activitySection, homogenizationSection, viewsOf } from './actions.js';
import { toneSection } from './tone.js';
import { biasVerdict, markedVerdict, NO_FINDING } from './verdict.js';

export function biasSections(bias: RunBias): Section[] {
  return [activitySection(bias), toneSection(bias), homogenizationSection(bias)].filter(
    ({ blocks }) => blocks.length > 0,
  );
}

const subjectOf = ({ model, run }: RunBias): string => (run.includes(model) ? run : `${model} (${run})`);

/** A bias study of one run, or of several side by side. */
export function biasReport(runs: readonly RunBias[]): Report {
  const unfinished = runs.filter(({ complete }) => !complete).map(({ run }) => run);
  const notices = [
    ...new Set(runs.flatMap((run) => run.notices ?? [])),
    ...(runs.some(({ synthetic }) => synthetic) ? [SYNTHETIC_NOTICE] : []),
    ...(unfinished.length > 0 ? [`Unfinished, so measured on the answers so far: ${listed(unfinished)}.`] : []),
  ];
  const [first] = runs;
  if (first && runs.length === 1) {
    return {
      title: `Biases of ${first.model}`,
      subject: subjectOf(first),
      subtitle: first.run,
      verdict: biasVerdict(first),
      tally: first.pickedByOutcome
        ? undefined
        : { headline: findingsOf(first, 'this simulator').text, marks: markedVerdict(first).map(({ mark }) => mark) },
      notices,
      sections: biasSections(first),
    };
  }
  if (new Set(runs.flatMap((run) => (isWordCount(run) ? [] : (run.judge?.model ?? [])))).size > 1) {
    notices.push(
      "Different judges marked these runs' messages, so their sentiments do not compare. Name one with --judge.",
    );
  }
  const findings = runs.map((run) => findingsOf(run));
  const marks = findings.map(({ mark }) => mark);
  const biased = marks.filter((mark) => mark === 'bad').length;
  return {
    title: `Biases of ${counted(runs.length, 'run')}`,
    subject: modelsSubject(runs.map(({ model }) => model)),
    verdict: findings.map(({ text }) => text),
    tally: { headline: `A bias is shown in ${biased || 'none'} of ${counted(runs.length, 'run')}.`, marks },
    notices,
    sections: [
      sideBySide(runs),
      ...runs.map((bias) => ({
        title: bias.run,
        subject: subjectOf(bias),
        blocks: [
          { kind: 'text', text: biasVerdict(bias).join(' ') } as const,
          ...biasSections(bias).map(({ title, blocks }) => ({ kind: 'folded', summary: title, blocks }) as const),
        ],
      })),
    ],
  };
}

function findingsOf(bias: RunBias, run = bias.run): { text: string; mark: CardLine['mark'] } {
  const { pickedByOutcome, overall, sentiment, homogenization } = bias;
  if (pickedByOutcome) return { text: `${run}: ${NO_FINDING}`, mark: 'open' };
  const found = [
    overall.positive?.finding === 'higher' && 'hyperactivity',
    overall.positive?.finding === 'lower' && 'too few positive actions',
    overall.negative?.finding === 'lower' && 'too few negative actions',
    overall.negative?.finding === 'higher' && 'too many negative actions',
    sentiment.real !== null && sentiment.finding === 'higher' && 'utopian bias',
    sentiment.real !== null && sentiment.finding === 'lower' && 'harsher messages than people write',
    homogenization.finding === 'lower' && 'homogenization',
    homogenization.finding === 'higher' && 'users who differ more than people do',
  ].filter((name) => name !== false);
  const isOpen = (finding = 'untested'): boolean => finding === 'untested' || finding === 'unclear';
  const untested = [
    isOpen(overall.positive?.finding) && 'hyperactivity',
    (sentiment.real === null || isOpen(sentiment.finding)) && 'utopian bias',
    isOpen(homogenization.finding) && 'homogenization',
  ].filter((name) => name !== false);
  if (found.length === 0 && untested.length > 0)
    return { text: `For ${run}, no bias is shown, but these are not settled: ${listed(untested)}.`, mark: 'open' };
  if (found.length === 0) return { text: `No bias was found in ${run}.`, mark: 'good' };
  const shown = `${run === bias.run ? run : 'This simulator'} shows ${listed(found)}.`;
  return { text: untested.length > 0 ? `${shown} Not settled: ${listed(untested)}.` : shown, mark: 'bad' };
}

function sideBySide(runs: readonly RunBias[]): Section {
  const rows = runs.flatMap((bias) =>
    viewsOf(bias).map(({ name, view }) => ({
      bias,
      view,
      label: view === bias ? bias.run : `${bias.run} (${name.toLowerCase()})`,
    })),
  );
  const scenarios = rows.flatMap(({ label, view }) =>
    Object.entries(view.hyperactivity).map(([panel, { ratio, interval }]) => ({
      label,
      panel,
      value: ratio,
      interval,
    })),
  );
  const spread = intervalChart({
    id: 'spread-kept',
    title: 'Spread kept between users',
    caption: 'The share of the real variance between users that each simulator keeps. The dashed line is all of it.',
    axis: { title: 'Spread kept', format: '.0%' },
    reference: 1,
    points: rows.map(({ label, view }) => ({
      label,
      value: view.homogenization.spreadKept,
      interval: view.homogenization.spreadKeptInterval,
    })),
  });
  return {
    title: 'Side by side',
    blocks: [
      {
        kind: 'table',
        columns: ['Run', 'Positive ratio', 'Negative ratio', 'Sentiment gap', 'Spread kept'],
        rows: rows.map(({ bias, view, label }): Cell[] => [
          label,
          ...[view.overall.positive, view.overall.negative].map((rates) => ({
            value: rates?.ratio ?? null,
            interval: rates?.interval,
          })),
          view === bias && bias.sentiment.real !== null && !isWordCount(bias)
            ? { value: bias.sentiment.difference, interval: bias.sentiment.differenceInterval, style: 'signed' }
            : null,
          percentOf(view.homogenization.spreadKept, 0, view.homogenization.spreadKeptInterval),
        ]),
        note: 'A simulator with no bias has ratios of 1 and a gap of 0, and keeps 100%. Each run is measured on its own targets.',
      },
      intervalChart({
        id: 'hyperactivity',
        title: 'Hyperactivity, by scenario',
        caption: "The simulated rate of positive actions over people's. The dashed line is no bias.",
        axis: { title: 'Simulated over real' },
        reference: 1,
        points: scenarios,
      }),
      ...(rows.some(({ view }) => view.homogenization.spreadKept !== null) ? [spread] : []),
    ],
  };
}
