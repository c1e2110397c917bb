import { checksOf, type JudgeCheck } from '../../analyses/bias/checks.js';
import { groupBy, remembered, sumBy } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import { type Cue, discriminate } from '../../src/dialogue/discriminator.js';
import { type LapseExample, lapseExamples, typicalTurns } from '../../src/dialogue/examples.js';
import { type Family, type FeatureName, featureOf, STYLE_FAMILIES } from '../../src/dialogue/features.js';
import type { Level } from '../../src/dialogue/gaps.js';
import { comparedIn, likenessMeasure, likenessOf, peopleLikeness, sharesOf } from '../../src/dialogue/likeness.js';
import type { Rates } from '../../src/dialogue/outcomes.js';
import { type PassK, passKOf } from '../../src/dialogue/pass.js';
import { distinct, halvesOf, type Row } from '../../src/dialogue/sides.js';
import type { Spoken } from '../../src/dialogue/spoken.js';
import type { Study } from '../../src/dialogue/study.js';
import type { TalkVerdict } from '../../src/dialogue/talk.js';
import type { RunUsage } from '../../src/runs/benchmark-run.js';
import { type Interval, MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { roundedFigure } from '../../src/scoring/measure.js';
import { rounded, roundedInterval } from '../../src/scoring/rounding.js';
import type { Finding } from '../../src/scoring/verdict/findings.js';
import { type Decided, studiesOf } from './studies.js';
import type { DialogueAuditRun, Side } from './types.js';

const DIGITS = 4;

/** A share runs from 0 to 1. Null where a side has nothing to show it. */
export interface Compared extends Record<Side, number | null> {
  /** 95%. The gap is simulated less real. */
  intervals: Record<Side | 'gap', Interval | null>;
  /** Absent for several simulators together, since each is judged alone. */
  finding?: Finding;
}

export interface Likeness {
  /** From 0 to 100. */
  value: number | null;
  interval: Interval | null;
  /** That of two random halves of the people. */
  people: number | null;
}

export interface SimulatorScores {
  verdict: TalkVerdict;
  /** Those that were compared. */
  dialogues: Record<Side, number>;
  /** Null where the real side names nobody. */
  people: number | null;
  /** Those that both sides met. Null where all dialogues count. */
  systems: string[] | null;
  features: Partial<Record<FeatureName, Compared & { likeness: number | null; peopleLikeness: number | null }>>;
  likeness: Likeness & { families: Partial<Record<Family, Likeness>> };
  discriminator: {
    auc: number | null;
    interval: Interval | null;
    /** Its AUC on two random halves of the people. */
    people: number | null;
    cues: Cue[];
    words: Record<Side, string[]>;
  };
  /** The simulated side's, over all of its dialogues that have an outcome. */
  passK: PassK[];
  outcomes: {
    success: Compared;
    byDifficulty: Record<string, Compared>;
    bySystem: Record<string, Compared>;
    spearman: number | null;
    peopleSpearman: number | null;
  } | null;
  /** By why they ended: counts of dialogues. */
  endings: Record<Side, Record<string, number>>;
  typicalTurns: Record<Side, string[]>;
  lapseExamples: LapseExample[];
  notices: string[];
}

export interface DialogueAuditScores extends SimulatorScores {
  version: 1;
  files: { real: string | null; simulated: string };
  /** No proper score exists for free text. */
  skill: null;
  intervals: { skill: null };
  /** By name, where there are several. The figures above are then of all of them together. */
  simulators: Record<string, SimulatorScores>;
  judge: { model: string; checks: JudgeCheck[] } | null;
  complete: boolean;
  usage: RunUsage;
}

function comparedOf({ real, simulated, gap }: Rates, finding?: Finding): Compared {
  const [theirs, ours] = [real, simulated].map((level?: Level) => roundedFigure(level?.measure ?? null, DIGITS));
  return {
    real: theirs?.value ?? null,
    simulated: ours?.value ?? null,
    intervals: {
      real: theirs?.interval ?? null,
      simulated: ours?.interval ?? null,
      gap: roundedInterval(gap?.interval ?? null, DIGITS),
    },
    finding,
  };
}

interface Ceiling {
  features: Partial<Record<FeatureName, number>>;
  auc: number | null;
}

function ceilingOf({ real, realSums }: Study): Ceiling {
  if (realSums.length < MIN_CLUSTERS) return { features: {}, auc: null };
  return { features: peopleLikeness(realSums), auc: rounded(discriminate(...halvesOf(real, 0))?.auc.value, 3) };
}

function likenessIn(study: Study, ceiling: Ceiling, family?: Family): Likeness {
  const shares = sharesOf(
    comparedIn(study).filter((name) => ceiling.features[name] !== undefined),
    family,
  );
  const people = shares.length > 0 ? sumBy(shares, ([name, share]) => share * (ceiling.features[name] ?? 0)) : null;
  const { value, interval } = roundedFigure(likenessMeasure(study, family), 1);
  const isTested = study.features.turnsPerDialogue?.gap !== undefined;
  return {
    value,
    interval: isTested && interval ? [Math.max(0, interval[0]), Math.min(100, interval[1])] : null,
    people: rounded(people, 1),
  };
}

const bySide = <T>(study: Study, of: (rows: readonly Row[]) => T): Record<Side, T> => ({
  real: of(study.real),
  simulated: of(study.simulated),
});

function endingsOf(rows: readonly Row[]): Record<string, number> {
  return Object.fromEntries(
    [...groupBy(rows, ({ spoken }) => spoken.ended ?? 'unknown')].map(([why, { length }]) => [why, length]),
  );
}

function scoresOf(
  { study, judged, verdict }: Decided,
  all: readonly Spoken[],
  ceiling: Ceiling,
  isPooled = false,
): SimulatorScores {
  const { discrimination, outcomes } = study;
  const findingOf = (name: string): Finding | undefined =>
    isPooled ? undefined : (judged.find((each) => each.name === name)?.finding ?? 'untested');
  const features = (Object.entries(study.features) as [FeatureName, Rates][]).map(([name, rates]) => {
    const { real, simulated } = rates;
    const isScored = featureOf(name).family !== 'lapses';
    return [
      name,
      {
        ...comparedOf(rates, findingOf(name)),
        likeness:
          isScored && real && simulated
            ? rounded(likenessOf(name, real.measure.value, simulated.measure.value), 1)
            : null,
        peopleLikeness: isScored ? rounded(ceiling.features[name], 1) : null,
      },
    ];
  });
  const [low = 0, high = 0] = discrimination?.gap.interval ?? [];
  const people = distinct(study.real, ({ spoken }) => spoken.person).size;
  return {
    verdict,
    dialogues: bySide(study, ({ length }) => length),
    people: people || null,
    systems: study.systems ?? null,
    features: Object.fromEntries(features),
    likeness: {
      ...likenessIn(study, ceiling),
      families: Object.fromEntries(STYLE_FAMILIES.map((family) => [family, likenessIn(study, ceiling, family)])),
    },
    discriminator: {
      auc: rounded(discrimination?.auc.value, 3),
      interval: discrimination ? roundedInterval([Math.max(0, 0.5 + low), Math.min(1, 0.5 + high)], 3) : null,
      people: ceiling.auc,
      cues: discrimination?.cues.map((cue) => ({ ...cue, auc: rounded(cue.auc, 3) })) ?? [],
      words: discrimination?.words ?? { real: [], simulated: [] },
    },
    passK: passKOf(all),
    outcomes: outcomes
      ? {
          success: comparedOf(outcomes.success, findingOf('success')),
          byDifficulty: Object.fromEntries(
            Object.entries(outcomes.byDifficulty).map(([level, rates]) => [level, comparedOf(rates)]),
          ),
          bySystem: Object.fromEntries(
            outcomes.bySystem.map(([system, rates]) => [system, comparedOf(rates, findingOf(`success of ${system}`))]),
          ),
          spearman: rounded(outcomes.spearman),
          peopleSpearman: rounded(outcomes.peopleSpearman),
        }
      : null,
    endings: bySide(study, endingsOf),
    typicalTurns: bySide(study, typicalTurns),
    lapseExamples: lapseExamples(study.simulated),
    notices: [
      ...study.notes,
      ...(study.real.length > 0 && people === 0
        ? [
            'The real dialogues name no person. If some people held several, name their field with --person, or the intervals are too narrow.',
          ]
        : []),
    ],
  };
}

export function scoreAudit(run: DialogueAuditRun): DialogueAuditScores {
  const { settings, sides, unmarked, complete, usage } = run;
  const { whole, simulators } = studiesOf(run);
  // Simulators that met the same systems under the same cap face the same people.
  const ceilings = new Map<string, Ceiling>();
  const ceilingFor = ({ study }: Decided): Ceiling =>
    remembered(ceilings, JSON.stringify([study.systems, study.features.wordsPerTurn?.real?.size]), () =>
      ceilingOf(study),
    );
  const bySimulator = groupBy(sides.simulated, ({ simulator }) => simulator);
  const scores = scoresOf(whole, sides.simulated, ceilingFor(whole), simulators.length > 0);
  const unfinished =
    unmarked > 0 ? `The judge has yet to mark ${counted(unmarked, 'turn')}.` : 'The run is unfinished.';
  return {
    version: 1,
    files: { real: settings.real?.name ?? null, simulated: settings.simulated.name },
    ...scores,
    notices: [...scores.notices, ...(complete ? [] : [`${unfinished} Run its command again.`])],
    skill: null,
    intervals: { skill: null },
    simulators: Object.fromEntries(
      simulators.map(([name, own]) => [
        name,
        scoresOf(own, bySimulator.get(name) ?? bySimulator.get(undefined) ?? [], ceilingFor(own)),
      ]),
    ),
    judge: settings.judge
      ? {
          model: settings.judge.endpoint.model,
          checks: checksOf(settings.judge.id).filter(({ scale }) => scale === 'sentiment'),
        }
      : null,
    complete,
    usage,
  };
}
