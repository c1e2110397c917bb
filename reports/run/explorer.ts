// An evaluation's targets, as cases to read.
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { oneLine } from '../../src/base/strings.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Marked } from '../../src/scoring/answer-set.js';
import type { Fault, Verdict } from '../../src/scoring/verdict/verdict.js';
import type { Case } from '../../src/tasks/target.js';
import { fieldsOf, newFieldsOf } from '../../src/trace/content.js';
import type { Scene } from '../../src/trace/event.js';
import { type Choice, isChoice, optionText } from '../../src/trace/questions/choice.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { optionsNamed, optionsOf } from '../../src/trace/questions/options.js';
import { isRate, kindOf, type Question, scenarioOf, type Taxonomy, wordsIn } from '../../src/trace/taxonomy.js';
import { plainTime } from '../../src/trace/time-text.js';
import { textIn } from '../../src/trace/values.js';
import { leadsOf, signOf, type Way } from '../cases/leads.js';
import { absenceOf } from '../cases/tries.js';
import type { AnswerRow, Casebook, Entry, Outcome } from '../cases/types.js';
import { formatNumber, PERCENT } from '../format.js';

const LAST_TURNS = 6;
const MOST_OPTIONS = 30;
/** A number that earns less than this, of 100, is a miss. */
const LEAST_CREDIT = 75;
/** The middle of a judge's scale. A message marked below it is a miss. */
const LEAST_MARK = 5.5;
/** An answer that was drawn against its own stated chance is still a miss. */
const LEAST_GAP = 0.001;

const short = (value: number): number => Number(value.toPrecision(3));

/** By key. Where two scenarios use one label, each names its scenario. */
export function questionLabels({ scenarios }: Taxonomy): Record<string, string> {
  const all = scenarios.flatMap(({ key: scenario, questions }) =>
    questions.map(({ key, label }) => ({ key, scenario, label: wordsIn(label, 'en') })),
  );
  return Object.fromEntries(
    [...groupBy(all, ({ label }) => label).values()].flatMap((alike) =>
      alike.map(({ key, scenario, label }) => [key, alike.length > 1 ? `${label} (${scenario})` : label]),
    ),
  );
}

export function answerText(question: Question, scene: Scene, answer: Answer | undefined): string {
  if (typeof answer === 'boolean') return answer ? 'yes' : 'no';
  if (typeof answer === 'number') return String(Math.round(answer * 100) / 100);
  if (answer === undefined || !isChoice(question)) return answer ?? '';
  const taken = optionsNamed(question, scene, answer).map((option) => optionText(question, option));
  return taken.join('\n') || 'nothing';
}

function meanMark(prediction: Marked | undefined, key: string): number | undefined {
  const marks = Object.values(prediction?.marks?.[key] ?? {});
  return marks.length > 0 ? sumBy(marks, Number) / marks.length : undefined;
}

/** An answer with the chance of a yes, the stated range of an amount, or the judge's mean mark. */
export function statedText(question: Question, scene: Scene, prediction: Marked | undefined): string {
  const { key } = question;
  const text = answerText(question, scene, prediction?.answers[key]);
  const chance = prediction?.probabilities?.[key];
  if (chance !== undefined) {
    const own = answerText(question, scene, prediction?.own?.[key]);
    return `${text} (${formatNumber(100 * chance, PERCENT)}${own && own !== text ? `, drawn; it said ${own}` : ''})`;
  }
  const stated = prediction?.quantiles?.[key];
  if (stated) return `${text} (${[stated[0], stated[2]].map((end) => answerText(question, scene, end)).join(' to ')})`;
  const mark = meanMark(prediction, key);
  return mark === undefined ? text : `${text} (marked ${formatNumber(mark, { digits: 1 })} of 10)`;
}

function outcomeOf(question: Question, target: Case, given: Marked | undefined): [Outcome, number?] {
  const kind = kindOf(question);
  const [truth = '', answer] = [target.truth[question.key], given?.answers[question.key]];
  if (!kind.is(answer)) return ['unanswered'];
  if (truth === '') return ['open'];
  if (question.kind === 'text') {
    const mark = meanMark(given, question.key);
    return [mark === undefined ? 'ungraded' : mark < LEAST_MARK ? 'miss' : 'hit'];
  }
  const pair = kind.grade(question, { truth, answer, target });
  if (isRate(question)) {
    if (pair.answer === pair.truth) return ['hit'];
    const size = Math.abs((given?.probabilities?.[question.key] ?? pair.answer) - pair.truth);
    return ['miss', short((pair.answer - pair.truth) * Math.max(size, LEAST_GAP))];
  }
  const gap = isChoice(question) ? 100 - (pair.credit ?? 0) : pair.answer - pair.truth;
  return [pair.credit === undefined ? 'ungraded' : pair.credit < LEAST_CREDIT ? 'miss' : 'hit', short(gap)];
}

/** The options that the simulator thinks likeliest come first, since a long slate is cut short. */
function slateText(question: Choice, scene: Scene, prediction: Marked | undefined): string {
  const chances = prediction?.chances?.[question.key];
  const options = optionsOf(question, scene).map((option, place) => ({ option, place, chance: chances?.[place] ?? 0 }));
  const lines = options
    .sort((a, b) => b.chance - a.chance)
    .slice(0, MOST_OPTIONS)
    .map(
      ({ option, place, chance }) =>
        `[${place + 1}] ${optionText(question, option)}${chances ? ` (${formatNumber(100 * chance, PERCENT)})` : ''}`,
    );
  return [...lines, ...(options.length > MOST_OPTIONS ? [`and ${options.length - MOST_OPTIONS} more`] : [])].join('\n');
}

/** What was shown, with its title first. */
export function sceneLines(taxonomy: Taxonomy, scene: Scene, prediction: Marked | undefined): [string, string][] {
  const scenario = scenarioOf(taxonomy, scene.scenario);
  const slates = new Map(scenario.questions.filter(isChoice).map((question) => [question.slate, question]));
  const fields = [...fieldsOf(scene.context, scenario), ...newFieldsOf(scene.context, scenario)]
    .toSorted((a, b) => Number(b.field.role === 'title') - Number(a.field.role === 'title'))
    .map(({ key, field, value }): [string, string] => {
      const choice = slates.get(key);
      return [
        field.label && field.key === key ? wordsIn(field.label, 'en') : key,
        choice ? slateText(choice, scene, prediction) : textIn(value),
      ];
    });
  const lines: [string, string][] = [
    ...fields,
    ['scenario', fields.length === 0 && !scene.item ? wordsIn(scenario.label, 'en') : ''],
    ['item id', fields.some(([, text]) => text === scene.item) ? '' : (scene.item ?? '')],
    ['time', scene.timeText && plainTime(scene)],
    ...(scene.turns ?? []).slice(-LAST_TURNS).map(({ role, text }): [string, string] => [role, text]),
  ];
  return lines.filter(([, text]) => text !== '');
}

export function targetEntry(run: EvalRun, target: Case): Entry {
  const { id, scene, truth } = target;
  const prediction = run.predictions.get(id);
  const reasoning = run.reasonings?.get(id);
  const absence = prediction === undefined && !run.complete ? absenceOf(run, id) : undefined;
  return {
    title: id,
    keys: [target.user, scene.scenario],
    scene: sceneLines(run.taxonomy, scene, prediction),
    answers: target.questions.map(
      (question): AnswerRow => [
        question.key,
        statedText(question, scene, prediction),
        answerText(question, scene, truth[question.key]),
        ...(absence?.[1] === 'open' ? (['open'] as const) : outcomeOf(question, target, prediction)),
      ],
    ),
    before: (run.shown.get(id)?.before ?? []).map(oneLine),
    ...(reasoning && { reasoning }),
    ...(absence && { tags: [absence] }),
  };
}

function wayTo(fault: Fault, check: string, labels: Record<string, string>): Way {
  const { form, questions } = fault;
  const [key = ''] = questions;
  if (form === 'skipped') return { result: `Unanswered: ${labels[key] ?? key}`, note: 'It gave no answer on these.' };
  if (check === 'rates' && form !== 'spread') {
    const sign = signOf(fault);
    const isFlag = form === 'rate' || form === 'pool';
    const how = isFlag
      ? `it said ${sign > 0 ? 'yes and the user did not' : 'no and the user did it'}, the surest first`
      : `its answer was too ${sign > 0 ? 'high' : 'low'}, the furthest first`;
    return { questions, sign, note: `Here ${how}.` };
  }
  if (check === 'people')
    return { questions, isByPerson: true, note: 'Its errors by user. Those whom it misjudges most come first.' };
  return { questions, note: 'This fault lies in how answers vary, so no one case shows it. Here it erred most.' };
}

export function targetCases(run: EvalRun, scores?: { verdict: Verdict }): Casebook {
  const labels = questionLabels(run.taxonomy);
  const isTable = run.settings.table !== undefined;
  return {
    title: 'Targets',
    about:
      "A percentage is the stated chance of a yes, and a range is the stated 10% to 90%. A number is a miss when it is off by over a quarter of its scale, such as a video's duration, and a message when the judge marks it under 5.5.",
    ...{ filters: ['User', 'Scenario'], labels, isTimeline: !isTable },
    leads: leadsOf(scores?.verdict, (fault, check) => wayTo(fault, check, labels)),
    size: run.cases.length,
    entryAt: (place) => targetEntry(run, at(run.cases, place)),
  };
}
