// All that is measured of one simulator's dialogues beside people's.
import { isEnglish, isLatin } from '../text/english.js';
import { isUsersEnding } from './dialogue.js';
import { type Discrimination, discriminate, sampleOf } from './discriminator.js';
import { FEATURE_NAMES, type FeatureName, featureOf } from './features.js';
import { type ClusterSums, gapOf, levelOf, partsOf, sumsOf } from './gaps.js';
import { type Outcomes, outcomesOf, type Rates } from './outcomes.js';
import { type Row, type Sides, sidesOf } from './sides.js';
import type { Spoken } from './spoken.js';

export interface Study extends Sides {
  /** One that neither side could show is absent. */
  features: Partial<Record<FeatureName, Rates>>;
  realSums: ClusterSums[];
  discrimination?: Discrimination;
  outcomes?: Outcomes;
}

const DIALOGUES_TO_TELL = 200;
const isChinese = (text: string): boolean =>
  !isLatin(text) && /\p{Script=Han}/u.test(text) && !/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text);

/** In another language a list finds nothing on either side, which would pass for a likeness. */
function listsCanRead(rows: readonly Row[]): boolean {
  const texts = sampleOf(rows, DIALOGUES_TO_TELL).flatMap(({ spoken }) => spoken.turns);
  const others = texts.filter((text) => !isChinese(text));
  return others.length <= texts.length / 2 || isEnglish(others);
}

export function studyOf(real: readonly Spoken[], simulated: readonly Spoken[], allSystems = false): Study {
  const sides = sidesOf(real, simulated, allSystems);
  const [realSums, simulatedSums] = [sumsOf(sides.real), sumsOf(sides.simulated)];
  // Either side may be too terse to show its language.
  const hasLists = [sides.real, sides.simulated].some((rows) => rows.length > 0 && listsCanRead(rows));
  if (!hasLists)
    sides.notes.push('The word lists read only English and Chinese, so the features that rest on them are left out.');
  const features = FEATURE_NAMES.flatMap((name, place): [FeatureName, Rates][] => {
    const { isShare, isListed } = featureOf(name);
    if (isListed && !hasLists) return [];
    const [theirs, ours] = [realSums, simulatedSums].map((sums) => levelOf(partsOf(sums, place), isShare));
    // A log that does not say who ended a dialogue can show no early stop.
    if (name === 'earlyStop' && !sides.real.some(({ spoken }) => isUsersEnding(spoken.ended)))
      return ours ? [[name, { simulated: ours }]] : [];
    return theirs || ours ? [[name, { real: theirs, simulated: ours, gap: gapOf(theirs, ours, isShare) }]] : [];
  });
  return {
    ...sides,
    features: Object.fromEntries(features),
    realSums,
    discrimination: discriminate(sides.real, sides.simulated),
    outcomes: outcomesOf(sides),
  };
}
