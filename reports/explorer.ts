import { sumBy } from '../src/base/collections.js';
import { counted, oneLine, shorten } from '../src/base/strings.js';
import type { Run } from '../src/runs/run.js';
import type { Marked } from '../src/scoring/sheet.js';
import type { Answer, Case } from '../src/tasks/target.js';
import { fieldsOf, numberIn, textIn } from '../src/trace/content.js';
import { type Question, scenarioOf, wordsIn } from '../src/trace/taxonomy.js';
import { formatNumber } from './format.js';
import type { Entry, Outcome, Section } from './report.js';

/** With the chart libraries and the rest of the page, a report then stays under 10 MB. */
const MOST_BYTES = 7.5e6;
/** Texts are cut to the first of these lengths at which every target fits. */
const TEXT_LENGTHS = [1200, 400, 160, 80, 40] as const;
const TRIAL_TARGETS = 200;
const LAST_TURNS = 6;
/** The share of a number's scale, such as a video's duration, by which an answer may be off and still be a hit. */
const TOLERANCE = 0.25;

function outcomeOf(question: Question, target: Case, answer: Answer | undefined): Outcome {
  const truth = target.truth[question.key];
  if (answer === undefined) return 'unanswered';
  if (question.kind === 'binary') return answer === truth ? 'hit' : 'miss';
  if (question.kind === 'text') return 'open';
  const scale = typeof question.scale === 'string' ? numberIn(target.scene.context[question.scale]) : question.scale;
  if (!scale || scale < 0) return 'open';
  return Math.abs(Number(answer) - Number(truth)) > TOLERANCE * scale ? 'miss' : 'hit';
}

function answerText(answer: Answer | undefined, length: number): string {
  if (typeof answer === 'boolean') return answer ? 'yes' : 'no';
  if (typeof answer === 'number') return String(Math.round(answer * 100) / 100);
  return oneLine(shorten(answer ?? '', length));
}

/** The chance of a yes, or the judge's mean mark. */
function remarkOn(key: string, prediction: Marked | undefined): string {
  const chance = prediction?.probabilities?.[key];
  if (chance !== undefined) return ` (${Math.round(chance * 100)}%)`;
  const marks = Object.values(prediction?.marks?.[key] ?? {});
  return marks.length > 0 ? ` (marked ${formatNumber(sumBy(marks, Number) / marks.length, { digits: 1 })} of 10)` : '';
}

function entryOf(run: Run, target: Case, length: number): Entry {
  const { scene } = target;
  const scenario = scenarioOf(run.taxonomy, scene.scenario);
  const prediction = run.predictions.get(target.id);
  const cut = (text: string): string => oneLine(shorten(text, length));
  const fields = fieldsOf(scene.context, scenario)
    .toSorted((a, b) => Number(b.field.role === 'title') - Number(a.field.role === 'title'))
    .map(({ key, field, value }): [string, string] => [
      field.label && field.key === key ? wordsIn(field.label, 'en') : key,
      cut(textIn(value)),
    ]);
  const turns = (scene.turns ?? []).slice(-LAST_TURNS);
  return {
    title: target.id,
    keys: [target.user, scene.scenario],
    scene: [
      ...fields,
      ...(fields.length === 0 ? [['Scenario', wordsIn(scenario.label, 'en')] as const] : []),
      ['Time', scene.timeText],
      ...turns.map(({ role, text }) => [role === 'user' ? 'User' : 'Other', cut(text)] as const),
    ],
    answers: target.questions.map((question) => {
      const answer = prediction?.answers[question.key];
      return [
        question.key,
        answerText(answer, length) + remarkOn(question.key, prediction),
        answerText(target.truth[question.key], length),
        outcomeOf(question, target, answer),
      ];
    }),
    before: (run.shown.get(target.id)?.before ?? []).map((event) => oneLine(shorten(event, 2 * length))),
  };
}

function evenly<T>(items: readonly T[], count: number): T[] {
  const step = Math.min(1, count / items.length);
  return items.filter((_, index) => Math.floor((index + 1) * step + 1e-9) > Math.floor(index * step + 1e-9));
}

/** A run's targets to filter and read. Where they would make the page too large, texts are cut, then targets left out. */
export function explorerSection(run: Run): Section {
  const trial = evenly(run.cases, TRIAL_TARGETS);
  const room = (length: number): number => {
    const json = JSON.stringify(trial.map((target) => entryOf(run, target, length))).replaceAll('<', '\\u003c');
    return Math.floor((MOST_BYTES * trial.length) / Buffer.byteLength(json));
  };
  const length = TEXT_LENGTHS.find((candidate) => room(candidate) >= run.cases.length);
  const targets = length ? run.cases : evenly(run.cases, room(TEXT_LENGTHS[3]));
  const sentences = [
    'Open a target for its scene, its raw answers beside the truth, and the events just before it.',
    'A percentage is the stated chance of a yes.',
    "A number is a miss when it is off by more than a quarter of its scale, such as a video's duration.",
    targets.length < run.cases.length &&
      `To keep this file small, it lists ${counted(targets.length, 'target')}, spread evenly over the run's ${run.cases.length.toLocaleString('en-US')}.`,
  ];
  const entries = targets.map((target) => entryOf(run, target, length ?? TEXT_LENGTHS[3]));
  return {
    title: 'Targets',
    blocks: [{ kind: 'explorer', about: sentences.filter(Boolean).join(' '), filters: ['User', 'Scenario'], entries }],
  };
}
