import { sumBy } from '../../src/base/collections.js';
import { counted, oneLine, shorten, withCommas } from '../../src/base/strings.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Marked } from '../../src/scoring/answer-set.js';
import type { Graded, Row } from '../../src/scoring/grade.js';
import type { Case } from '../../src/tasks/target.js';
import { fieldsOf } from '../../src/trace/content.js';
import { type Choice, optionText, ownChoices } from '../../src/trace/questions/choice.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { optionsOf } from '../../src/trace/questions/options.js';
import { isRate, type Question, scenarioOf, wordsIn } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';
import { formatNumber } from '../format.js';
import { packed } from '../render/html-parts.js';
import type { Entry, Outcome, Section } from '../report.js';

/** With the chart libraries and the rest of the page, a report then stays under 10 MB. */
const MOST_PACKED_BYTES = 7.5e6;
/** More would be slow to open. */
const MOST_CHARACTERS = 16e6;
/** Texts are cut to the first of these lengths at which every target fits. */
const TEXT_LENGTHS = [1200, 400, 160, 80, 40] as const;
const TRIAL_TARGETS = 200;
const MOST_OPTIONS = 30;
const LAST_TURNS = 6;
/** A number that earns less than this, of 100, is a miss. */
const LEAST_CREDIT = 75;

/** By question and target, as the scores have them. */
type Rows = ReadonlyMap<string, ReadonlyMap<string, Row>>;

function outcomeOf({ kind }: Question, row: Row | undefined): Outcome {
  if (!row || kind === 'text') return 'open';
  if (isRate({ kind })) return row.answer === row.truth ? 'hit' : 'miss';
  if (row.credit === undefined) return 'open';
  return row.credit < LEAST_CREDIT ? 'miss' : 'hit';
}

function answerText(answer: Answer | undefined, length: number): string {
  if (typeof answer === 'boolean') return answer ? 'yes' : 'no';
  if (typeof answer === 'number') return String(Math.round(answer * 100) / 100);
  return oneLine(shorten(answer ?? '', length));
}

/** The chance of a yes, or the judge's mean mark. */
function remarkOn(key: string, prediction: Marked | undefined): string {
  const chance = prediction?.probabilities?.[key];
  if (chance !== undefined) return ` (${formatNumber(100 * chance, { digits: 1, style: 'percent' })})`;
  const marks = Object.values(prediction?.marks?.[key] ?? {});
  return marks.length > 0 ? ` (marked ${formatNumber(sumBy(marks, Number) / marks.length, { digits: 1 })} of 10)` : '';
}

/** The options that the simulator thinks likeliest come first, since a long slate is cut short. */
function slateText(question: Choice, scene: Case['scene'], prediction: Marked | undefined): string {
  const chances = prediction?.chances?.[question.key];
  const options = optionsOf(question, scene).map((option, place) => ({ option, place, chance: chances?.[place] ?? 0 }));
  return options
    .sort((a, b) => b.chance - a.chance)
    .slice(0, MOST_OPTIONS)
    .map(
      ({ option, place, chance }) =>
        `[${place + 1}] ${optionText(question, option)}${chances ? ` (${formatNumber(100 * chance, { digits: 1, style: 'percent' })})` : ''}`,
    )
    .join(' · ');
}

function entryOf(run: EvalRun, rows: Rows, target: Case, length: number): Entry {
  const { scene } = target;
  const scenario = scenarioOf(run.taxonomy, scene.scenario);
  const prediction = run.predictions.get(target.id);
  const cut = (text: string): string => oneLine(shorten(text, length));
  const slates = new Map(
    ownChoices(target).map((question) => [question.slate, slateText(question, scene, prediction)]),
  );
  const fields = fieldsOf(scene.context, scenario)
    .toSorted((a, b) => Number(b.field.role === 'title') - Number(a.field.role === 'title'))
    .map(({ key, field, value }): [string, string] => [
      field.label && field.key === key ? wordsIn(field.label, 'en') : key,
      cut(slates.get(key) ?? textIn(value)),
    ]);
  const turns = (scene.turns ?? []).slice(-LAST_TURNS);
  return {
    title: target.id,
    keys: [target.user, scene.scenario],
    scene: [
      ...fields,
      ...(fields.length === 0 ? [['scenario', wordsIn(scenario.label, 'en')] as const] : []),
      ['time', scene.timeText],
      ...turns.map(({ role, text }) => [role, cut(text)] as const),
    ],
    answers: target.questions.map((question) => {
      const answer = prediction?.answers[question.key];
      return [
        question.key,
        answerText(answer, length) + remarkOn(question.key, prediction),
        answerText(target.truth[question.key], length),
        answer === undefined ? 'unanswered' : outcomeOf(question, rows.get(question.key)?.get(target.id)),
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
export function explorerSection(run: EvalRun, graded: readonly Graded[]): Section {
  function entriesOf(targets: readonly Case[]): (length: number) => Entry[] {
    const ids = new Set(targets.map(({ id }) => id));
    const rows = new Map(
      graded.map(({ key, rows }) => [key, new Map(rows.filter(({ id }) => ids.has(id)).map((row) => [row.id, row]))]),
    );
    return (length) => targets.map((target) => entryOf(run, rows, target, length));
  }
  const trial = evenly(run.cases, TRIAL_TARGETS);
  const tried = entriesOf(trial);
  const room = (length: number): number => {
    const json = JSON.stringify(tried(length));
    return Math.floor(trial.length * Math.min(MOST_PACKED_BYTES / packed(json).length, MOST_CHARACTERS / json.length));
  };
  const length = TEXT_LENGTHS.find((candidate) => room(candidate) >= run.cases.length);
  const targets = length ? run.cases : evenly(run.cases, room(TEXT_LENGTHS[3]));
  const sentences = [
    'Open a target for its scene, its raw answers beside the truth, and the events just before it.',
    'A percentage is the stated chance of a yes.',
    "A number is a miss when it is off by more than a quarter of its scale, such as a video's duration.",
    targets.length < run.cases.length &&
      `To keep this file small, it lists ${counted(targets.length, 'target')}, spread evenly over the run's ${withCommas(run.cases.length)}.`,
  ];
  const entries = entriesOf(targets)(length ?? TEXT_LENGTHS[3]);
  return {
    title: 'Targets',
    blocks: [{ kind: 'explorer', about: sentences.filter(Boolean).join(' '), filters: ['User', 'Scenario'], entries }],
  };
}
