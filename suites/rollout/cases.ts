// Each session as one case: the simulator's steps, beside what the person did at the same depth.
import { leadsOf, signOf, type Way } from '../../reports/cases/leads.js';
import { absenceOf } from '../../reports/cases/tries.js';
import type { AnswerRow, Casebook, Entry, Turn } from '../../reports/cases/types.js';
import { questionLabels, sceneLines, statedText } from '../../reports/run/explorer.js';
import { at, sumBy } from '../../src/base/collections.js';
import { counted } from '../../src/base/strings.js';
import type { Deeds } from '../../src/scoring/survival.js';
import type { Activity } from '../../src/scoring/verdict/sessions.js';
import type { Fault } from '../../src/scoring/verdict/verdict.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { plainTime } from '../../src/trace/time-text.js';
import type { RolloutScores } from './scores.js';
import { activitiesIn, deedsOf, questionsAt } from './steps.js';
import type { Rollout, RolloutRun, SessionCase } from './types.js';

/** No question has a space in its key. */
const LENGTH = 'session length';

const ENDINGS: Readonly<Record<Rollout['ended'], string>> = {
  user: 'The simulator left',
  environment: 'The environment ended it',
  cap: 'It reached the cap',
  failure: 'A step failed',
};

const short = (value: number): number => Math.round(value * 100) / 100;

function meanOf(steps: readonly Deeds[], key: string): number | undefined {
  const known = steps.flatMap((deeds) => deeds[key] ?? []);
  return known.length > 0 ? sumBy(known, Number) / known.length : undefined;
}

function personText(deeds: Deeds, activities: readonly Activity[]): string {
  const did = activities.flatMap(({ key, label, type }) => {
    const value = deeds[key] ?? undefined;
    return value === undefined ? [] : type !== 'flag' ? `${label} ${short(value)}` : value ? label : [];
  });
  return [...did, deeds[LEAVES] ? 'left' : deeds[LEAVES] === 0 ? 'stayed' : []].flat().join(', ');
}

function entryOf(
  run: RolloutRun,
  { id, user, time, real }: SessionCase,
  activities: readonly Activity[],
  labels: Record<string, string>,
): Entry {
  const { taxonomy } = run;
  const rollout = run.rollouts.get(id);
  const start = ['Start', plainTime({ time, precision: 'second' })] as const;
  if (!rollout)
    return { title: id, keys: [user, ''], scene: [start], answers: [], before: [], tags: [absenceOf(run, id)] };
  const { steps, ended, failure } = rollout;
  const free = steps.map(({ scene, answers }) => deedsOf(questionsAt(scene, taxonomy), answers));
  // A session that was cut short is known only to be longer than its steps.
  const [isOver, hasLeft] = [ended === 'user' || ended === 'environment', real.at(-1)?.[LEAVES] === 1];
  const gap = steps.length + Number(!isOver) - real.length - Number(!hasLeft);
  const isKnown = gap > 0 ? hasLeft : gap < 0 ? isOver : hasLeft && isOver;
  const lengthText = (count: number, isWhole: boolean): string => `${isWhole ? '' : 'over '}${counted(count, 'step')}`;
  const [ours, theirs] = [lengthText(steps.length, isOver), lengthText(real.length, hasLeft)];
  const means = activities.flatMap(({ key, type }): AnswerRow[] => {
    const [answer, truth] = [meanOf(free, key), meanOf(real, key)];
    const text = (mean?: number): string =>
      mean === undefined ? '' : type === 'flag' ? `${Math.round(100 * mean)}% of steps` : `${short(mean)} a step`;
    if (answer === undefined || truth === undefined)
      return answer === truth ? [] : [[key, text(answer), text(truth), 'open']];
    return [[key, text(answer), text(truth), 'open', short(answer - truth)]];
  });
  const turns = steps.flatMap((step, place): Turn[] => [
    {
      side: 'other',
      who: `Step ${place + 1}`,
      text: sceneLines(taxonomy, step.scene, step)
        .map((line) => line.join(': '))
        .join(' · '),
    },
    {
      side: 'subject',
      who: 'Simulator',
      text: questionsAt(step.scene, taxonomy)
        .map((question) => `${labels[question.key]}: ${statedText(question, step.scene, step) || 'no answer'}`)
        .join('\n'),
      note: real[place] && `The person at step ${place + 1}: ${personText(real[place], activities)}`,
    },
  ]);
  const against = gap > 0 ? 'Stayed longer' : gap < 0 ? 'Left sooner' : 'Left with the person';
  return {
    title: id,
    keys: [user, ENDINGS[ended]],
    scene: [
      ['Length', `${ours}, where the person took ${theirs}`],
      start,
      ['Ending', `${ENDINGS[ended]}. ${failure ?? ''}`.trim()],
    ],
    answers: [[LENGTH, ours, theirs, 'open', isKnown ? gap : 0], ...means],
    before: [],
    turns,
    tags: ended === 'failure' ? [['Failed', 'unanswered']] : isKnown ? [[against, 'open']] : [],
  };
}

function wayTo(fault: Fault): Way {
  const { form, questions } = fault;
  const isLeaving = form === 'length' || questions.includes(LEAVES);
  const own = isLeaving ? [LENGTH] : questions;
  if (['tiring', 'drift', 'slope', 'echo'].includes(form))
    return {
      questions: own,
      note: 'This fault lies in how steps follow each other. These sessions differ most from the person’s.',
    };
  const sign = isLeaving && form !== 'length' ? -signOf(fault) : signOf(fault);
  const how = isLeaving
    ? sign > 0
      ? 'stayed longer'
      : 'left sooner'
    : `did ${sign > 0 ? 'more' : 'less'} of it a step`;
  return { questions: own, sign, note: `Here it ${how} than the person, the furthest first.` };
}

export function sessionCases(run: RolloutRun, scores?: RolloutScores): Casebook {
  const labels = { ...questionLabels(run.taxonomy), [LENGTH]: LENGTH };
  const activities = activitiesIn(run.taxonomy).map((each) => ({ ...each, label: labels[each.key as typeof LENGTH] }));
  return {
    title: 'Sessions',
    about: 'Each simulated session begins where a real one did. People are partly random, so one pair shows no fault.',
    filters: ['User', 'Ending'],
    headings: ['In the session', 'Simulator', 'Person'],
    ...{ labels, isTimeline: true, leads: leadsOf(scores?.verdict, wayTo) },
    size: run.cases.length,
    entryAt: (place) => entryOf(run, at(run.cases, place), activities, labels),
  };
}
