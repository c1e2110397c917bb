import type { Marked } from '../scoring/answer-set.js';
import type { Database } from '../store/database.js';
import { createQuestions, createTable } from '../store/views.js';
import type { Case } from '../tasks/target.js';
import type { Answer } from '../trace/questions/kind.js';
import type { Question } from '../trace/taxonomy.js';
import { createChoiceViews } from './choice-views.js';
import type { EvalRun } from './eval-run.js';
import type { Journal } from './journal.js';

const [TEXT, NUMBER] = ['VARCHAR', 'DOUBLE'];
const TARGET = { target_id: TEXT, user_id: TEXT, scenario: TEXT };
const TARGETS = {
  ...TARGET,
  event_index: 'INTEGER',
  time: 'TIMESTAMP',
  time_text: TEXT,
  item: TEXT,
  context: 'JSON',
  turns: 'JSON',
  weight: NUMBER,
  past_events: 'INTEGER',
  recalled_events: 'INTEGER',
  prompt_tokens: 'INTEGER',
};
const GIVEN = {
  answered: 'BOOLEAN',
  truth: NUMBER,
  answer: NUMBER,
  probability: NUMBER,
  truth_text: TEXT,
  answer_text: TEXT,
};
const ASKED = { ...TARGET, question: TEXT, kind: TEXT, weight: NUMBER, ...GIVEN };
const ANSWERS = {
  ...ASKED,
  repeat: 'INTEGER',
  marks: 'JSON',
  calibrated_answer: NUMBER,
  calibrated_probability: NUMBER,
};

const asNumber = (answer?: Answer): number | undefined =>
  typeof answer === 'string' || answer === undefined ? undefined : Number(answer);
const asText = (answer?: Answer): string | undefined => (typeof answer === 'string' ? answer : undefined);

function targetRow({ id, user, index, scene, weight, pastSize }: Case, { shown }: EvalRun): object {
  return {
    target_id: id,
    user_id: user,
    scenario: scene.scenario,
    event_index: index,
    time: new Date(scene.time).toISOString().slice(0, -1),
    time_text: scene.timeText,
    item: scene.item,
    context: scene.context,
    turns: scene.turns,
    weight,
    past_events: pastSize,
    recalled_events: shown.get(id)?.events,
    prompt_tokens: shown.get(id)?.tokens,
  };
}

function answerRow({ id, user, scene, weight, truth }: Case, { key, kind }: Question, given?: Marked): object {
  const answer = given?.answers[key];
  return {
    target_id: id,
    user_id: user,
    scenario: scene.scenario,
    question: key,
    kind,
    weight,
    answered: answer !== undefined,
    truth: asNumber(truth[key]),
    answer: asNumber(answer),
    probability: given?.probabilities?.[key],
    truth_text: asText(truth[key]) || undefined,
    answer_text: asText(answer),
    marks: given?.marks?.[key],
  };
}

function* answerRows({ cases, repeats, calibrated }: EvalRun): Iterable<object> {
  for (const [place, answers] of repeats.entries()) {
    for (const target of cases) {
      const fitted = place === 0 ? calibrated?.get(target.id) : undefined;
      for (const question of target.questions) {
        yield {
          ...answerRow(target, question, answers.get(target.id)),
          repeat: place + 1,
          calibrated_answer: asNumber(fitted?.answers[question.key]),
          calibrated_probability: fitted?.probabilities?.[question.key],
        };
      }
    }
  }
}

function* baselineRows({ cases, floors }: EvalRun): Iterable<object> {
  for (const [baseline, answers] of Object.entries(floors)) {
    for (const target of cases) {
      for (const question of target.questions)
        yield { baseline, ...answerRow(target, question, answers.get(target.id)) };
    }
  }
}

/** Makes the views of an evaluation that users query, and gives their names, the main one first. */
export async function createRunViews(db: Database, run: EvalRun): Promise<string[]> {
  const { name, release, command, complete, settings, usage } = run;
  const about = { name: TEXT, release: TEXT, command: TEXT, complete: 'BOOLEAN', settings: 'JSON', usage: 'JSON' };
  await createTable(db, 'answers', ANSWERS, answerRows(run));
  await createTable(
    db,
    'targets',
    TARGETS,
    run.cases.map((target) => targetRow(target, run)),
  );
  await createTable(db, 'baselines', { baseline: TEXT, ...ASKED }, baselineRows(run));
  await createQuestions(db, run.taxonomy, settings.data.language, run.questions);
  await createTable(db, 'run', about, [{ name, release, command, complete, settings, usage }]);
  return ['answers', 'targets', 'baselines', ...(await createChoiceViews(db, run)), 'questions', 'run'];
}

/** Any other kind of run is seen as the records that it keeps. */
export async function createJournalView(db: Database, journal: Journal): Promise<string[]> {
  const records = journal
    .types()
    .flatMap((type) => [...journal.all(type)].map(([key, value]) => ({ type, key, value })));
  await createTable(db, 'journal', { type: TEXT, key: TEXT, value: 'JSON' }, records);
  return ['journal'];
}
