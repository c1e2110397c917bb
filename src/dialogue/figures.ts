// The figures that the `talk` check tests, each with its margins and its words.
import { against, percent, plain, points, quoted } from '../scoring/verdict/words.js';
import { FEATURE_NAMES, type FeatureName, featureOf } from './features.js';
import { excessOf, type Gap } from './gaps.js';
import type { Rates } from './outcomes.js';
import type { Study } from './study.js';

export interface Figure {
  /** A feature's name, or `discriminator`, `success` and the like. */
  name: string;
  real: number;
  simulated: number;
  gap: Gap;
  /** A gap under this is too small to matter. */
  margin: number;
  /** The simulator is close where a gap over this is ruled out. */
  tolerance: number;
  /** Being below people is no fault. */
  isOneSided?: boolean;
  /** It is told first, has a larger share of the chance of a false fault, and must be close for the check to be. */
  isMain?: boolean;
  /** It is of the agent's success, and must be close too. */
  isOutcome?: boolean;
  /** Follows "It". */
  fault: string;
  /** How far it could be off, given the largest gap that is not ruled out. */
  doubt(reach: number): string;
}

/** Of dialogues. The finders are rules, and go off now and then on people too. */
const ALLOWED_LAPSES = 0.02;
const MAIN: readonly FeatureName[] = ['wordsPerTurn', 'turnsPerDialogue'];

const shareMargins = (real: number): Pick<Figure, 'margin' | 'tolerance'> => ({
  margin: Math.max(0.03, 0.2 * Math.min(real, 1 - real)),
  tolerance: Math.max(0.1, 0.4 * Math.min(real, 1 - real)),
});

const amountText = (value: number): string =>
  value < 1 ? value.toFixed(2) : value < 100 ? value.toFixed(1) : plain(value);

function featureFigure(name: FeatureName, { real: theirs, simulated: ours, gap: between }: Rates): Figure[] {
  const { family, label, unit, isShare, faults, margin = 0.15 } = featureOf(name);
  const isLapse = family === 'lapses';
  const gap = between ?? (isLapse && ours ? excessOf(ours, ALLOWED_LAPSES) : undefined);
  if (!gap || !ours) return [];
  const [real, simulated] = [between && theirs ? theirs.measure.value : 0, ours.measure.value];
  const text = isShare ? percent : amountText;
  const figures = between ? against(`${text(simulated)} ${unit}`, text(real)) : `(${text(simulated)} ${unit})`;
  return [
    {
      ...{ name, real, simulated, gap, isOneSided: isLapse, isMain: MAIN.includes(name) },
      ...(isShare ? shareMargins(real) : { margin: margin * (real || 1), tolerance: 2 * margin * (real || 1) }),
      ...(isLapse && { margin: ALLOWED_LAPSES }),
      fault: `${faults[simulated > real ? 0 : 1]} ${figures}`,
      doubt: (reach) => `${quoted(label)} could be off by up to ${isShare ? points(reach) : amountText(reach)}`,
    },
  ];
}

function successFigure({ real: theirs, simulated: ours, gap }: Rates, system?: string): Figure[] {
  if (!gap || !theirs || !ours) return [];
  const [real, simulated] = [theirs.measure.value, ours.measure.value];
  const agent = system === undefined ? 'the agent' : quoted(system);
  const isMain = system === undefined;
  return [
    {
      ...{ name: isMain ? 'success' : `success of ${system}`, real, simulated, gap, isMain, isOutcome: true },
      ...{ margin: 0.05, tolerance: isMain ? 0.15 : 0.25 },
      fault: `makes ${agent} look ${simulated > real ? 'better' : 'worse'} than it is ${against(`${percent(simulated)} success`, percent(real))}`,
      doubt: (reach) => `the success of ${agent} could be off by up to ${points(reach)}`,
    },
  ];
}

/** Tasks whose success varies less than this, 15 points either way, are much alike for people. */
const ALIKE_TASKS = 0.15 ** 2;

function taskFigure({ real: theirs, simulated: ours, gap }: Rates): Figure[] {
  if (!gap || !theirs || !ours || theirs.measure.value < ALIKE_TASKS) return [];
  const [real, simulated] = [theirs.measure.value, ours.measure.value];
  const how = simulated < real ? 'does not find the same tasks hard as people do' : 'overstates how much tasks differ';
  return [
    {
      ...{ name: 'tasks', real, simulated, gap, margin: 0.3 * real, tolerance: 0.7 * real, isOutcome: true },
      fault: `${how} (it shows ${percent(Math.max(0, simulated / real))} of their differences between tasks)`,
      doubt: (reach) => `the differences between tasks could be off by up to ${percent(reach / real)}`,
    },
  ];
}

function discriminatorFigure({ discrimination }: Study): Figure[] {
  if (!discrimination) return [];
  const { auc, gap, cues } = discrimination;
  const cue = cues[0] && cues[0].auc >= 0.6 ? `, most by ${quoted(cues[0].label.toLowerCase())}` : '';
  return [
    {
      ...{ name: 'discriminator', real: 0.5, simulated: auc.value, gap, isOneSided: true, isMain: true },
      ...{ margin: 0.1, tolerance: 0.2 },
      fault: `can be told from people (AUC ${auc.value.toFixed(2)}${cue})`,
      doubt: (reach) => `a discriminator’s AUC could be up to ${Math.min(1, 0.5 + reach).toFixed(2)}`,
    },
  ];
}

export function figuresOf(study: Study): Figure[] {
  const { features, outcomes } = study;
  const systems = outcomes?.bySystem ?? [];
  return [
    ...successFigure(outcomes?.success ?? {}),
    ...FEATURE_NAMES.flatMap((name) => featureFigure(name, features[name] ?? {})),
    ...discriminatorFigure(study),
    ...(systems.length > 1 ? systems.flatMap(([system, rates]) => successFigure(rates, system)) : []),
    ...taskFigure(outcomes?.tasks ?? {}),
  ];
}
