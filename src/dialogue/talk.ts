// The `talk` check: do the simulated users talk like people, and does an agent fare with them as it does with people?

import { at, sumBy } from '../base/collections.js';
import { significant } from '../base/significant.js';
import { counted } from '../base/strings.js';
import { ALPHA, MIN_CLUSTERS } from '../scoring/inference.js';
import { errorOf, type Measure, roundedFigure } from '../scoring/measure.js';
import type { Finding } from '../scoring/verdict/findings.js';
import type { CheckResult, Fault } from '../scoring/verdict/verdict.js';
import { quoted, series } from '../scoring/verdict/words.js';
import type { Dialogue } from './dialogue.js';
import { featureOf } from './features.js';
import { type Figure, figuresOf } from './figures.js';
import { linearised } from './gaps.js';
import { LAPSES } from './lapses.js';
import { spokenOf } from './spoken.js';
import { type Study, studyOf } from './study.js';

export interface TalkVerdict {
  /** One plain sentence. */
  headline: string;
  faults: 'talk'[];
  checks: { talk: CheckResult };
}

export interface Judged extends Figure {
  finding: Finding;
  /** The largest gap that is not ruled out. */
  reach: number;
  isSuspect: boolean;
}

export const USE = 'testing agents';
/** The chance of a false fault, over all the figures. One tenth is kept for the order of agents. */
const LEVEL = ALPHA / 2;
const ORDER_LEVEL = LEVEL / 10;
const MAIN_WEIGHT = 5;
/** A gap that matters and is this unlikely by chance is no fault yet, but keeps the check from being close. */
const SUSPECT = 0.005;
const COVERED = 0.8;
const FEWEST_FOR_CLOSE = 30;
const MOST_TOLD = 3;

const isLapse = ({ name }: Figure): boolean => (LAPSES as readonly string[]).includes(name);
const sizeOf = ({ isOneSided }: Figure, gap: number): number => (isOneSided ? Math.max(0, gap) : Math.abs(gap));
const short = (value: number): number => significant(value, 4);

/** Decides the figures together, by Bonferroni's correction. */
export function judgedOf(study: Study): Judged[] {
  const figures = figuresOf(study);
  const weightOf = ({ isMain }: Figure): number => (isMain ? MAIN_WEIGHT : 1);
  const whole = sumBy(figures, weightOf);
  return figures.map((figure) => {
    const { measure, interval, clusters } = figure.gap;
    const p = sizeOf(figure, measure.value) > figure.margin ? figure.gap.p : 1;
    const reach = Math.max(...interval.map((end) => sizeOf(figure, end)));
    const isFault = p < ((LEVEL - ORDER_LEVEL) * weightOf(figure)) / whole;
    const isClose = reach <= figure.tolerance && clusters >= FEWEST_FOR_CLOSE;
    return { ...figure, finding: isFault ? 'fault' : isClose ? 'close' : 'unclear', reach, isSuspect: p < SUSPECT };
  });
}

/** The mean squared gap in margins, with sampling noise taken out: 0 for a perfect simulator. */
export function gapSizeOf(figures: readonly Figure[]): Measure | null {
  if (figures.length === 0) return null;
  const parts = figures.map((figure) => {
    const { measure } = figure.gap;
    const [size, scale] = [sizeOf(figure, measure.value), figures.length * figure.margin ** 2];
    const noise = figure.isOneSided && size === 0 ? 0 : errorOf(measure).error ** 2;
    // The slope is never taken to be less than a gap of one error would give.
    const slope = (2 * Math.sign(measure.value || 1) * Math.max(size, Math.sqrt(noise / 2))) / scale;
    return { value: (size ** 2 - noise) / scale, moves: [slope, measure] as const };
  });
  return linearised(
    sumBy(parts, ({ value }) => value),
    parts.map(({ moves }) => moves),
  );
}

/** The main figures and the lapses come before the features of style, which mostly follow from them. */
function faultsOf(study: Study, all: readonly Judged[]): Fault[] {
  const rank = (each: Judged): number =>
    each.name === 'discriminator' ? 2 : each.isMain ? 0 : isLapse(each) || each.isOutcome ? 1 : 3;
  const margins = (each: Judged): number => (each.isMain ? 0 : Math.abs(each.gap.measure.value) / each.margin);
  const gaps = all
    .filter(({ finding }) => finding === 'fault')
    .sort((a, b) => rank(a) - rank(b) || margins(b) - margins(a))
    .map(
      ({ name, fault, real, simulated, gap: { interval } }): Fault => ({
        ...{ text: fault, form: name, questions: [], real: short(real), simulated: short(simulated) },
        interval: [short(interval[0]), short(interval[1])],
      }),
    );
  const rates = new Map(study.outcomes?.bySystem);
  const reversals = (study.outcomes?.reversals ?? [])
    .filter(({ p }) => p < ORDER_LEVEL)
    .map(({ real, simulated }): Fault => {
      const lead = (side: 'real' | 'simulated'): number =>
        short((rates.get(real)?.[side]?.measure.value ?? 0) - (rates.get(simulated)?.[side]?.measure.value ?? 0));
      return {
        text: `ranks ${quoted(simulated)} above ${quoted(real)}, and people find the reverse`,
        ...{ form: 'order', questions: [], real: lead('real'), simulated: lead('simulated'), interval: null },
      };
    });
  return [...reversals, ...gaps];
}

function doubtOf(some: readonly Judged[]): string {
  const doubt = ({ reach, tolerance, isMain }: Judged): number => ((isMain ? MAIN_WEIGHT : 1) * reach) / tolerance;
  const worst = some.reduce((most, next) => (doubt(next) > doubt(most) ? next : most));
  return worst.doubt(worst.reach);
}

function lapsesText({ simulated }: Study): string {
  const seen = simulated.filter(({ spoken }) => spoken.lapses.length > 0);
  const all = counted(simulated.length, 'dialogue');
  if (seen.length === 0) return `Of ${all}, none has early stops, empty turns, loops or slips out of role.`;
  const kinds = LAPSES.filter((kind) => seen.some(({ spoken }) => spoken.lapses.some((each) => each.kind === kind)));
  const labels = kinds.map((kind) => featureOf(kind).label.toLowerCase());
  return `It has ${series(labels, 'and')} in ${seen.length.toLocaleString('en-US')} of ${all}, too few to show a fault.`;
}

function findingOf(study: Study, all: readonly Judged[]): { finding: Finding; text: string; headline: string } {
  if (!all.some(({ isMain }) => isMain)) {
    const needs =
      study.real.length === 0 ? 'real dialogues' : `dialogues of ${MIN_CLUSTERS} people or more on each side`;
    return {
      finding: all.some(({ gap }) => gap.clusters >= MIN_CLUSTERS) ? 'unclear' : 'untested',
      text: `${lapsesText(study)} To tell more, it needs ${needs}.`,
      headline: `No fault was shown, but whether this simulator talks like a person could not be told: that takes ${needs}.`,
    };
  }
  const open = all.filter(({ finding }) => finding !== 'close');
  const suspects = all.filter(({ isSuspect }) => isSuspect);
  if (
    suspects.length === 0 &&
    !open.some(({ isMain, isOutcome }) => isMain || isOutcome) &&
    open.length <= (1 - COVERED) * all.length
  ) {
    const unknown = study.outcomes?.success.gap ? '' : ' The agent’s success was not compared.';
    return {
      finding: 'close',
      text: `No gap that matters was found, though ${doubtOf(all)}.${unknown}`,
      headline: 'No fault was found: this simulator talks like the people that it was set against.',
    };
  }
  return {
    finding: 'unclear',
    text: `No fault was shown, but ${doubtOf(suspects.length > 0 ? suspects : open)}. More dialogues would tell.`,
    headline: 'No fault was shown, but there are too few dialogues to say that this simulator talks like a person.',
  };
}

const firstOf = (faults: readonly Fault[]): string =>
  series(
    faults.slice(0, MOST_TOLD).map(({ text }) => text),
    'and',
  );

export function verdictOfStudy(study: Study, all: readonly Judged[] = judgedOf(study)): TalkVerdict {
  const faults = faultsOf(study, all);
  const talk = { use: USE, faults, tested: all.length, size: roundedFigure(gapSizeOf(all)) };
  if (faults.length === 0) {
    const { headline, ...finding } = findingOf(study, all);
    return { headline, faults: [], checks: { talk: { ...finding, ...talk } } };
  }
  const more = faults.length > MOST_TOLD ? ` It has ${counted(faults.length - MOST_TOLD, 'more fault')}.` : '';
  return {
    headline: `This simulator is not fit for ${USE}: it ${firstOf(faults)}.`,
    faults: ['talk'],
    checks: { talk: { finding: 'fault', text: `It ${firstOf(faults)}.${more}`, ...talk } },
  };
}

const WORST_FIRST: readonly Finding[] = ['fault', 'untested', 'unclear', 'close'];

/** Each simulator is judged alone, since one that is too wordy and one that is too terse would pass together. */
export function verdictOfSeveral(verdicts: readonly (readonly [name: string, TalkVerdict])[]): TalkVerdict {
  const checks = verdicts.map(([name, { checks }]) => ({ ...checks.talk, name: quoted(name) }));
  const { name, finding, text } = at(
    checks.toSorted((a, b) => WORST_FIRST.indexOf(a.finding) - WORST_FIRST.indexOf(b.finding)),
    0,
  );
  const faulty = checks.filter((check) => check.finding === 'fault');
  const all = counted(checks.length, 'simulator');
  const told = faulty.slice(0, 2 * MOST_TOLD).map(
    (check) =>
      `${check.name} ${series(
        check.faults.slice(0, 2).map((fault) => fault.text),
        'and',
      )}`,
  );
  const unfit =
    faulty.length === checks.length
      ? `None of the ${all} is`
      : `Of ${all}, ${faulty.length} ${faulty.length === 1 ? 'is' : 'are'} not`;
  const headline =
    faulty.length > 0
      ? `${unfit} fit for ${USE}: ${told.join('; ')}.`
      : finding === 'close'
        ? `No fault was found: all ${all} talk like the people that they were set against.`
        : `No fault was shown in ${all}, but whether ${name} talks like a person could not be told.`;
  const talk = {
    ...{ finding, use: USE, text: `${name}: ${text}`, tested: sumBy(checks, ({ tested }) => tested) },
    faults: faulty.flatMap((check) =>
      check.faults.map((fault) => ({ ...fault, text: `${fault.text}, as ${check.name}` })),
    ),
    size: { value: null, interval: null },
  };
  return { headline, faults: faulty.length > 0 ? ['talk'] : [], checks: { talk } };
}

/** The verdict on one simulator's dialogues. With no real ones, it rests on their lapses alone. */
export function talkVerdict(simulated: readonly Dialogue[], real: readonly Dialogue[] = []): TalkVerdict {
  const [theirs = [], ours = []] = [real, simulated].map((all) => all.map((dialogue) => spokenOf(dialogue)));
  return verdictOfStudy(studyOf(theirs, ours));
}
