import { someIn } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { AnswerSet } from '../../src/scoring/answer-set.js';
import { leakWarningsOf } from '../../src/store/shown-leaks.js';
import { isAmount, isRate } from '../../src/trace/taxonomy.js';
import { type Amounts, amountsOf } from './amounts.js';
import { checksOf, type JudgeCheck, LEXICON } from './checks.js';
import { asDrawn, asExpected, asSaid, type Column, columnsOf } from './columns.js';
import { type Homogenization, homogenizationOf } from './homogenization.js';
import { lexiconMarker } from './lexicon.js';
import { takesLikelier } from './likelier.js';
import { type JudgeMarks, judgeMarker, readMarks } from './marks-file.js';
import { type MessagePair, messagesOf } from './messages.js';
import { type Activity, activityOf } from './rates.js';
import { politenessOf, sentimentOf, type ToneGap } from './utopian.js';
import { NO_FINDINGS, type Views, viewsOf } from './views.js';
import { type DistinctiveWords, distinctiveWords } from './words.js';

/** The biases of one way to turn a simulator's output into yes or no. */
export interface ActionBias extends Activity {
  homogenization: Homogenization;
}

interface AnswerBias extends ActionBias {
  /** By number question, such as a watch time. */
  amounts: Record<string, Amounts>;
  /** Where the action was drawn: for the model's own yes or no, which is what the paper measures. */
  own?: ActionBias;
  /** Where it was not: for answers drawn from the probabilities, if there are any. */
  draws?: ActionBias;
  /** With `draws`: whether its answers are the likelier ones so often that they cannot be draws. */
  takesLikelier?: boolean;
}

interface ToneBias {
  /** From -1 to 1. With no judge it is a count of listed words, and its finding is `untested`. */
  sentiment: (ToneGap & { note?: string }) | { real: null; simulated: null; note: string };
  /** By scale, from 0 to 4. Only a judge marks these. */
  politeness: Record<string, ToneGap>;
  /** What marked the messages, with how it agreed with people. No check means that it is unchecked. */
  judge: { model: string; checks: JudgeCheck[] } | null;
  words: DistinctiveWords;
}

export interface Bias extends AnswerBias, ToneBias {
  /** The targets were chosen by their outcomes, so the figures stand and every finding is `untested`. */
  pickedByOutcome: boolean;
}

export interface RunBias extends Bias {
  run: string;
  model: string;
  synthetic: boolean;
  /** Fields of the data that give answers away. */
  notices?: string[];
  complete: boolean;
  /** After `--calibrate`. All the other figures are for the raw answers. */
  calibrated?: AnswerBias;
}

/** The three biases of any answers. It calls no model: without a judge's marks, words are counted and tone has no finding. */
export function biasOf(answerSet: AnswerSet, options: { marks?: JudgeMarks; seed?: number } = {}): Bias {
  const tone = toneBias(messagesOf(answerSet), options.marks);
  const { pickedByOutcome = false } = answerSet;
  return {
    pickedByOutcome,
    ...answerBias(answerSet, options.seed ?? 0),
    ...(pickedByOutcome ? withoutFindings(tone) : tone),
  };
}

/** By default it uses the marks that a judge left in the run's folder. */
export function biasOfRun(run: EvalRun, marks: JudgeMarks | null = readMarks(run.folder) ?? null): RunBias {
  const { seed, simulator, data } = run.settings;
  return {
    run: run.name,
    model: simulator.model,
    synthetic: data.synthetic,
    notices: leakWarningsOf(run),
    complete: run.complete,
    ...biasOf(run, { marks: marks ?? undefined, seed }),
    calibrated: run.calibrated && answerBias({ ...run, predictions: run.calibrated }, seed),
  };
}

function answerBias(answerSet: AnswerSet, seed: number): AnswerBias {
  const columns = columnsOf(answerSet, isRate);
  const hasChances = someIn(
    answerSet.predictions.values(),
    ({ probabilities = {} }) => Object.keys(probabilities).length,
  );
  const said = someIn(answerSet.predictions.values(), ({ own }) => own) && columnsOf(answerSet, isRate, asSaid);
  const views = viewsOf(answerSet);
  const spreadIn = (some: readonly Column[], own?: Views): Homogenization => {
    const spread = homogenizationOf(some);
    return own ? { ...spread, finding: own.variety() } : spread;
  };
  // No check reads the draws or the own answers, so they have tests of their own.
  const ofDraws = answerSet.pickedByOutcome ? NO_FINDINGS : undefined;
  return {
    ...activityOf(columns, views),
    homogenization: spreadIn(columns, views),
    amounts: amountsOf(columnsOf(answerSet, isAmount), views),
    own: said ? { ...activityOf(said, ofDraws), homogenization: spreadIn(said, ofDraws) } : undefined,
    draws:
      hasChances && !said
        ? {
            ...activityOf(columnsOf(answerSet, isRate, asExpected), ofDraws),
            homogenization: spreadIn(columnsOf(answerSet, isRate, asDrawn(seed)), ofDraws),
          }
        : undefined,
    takesLikelier: hasChances && !said ? takesLikelier(answerSet) : undefined,
  };
}

export const isWordCount = ({ judge }: Pick<Bias, 'judge'>): boolean => judge?.model === LEXICON.model;

function withoutFindings({ sentiment, politeness, ...rest }: ToneBias): ToneBias {
  const untested = <T extends ToneGap>(gap: T): T => ({ ...gap, finding: 'untested' });
  return {
    sentiment: sentiment.real === null ? sentiment : untested(sentiment),
    politeness: Object.fromEntries(Object.entries(politeness).map(([scale, gap]) => [scale, untested(gap)])),
    ...rest,
  };
}

function toneBias(pairs: readonly MessagePair[], marks: JudgeMarks | undefined): ToneBias {
  const words = distinctiveWords(pairs);
  const unmeasured = (why: string): ToneBias['sentiment'] => ({
    real: null,
    simulated: null,
    note: `not measured: ${why}`,
  });
  const mark = marks ? judgeMarker(marks) : lexiconMarker(pairs.map(({ real }) => real));
  if (pairs.length === 0 || !mark) {
    const why =
      pairs.length === 0
        ? 'the simulator wrote no messages.'
        : 'the lexicon reads only English. Use omni bias --judge MODEL.';
    return { sentiment: unmeasured(why), politeness: {}, judge: null, words };
  }
  const { model, id } = marks?.judge ?? LEXICON;
  const sentiment = sentimentOf(pairs, mark);
  const unmarked = pairs.length - (sentiment?.messages ?? 0);
  const notes = [
    ...(marks
      ? []
      : [
          "This counts listed words, which miss much of people's anger, so it decides nothing. Use omni bias --judge MODEL.",
        ]),
    ...(unmarked > 0
      ? [`Left out for lack of a mark: ${unmarked} of ${counted(pairs.length, 'pair')} of messages.`]
      : []),
  ];
  return {
    sentiment: sentiment
      ? { ...sentiment, finding: marks ? sentiment.finding : 'untested', note: notes.join(' ') || undefined }
      : unmeasured(`no pair of messages has marks from ${model}.`),
    politeness: politenessOf(pairs, mark),
    judge: { model, checks: checksOf(id).filter(({ scale }) => marks || scale === 'sentiment') },
    words,
  };
}
