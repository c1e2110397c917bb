import { groupBy, remembered } from '../../src/base/collections.js';
import { type Study, studyOf } from '../../src/dialogue/study.js';
import { type Judged, judgedOf, type TalkVerdict, verdictOfSeveral, verdictOfStudy } from '../../src/dialogue/talk.js';
import { inKeyOrder } from '../../src/scoring/inference.js';
import type { DialogueAuditRun } from './types.js';

export interface Decided {
  study: Study;
  /** None where the study is of several simulators together. */
  judged: Judged[];
  verdict: TalkVerdict;
}

export interface Studies {
  whole: Decided;
  /** By name, where there are several. */
  simulators: (readonly [string, Decided])[];
}

const UNNAMED = 'unnamed';
const known = new WeakMap<DialogueAuditRun['sides'], Studies>();

export function studiesOf({ sides, settings }: DialogueAuditRun): Studies {
  return remembered(known, sides, () => {
    const decided = (study: Study): Decided => {
      const judged = judgedOf(study);
      return { study, judged, verdict: verdictOfStudy(study, judged) };
    };
    const study = studyOf(sides.real, sides.simulated, settings.allSystems);
    const groups = inKeyOrder(groupBy(sides.simulated, ({ simulator = UNNAMED }) => simulator));
    if (groups.length < 2) return { whole: decided(study), simulators: [] };
    const simulators = groups.map(
      ([name, own]) => [name, decided(studyOf(sides.real, own, settings.allSystems))] as const,
    );
    const verdict = verdictOfSeveral(simulators.map(([name, own]) => [name, own.verdict]));
    return { whole: { study, judged: [], verdict }, simulators };
  });
}
