import type { ArmEffect, ExperimentScores, SegmentEffect, Test, Winner } from '../../analyses/experiments/effects.js';
import { counted } from '../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { quoted } from '../../src/scoring/verdict/words.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { intervalChart } from '../charts.js';
import { cutAmong, formatFigure, formatNumber, percentOf } from '../format.js';
import type { Block, Report, Section, Statistic, Table } from '../report.js';
import {
  beyondNotice,
  bounded,
  brief,
  chanceCell,
  digitsFor,
  effectCell,
  OUTCOMES,
  opened,
  recordSentence,
} from './parts.js';

type Scores = Omit<ExperimentScores, 'usage'>;

const MOST_CHARTED = 24;

const stated = (effect: Parameters<typeof effectCell>[0]): string =>
  formatFigure(effectCell(effect)).replace(/^\S+/, isRate(effect) ? '$& points' : '$&');
const standsOut = ({ outcome }: SegmentEffect | ArmEffect): boolean => outcome === 'higher' || outcome === 'lower';

function winnerSentences({ question, arm, clear }: Winner, all: readonly ArmEffect[]): string[] {
  const effects = all.filter((effect) => effect.question === question);
  const merit = ({ effect, lowerIsBetter }: ArmEffect): number => (lowerIsBetter ? -effect : effect);
  const [best] = effects.toSorted((a, b) => merit(b) - merit(a));
  if (!best) return [];
  const outcome = clear
    ? `${arm === best.control ? 'the control ' : ''}${quoted(arm ?? '')} wins`
    : 'no arm is a clear winner';
  const { forecast, kind, lowerIsBetter } = best;
  const real =
    forecast &&
    `The forecast of its real effect is ${stated({ ...forecast, kind })}, and the chance that it truly beats the control is ${formatNumber(chanceCell(forecast.chanceBetter).value, chanceCell(0))}.`;
  return [
    `In the simulation, ${outcome} on ${question}${lowerIsBetter ? ', where lower is better' : ''}. ${quoted(best.arm)} changes it by ${stated(best)} against ${quoted(best.control)}.`,
    ...(real ? [real] : []),
  ];
}

function verdictOf({ winners, effects, tests, record }: Scores): string[] {
  const first = winners.find(({ question }) => record?.questions?.includes(question)) ?? winners[0];
  if (!first) return ['No scene has been answered under two arms yet.'];
  const own = winners.filter(({ question }) => question === first.question);
  const found =
    tests === 1
      ? winnerSentences(first, effects)
      : [
          `In the simulation, ${own.filter(({ clear }) => clear).length} of ${counted(own.length, 'test')} have a clear winner on ${first.question}.`,
        ];
  const trust = record
    ? recordSentence(record)
    : 'These intervals cover the choice of users, and not the simulator’s error, which is usually far larger. To learn that, run omni experiment backtest on past tests, and give its record to --record.';
  return [...found, trust];
}

function meanCell(effect: ArmEffect, side: 'control' | 'arm'): Statistic {
  const { means } = effect;
  return isRate(effect)
    ? percentOf(means[side], Math.max(1, digitsFor([100 * means.control, 100 * means.arm])))
    : { value: means[side], digits: digitsFor([means.control, means.arm]) };
}

interface Labels {
  columns: string[];
  /** Names a row by whatever differs among the rows. */
  of(row: Pick<Winner, 'test' | 'question'>): string[];
  /** For the name of a test, an arm or a segment. */
  cut(name: string): string;
}

function labelsOf({ tests, effects, segments }: Scores): Labels {
  const names = effects.flatMap(({ test, arm, control }) => [test, arm, control]);
  const cut = cutAmong([...names, ...segments.flatMap(({ by, segment }) => [by, segment])], 32);
  return tests > 1
    ? { cut, columns: ['Test', 'Question'], of: ({ test = '', question }) => [cut(test), question] }
    : { cut, columns: ['Question'], of: ({ question }) => [question] };
}

function effectsChart({ effects, tests }: Scores, { cut }: Labels): Block[] {
  const rates = effects.filter(isRate);
  if (rates.length === 0 || rates.length > MOST_CHARTED) return [];
  const hasForecast = rates.some(({ forecast }) => forecast);
  const points = rates.flatMap(({ forecast, ...effect }) => {
    const place = {
      label: `${tests > 1 ? `${cut(effect.test ?? '')}: ` : ''}${cut(effect.arm)}`,
      panel: effect.question,
    };
    return [
      { ...place, ...effectCell(effect), series: hasForecast ? 'Simulated' : undefined },
      ...(forecast ? [{ ...place, ...effectCell({ ...forecast, kind: effect.kind }), series: 'Calibrated' }] : []),
    ];
  });
  const caption = `Each arm less its control, with 95% intervals. The dashed line is no effect.${hasForecast ? ' Calibrated is the forecast, which holds the simulator’s past error.' : ''}`;
  return [
    intervalChart({
      id: 'effects',
      title: 'Effects on rates',
      caption,
      axis: { title: 'Points' },
      points,
      reference: 0,
    }),
  ];
}

function effectsSection(scores: Scores): Section {
  const { effects } = scores;
  const labels = labelsOf(scores);
  const table: Table = {
    kind: 'table',
    columns: [...labels.columns, 'Arm', 'Control', 'With the arm', 'Effect', 'Result'],
    rows: effects.map((effect) => [
      ...[...labels.of(effect), labels.cut(effect.arm), meanCell(effect, 'control'), meanCell(effect, 'arm')],
      ...[{ ...effectCell(effect), strong: standsOut(effect) }, OUTCOMES[effect.outcome]],
    ]),
    note: 'Effects are paired by scene, and those on rates are in points. Intervals are 95%, over users. The results of a test are corrected together (Holm).',
  };
  const forecasts: Table = {
    kind: 'table',
    title: 'Forecasts of the real effects',
    columns: [...labels.columns, 'Arm', 'Simulated', 'Forecast', 'Truly better'],
    rows: effects.flatMap(({ forecast, ...effect }) => {
      if (!forecast) return [];
      const cells = [effectCell({ ...effect, interval: null }), effectCell({ ...forecast, kind: effect.kind })];
      return [[...labels.of(effect), labels.cut(effect.arm), ...cells, chanceCell(forecast.chanceBetter)]];
    }),
    note: 'Only these intervals cover the simulator’s error. They hold on average over tests like those in the record.',
  };
  return {
    title: 'Simulated effects',
    blocks: [
      ...opened(table),
      ...(forecasts.rows.length > 0 ? opened(forecasts) : []),
      ...effectsChart(scores, labels),
    ],
  };
}

function winnersSection(scores: Scores): Section[] {
  const labels = labelsOf(scores);
  const rows = scores.winners.map((winner) => [
    ...labels.of(winner),
    winner.arm === null ? 'a tie' : labels.cut(winner.arm),
    winner.clear ? 'yes' : 'no',
  ]);
  const blocks = opened({ kind: 'table', columns: [...labels.columns, 'Best arm', 'Beats every other'], rows });
  return rows.length > 1 ? [{ title: 'Winners', blocks }] : [];
}

function segmentsSection(scores: Scores): Section[] {
  const { segments } = scores;
  if (segments.length === 0) return [];
  const labels = labelsOf(scores);
  const tableOf = (own: readonly SegmentEffect[]): Table => ({
    kind: 'table',
    private: true,
    columns: [...labels.columns, 'Arm', 'Segment', 'Effect', 'Users', 'Against the rest'],
    rows: own.map((each) => [
      ...[...labels.of(each), labels.cut(each.arm), `${labels.cut(each.by)}: ${labels.cut(each.segment)}`],
      ...[effectCell(each), each.users, OUTCOMES[each.outcome]],
    ]),
  });
  const keyOf = ({ test, arm, question }: ArmEffect | SegmentEffect): string => JSON.stringify([test, arm, question]);
  const overall = new Map(scores.effects.map((effect) => [keyOf(effect), effect.effect]));
  // Questions have different units, so a gap is weighed against the sizes of its two sides.
  const gapOf = (each: SegmentEffect): number => {
    const whole = overall.get(keyOf(each)) ?? 0;
    return Math.abs(each.effect - whole) / (Math.abs(each.effect) + Math.abs(whole) || 1);
  };
  const apart = segments.filter(standsOut).sort((a, b) => gapOf(b) - gapOf(a));
  const text = `${apart.length || 'None'} of ${counted(segments.length, 'effect')} in a segment ${apart.length === 1 ? 'differs' : 'differ'} from the effect on the rest, after correction (Holm). That too is the simulator’s view.`;
  const blocks: Block[] = [
    { kind: 'text', text },
    ...(apart.length > 0 ? opened(tableOf(apart)) : []),
    { kind: 'folded', summary: 'Every segment', blocks: [bounded(tableOf(segments))], detail: true },
  ];
  return [{ title: 'Segments', blocks }];
}

function noticesOf(scores: Scores): string[] {
  const { merged, refused, effects, unanswered, users, tests } = scores;
  const [first] = merged;
  const isBlind =
    effects.length > 0 && effects.every(({ effect, means }) => effect === 0 && means.arm === means.control);
  return [
    scores.synthetic && SYNTHETIC_NOTICE,
    !scores.complete && 'The run is not complete, so these figures rest on the answers so far.',
    first &&
      (merged.length === 1 && tests === 1
        ? `The simulator would see ${quoted(first.arm)} as the same as ${quoted(first.sameAs)}, so they are merged.`
        : `Merged ${counted(merged.length, 'arm')} with an earlier one that the simulator would see as the same. scores.json lists them.`),
    refused.length > 0 &&
      `Refused ${counted(refused.length, 'test')} in which the simulator would see only one arm. scores.json lists them.`,
    isBlind && 'No arm changed any figure, so this simulator probably does not read the fields that they set.',
    !isBlind &&
      effects.length > 0 &&
      effects.every(({ standardError }) => standardError === 0) &&
      'Every user gave the same difference, so the intervals have no width. That says nothing of how sure the effects are.',
    users < MIN_CLUSTERS && tooFew(users),
    unanswered > 0 &&
      `Left out ${counted(unanswered, 'pair')} of answers with one missing. If an arm is what went unanswered, its effect is biased.`,
    beyondNotice(effects.filter(({ forecast }) => forecast?.beyondRecord).length),
  ].filter((notice) => typeof notice === 'string');
}

/** What each arm sets. It is the user's own text, so a report for sharing leaves it out. */
export function armsSection(tests: readonly Test[]): Section {
  const isNamed = tests.length > 1;
  const cut = cutAmong(
    tests.flatMap(({ name, arms }) => [name, ...arms.map((arm) => arm.name)]),
    32,
  );
  const rows = tests.flatMap(({ name: test, arms }) =>
    arms.map(({ name, scene, sameAs }) => {
      const fields = Object.entries(scene).map(
        ([key, value]) => `${key}: ${value === null ? 'taken away' : textIn(value)}`,
      );
      const sets =
        brief(fields.join('; ') || 'nothing', 200) + (sameAs === undefined ? '' : ` (merged with ${cut(sameAs)})`);
      return [...(isNamed ? [cut(test)] : []), cut(name), sets];
    }),
  );
  const columns = [...(isNamed ? ['Test'] : []), 'Arm', 'Sets'];
  return { title: 'Arms', blocks: opened({ kind: 'table', columns, rows, private: true, detail: true }) };
}

export function experimentReport(scores: Scores): Report {
  const { tests, users, data, model, memory, effects } = scores;
  return {
    title: `${tests === 1 ? 'An experiment' : counted(tests, 'experiment')} on ${counted(users, 'simulated user')} of ${data}`,
    subtitle: `${model} with ${memory} memory`,
    subject: model,
    verdict: verdictOf(scores),
    notices: noticesOf(scores),
    sections: effects.length > 0 ? [effectsSection(scores), ...winnersSection(scores), ...segmentsSection(scores)] : [],
  };
}
