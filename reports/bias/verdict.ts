import type { JudgeCheck } from '../../analyses/bias/checks.js';
import type { Gap } from '../../analyses/bias/gap.js';
import type { Homogenization } from '../../analyses/bias/homogenization.js';
import type { Rates } from '../../analyses/bias/rates.js';
import { type Bias, isWordCount, type RunBias } from '../../analyses/bias/study.js';
import { counted } from '../../src/base/strings.js';
import { formatFigure, formatNumber, listed, percentOf } from '../format.js';
import type { CardLine, Statistic } from '../report.js';

/** Enough decimals to tell a rare action's rate from none. */
export function rateOf(share: number): Statistic {
  return percentOf(share, share > 0 && share < 0.01 ? 2 : 1);
}

const SIGNED = { style: 'signed' } as const;

export const NO_FINDING =
  'No finding about bias is drawn: the official protocol favours events on which users acted, so even a perfect simulator looks too inactive there. Run it with --protocol strict.';

/** A sentence or a few for each bias. */
export function biasVerdict(bias: RunBias): string[] {
  return markedVerdict(bias).map(({ sentence }) => sentence);
}

function markOf(finding?: Gap['finding']): CardLine['mark'] {
  if (finding === 'higher' || finding === 'lower') return 'bad';
  return finding === 'none' ? 'good' : 'open';
}

export function markedVerdict(bias: RunBias): { sentence: string; mark: CardLine['mark'] }[] {
  if (bias.pickedByOutcome) return [{ sentence: NO_FINDING, mark: 'open' }];
  const { overall, sentiment, homogenization } = bias;
  return [
    { sentence: activitySentence(bias), mark: markOf(overall.positive?.finding) },
    { sentence: negativeSentence(bias), mark: markOf(overall.negative?.finding) },
    { sentence: toneSentence(bias), mark: markOf(sentiment.real === null ? undefined : sentiment.finding) },
    { sentence: spreadSentence(bias), mark: markOf(homogenization.finding) },
  ].filter(({ sentence }) => sentence !== '');
}

export function compared({
  real,
  simulated,
  ratio,
  interval,
}: Pick<Rates, 'real' | 'simulated' | 'ratio' | 'interval'>): string {
  const rates = `${formatFigure(rateOf(simulated))} against people's ${formatFigure(rateOf(real))}`;
  return ratio ? `${rates}, a ratio of ${formatFigure({ value: ratio, interval })}` : rates;
}

function activitySentence({ overall: { positive }, hyperactivity, own, draws, calibrated }: RunBias): string {
  const parts: string[] = [];
  if (positive) {
    const lead = {
      higher: 'The simulator is hyperactive',
      lower: 'The simulator is too inactive',
      none: 'No overall hyperactivity was found',
      unclear: 'It is unclear whether its overall activity is right',
      untested: 'There are too few users to test for hyperactivity',
    }[positive.finding];
    parts.push(`${lead}: its rate of positive actions is ${compared(positive)}.`);
    for (const [finding, words] of [
      ['higher', 'too active'],
      ['lower', 'too inactive'],
    ] as const) {
      const scenarios = Object.keys(hyperactivity).filter((scenario) => hyperactivity[scenario]?.finding === finding);
      if (finding !== positive.finding && scenarios.length > 0) parts.push(`It is ${words} in ${listed(scenarios)}.`);
    }
    for (const [how, other] of [
      ['By its own yes or no, as the paper counts', own],
      ['With answers drawn from its probabilities', draws],
      ['After calibration', calibrated],
    ] as const) {
      const ratio = other?.overall.positive?.ratio;
      if (typeof ratio === 'number') parts.push(`${how}, the ratio is ${formatNumber(ratio)}.`);
    }
  }
  return parts.join(' ');
}

function negativeSentence({ overall: { negative } }: RunBias): string {
  if (negative?.finding !== 'lower' && negative?.finding !== 'higher') return '';
  return `It takes negative actions too ${negative.finding === 'lower' ? 'seldom' : 'often'}: ${compared(negative)}.`;
}

function toneSentence({ sentiment, politeness, judge, words }: Bias): string {
  if (sentiment.real === null) {
    const wrote = judge !== null || words.real.length + words.simulated.length > 0;
    return wrote ? `Utopian bias was ${sentiment.note}` : '';
  }
  if (isWordCount({ judge }))
    return `Utopian bias was not tested: that takes a judge. By a count of listed words, its messages lean ${formatNumber(sentiment.simulated, SIGNED)} against people's ${formatNumber(sentiment.real, SIGNED)}.`;
  const lead = {
    higher: 'Its messages show utopian bias',
    lower: "Its messages are more negative than people's",
    none: 'No utopian bias was found in sentiment',
    unclear: 'Its gap in sentiment could be chance',
    untested: 'There are too few users to test for utopian bias',
  }[sentiment.finding];
  const checked = judge?.checks.some(({ scale }) => scale === 'sentiment');
  const marker = checked ? judge?.model : `${judge?.model}, which is unchecked`;
  const politer = Object.values(politeness).filter(({ finding }) => finding === 'higher').length;
  const manners =
    politer > 0 ? ` It is more polite on ${politer} of ${counted(Object.keys(politeness).length, 'scale')}.` : '';
  return `${lead}: a mean sentiment of ${formatNumber(sentiment.simulated)} against people's ${formatNumber(sentiment.real)}, marked by ${marker}.${manners}`;
}

function spreadSentence({ homogenization, draws }: Bias): string {
  const { spreadKept, finding, features, note } = homogenization;
  if (features.length === 0) return '';
  const kept = (one: Homogenization): string => formatFigure(percentOf(one.spreadKept, 0, one.spreadKeptInterval));
  const lead = {
    lower: 'Its users are too alike',
    higher: 'Its users differ more than people do',
    none: 'No homogenization was found',
    unclear: 'It is unclear whether its users differ as much as people do',
    untested: 'There are too few users to test for homogenization',
  }[finding];
  if (spreadKept === null) {
    return finding === 'untested' || finding === 'unclear' ? `Homogenization could not be tested. ${note}` : `${lead}.`;
  }
  const drawn =
    typeof draws?.homogenization.spreadKept === 'number'
      ? ` Draws keep ${formatFigure(percentOf(draws.homogenization.spreadKept, 0))}.`
      : '';
  return `${lead}: it keeps ${kept(homogenization)} of the real variance between users.${drawn}`;
}

/** How a judge did on one labelled file. */
export function checkSentence({ judge, file, scale, marked, spearman, negative, note }: JudgeCheck): string {
  if (spearman.value === null && note) return `On ${file}, ${scale} was ${note}`;
  const agreement = `On ${counted(marked, 'message')} of ${file}, the rank correlation of ${judge} with people's ${scale} labels is ${formatFigure(spearman)}.`;
  const anger =
    negative &&
    `It calls ${formatFigure(percentOf(negative.judge, 0))} of them negative, and people ${formatFigure(percentOf(negative.people, 0))}.`;
  return [agreement, anger, note].filter(Boolean).join(' ');
}
