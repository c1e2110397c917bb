import { groupBy } from '../../src/base/collections.js';
import { USE as TALK_USE } from '../../src/dialogue/talk.js';
import type { AnswerScores } from '../../src/scoring/scores.js';
import type { Finding } from '../../src/scoring/verdict/findings.js';
import { sessionsCheck } from '../../src/scoring/verdict/sessions.js';
import type { Lack } from '../../src/scoring/verdict/skill.js';
import { CHECKS } from '../../src/scoring/verdict/totals.js';
import type { CheckResult, Verdict } from '../../src/scoring/verdict/verdict.js';
import { cardSection } from '../card.js';
import { formatFigure, inWords, listed } from '../format.js';
import type { Block, CardLine, Cell, Section, Table } from '../report.js';

const HEADS: Readonly<Record<Finding, string>> = {
  close: 'Fit for',
  fault: 'Not fit for',
  unclear: 'Could not be told:',
  untested: 'Could not be told:',
};

export const MARKS: Readonly<Record<Finding, CardLine['mark']>> = {
  close: 'good',
  fault: 'bad',
  unclear: 'open',
  untested: 'open',
};

type Asked = AnswerScores['questions'];

/** Most data has either choices or other outcomes, and the card does not list what the other sort would need. */
function relevant(checks: Record<string, CheckResult>, questions: Asked): Record<string, CheckResult> {
  const { choices, ...others } = checks;
  if (!choices || !Object.values(questions).some(({ floors }) => floors)) return choices?.tested ? checks : others;
  const isUntested = ({ finding }: CheckResult): boolean => finding === 'untested';
  return Object.values(others).every(isUntested) && Object.values(questions).every(({ real }) => real === undefined)
    ? { choices }
    : checks;
}

/** The card: a line for each use, or for all that share one reason. Files list every fault below it. */
export function verdictSection(
  { checks, personMatch }: { checks: Record<string, CheckResult> } & Partial<Pick<Verdict, 'personMatch'>>,
  questions: Asked = {},
): Section {
  const results = Object.entries(relevant(checks, questions));
  const groups = (Object.keys(HEADS) as Finding[]).flatMap((finding) => {
    const own = results.filter(([, result]) => result.finding === finding);
    return [...groupBy(own, ([, { text }]) => text)].map(([why, alike]) => ({ finding, why, alike }));
  });
  const rows = groups.map(({ finding, why, alike }) => [
    `${HEADS[finding]} ${listed(alike.map(([name, { use }]) => `${use} (${name})`))}`,
    why,
  ]);
  const lines = groups.map(({ finding, why, alike }) => ({
    mark: MARKS[finding],
    finding: `${HEADS[finding]} ${listed(alike.map(([, { use }]) => use))}`,
    why,
    checks: alike.map(([name]) => name),
  }));
  const match =
    !personMatch || personMatch.value === null
      ? undefined
      : `Person match is ${formatFigure({ ...personMatch, digits: 0 })}: 100 acts just like each real user, and 0 treats everyone alike.`;
  const faults = results.flatMap(([, result]) => result.faults.map(({ text }) => [result.use, `It ${text}.`]));
  const list: Block = {
    kind: 'folded',
    summary: 'Every fault',
    blocks: [{ kind: 'table', columns: ['Not fit for', 'Fault'], rows: faults }],
  };
  return cardSection(lines, { rows, note: match, more: faults.length > 0 ? [list] : [] });
}

const USES: Readonly<Record<string, { use: string }>> = { ...CHECKS, sessions: sessionsCheck, talk: { use: TALK_USE } };

/** Such as `faults for personalising`, from the names of the checks that found one. */
export function faultWords(checks: readonly string[] = []): string {
  return checks.length > 0 ? `faults for ${listed(checks.map((name) => USES[name]?.use ?? name))}` : 'no fault found';
}

/** Why there is no skill, and the fix for a run and for answers that were made elsewhere. */
const LACKS: Readonly<Record<Lack, { why: string; run?: string; file?: string }>> = {
  floor: {
    why: 'there is no floor to set them against',
    run: 'To get one at no cost, give the run’s predictions.jsonl to omni score DATA --predictions.',
  },
  answers: { why: 'they are missing, and the other components alone give no headline' },
  chances: {
    why: 'a lone yes or no has no fair score',
    run: 'State probabilities, or draw twice with --repeats 2.',
    file: 'Give "probabilities", or another draw under "second".',
  },
  options: {
    why: 'a lone pick has no fair score',
    run: 'State chances for the options, or draw twice with --repeats 2.',
    file: 'Give "chances", or another draw under "second".',
  },
  draws: {
    why: 'a lone amount has no fair score',
    run: 'State quantiles, or draw twice with --repeats 2.',
    file: 'Give "quantiles", or another draw under "second".',
  },
};

type Skilled = Pick<AnswerScores, 'skill' | 'skills' | 'intervals'>;

export function skillSentence({ skill, skills, intervals }: Skilled, source?: 'run' | 'file'): string[] {
  const interval = intervals.skill;
  if (skill === null) {
    const components = Object.entries(skills.components);
    const lack = (Object.keys(LACKS) as Lack[]).find((each) => components.some(([, { lacks }]) => lacks === each));
    if (!lack) return [];
    const lacking = components.flatMap(([name, { lacks }]) => (lacks === lack ? [name] : []));
    const where = lacking.length < components.length ? ` for ${listed(lacking.map(inWords))}` : '';
    const fix = source && LACKS[lack][source];
    return [`The answers${where} get no skill score: ${LACKS[lack].why}.${fix ? ` ${fix}` : ''}`];
  }
  const [low = 0, high = 0] = interval ?? [];
  const how = low > 0 ? 'predicts better than' : high < 0 ? 'predicts worse than' : 'is not shown to differ from';
  const floor = 'the floor, a simple model of past rates and the scene, which scores 0';
  const figure = formatFigure({ value: skill, interval, digits: 1 });
  return [
    interval
      ? `Its skill is ${figure}: it ${how} ${floor}.`
      : `Its skill is ${figure}, with too few users to tell it from ${floor}.`,
  ];
}

export function skillTable({ skill, skills, intervals }: Skilled): Table[] {
  const components = Object.entries(skills.components);
  if (components.every(([, { value }]) => value === null)) return [];
  const rows = components.map(([name, { value, interval: own }]): Cell[] => [
    name,
    { value, interval: own, digits: 1 },
  ]);
  return [
    {
      kind: 'table',
      columns: ['Component', 'Skill'],
      rows:
        rows.length > 1
          ? [...rows, ['mean', { value: skill, interval: intervals.skill, digits: 1, strong: true }]]
          : rows,
      note: 'Skill is the percentage of the floor’s error that the simulator removes. People are partly random, so even a perfect simulator may score only 5 or 10. For a yardstick, compare it with a run of the built-in simulator.',
    },
  ];
}
