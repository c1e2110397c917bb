import { FLOOR_VERSION } from '../floor/forecast.js';
import type { Interval } from '../inference.js';
import { roundedFigure } from '../measure.js';
import type { CheckOptions } from './probe.js';
import type { Series } from './series.js';
import { type Lack, skillOf } from './skill.js';
import { totalsOf } from './totals.js';
import { noVerdict, type Verdict, verdictOf } from './verdict.js';

export interface SkillDetails {
  /** The version of the floor. */
  floor: number;
  /** A component with no proper score has a null value, and says what it lacks. */
  components: Record<string, { value: number | null; interval: Interval | null; lacks?: Lack }>;
}

export interface VerdictScores {
  /** 0 is the floor, and 100 makes no error. Null unless every component has a proper score. */
  skill: number | null;
  skillInterval: Interval | null;
  skills: SkillDetails;
  verdict: Verdict;
}

export function verdictScores(series: readonly Series[], options: CheckOptions = {}): VerdictScores {
  const { measure, components } = skillOf(series);
  const { value, interval } = roundedFigure(measure);
  const figures = [...components].map(([name, own]) => [
    name,
    typeof own === 'string' ? { value: null, interval: null, lacks: own } : roundedFigure(own),
  ]);
  return {
    skill: value,
    skillInterval: interval,
    skills: { floor: FLOOR_VERSION, components: Object.fromEntries(figures) },
    verdict: verdictOf(totalsOf(series, options)),
  };
}

/** On targets that were chosen by their outcomes, a perfect simulator looks too inactive, and no score is proper. */
export function withheldScores(): VerdictScores {
  const verdict = noVerdict(
    'Whether this simulator can be trusted could not be told: the official protocol favours events on which users acted. Run it with --protocol strict.',
    'It needs a fair sample of events.',
  );
  return { ...verdictScores([]), verdict };
}
