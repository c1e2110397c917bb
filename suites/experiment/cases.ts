import type { ExperimentRun } from '../../analyses/experiments/effects.js';
import type { Casebook, Entry } from '../../reports/cases/types.js';
import { statedText, targetCases, targetEntry } from '../../reports/run/explorer.js';
import { at, once } from '../../src/base/collections.js';

/** Each answer stands beside the same user's to the same scene under the control. */
export function armCases(run: ExperimentRun): Casebook {
  const controls = once(() => {
    const names = new Map(run.tests.map(({ name, arms }) => [name, at(arms, 0).name]));
    return new Map(
      run.cases.flatMap(({ id, occasion, test, arm }) => (names.get(test) === arm ? [[occasion, id]] : [])),
    );
  });
  function entryAt(place: number): Entry {
    const target = at(run.cases, place);
    const { id, user, test, arm, occasion, scene, questions } = target;
    const entry = { ...targetEntry(run, { ...target, truth: {} }), keys: [user, test, arm] };
    const controlId = controls().get(occasion) ?? '';
    if (controlId === id) return { ...entry, tags: entry.tags ?? [['Control', 'open']] };
    const [own, control] = [run.predictions.get(id), run.predictions.get(controlId)];
    const shared = questions.filter(
      ({ key }) => own?.answers[key] !== undefined && control?.answers[key] !== undefined,
    );
    const isChanged = shared.some(({ key }) => own?.answers[key] !== control?.answers[key]);
    return {
      ...entry,
      answers: entry.answers.map(([key, answer, , outcome], row) => [
        key,
        answer,
        statedText(at(questions, row), scene, control),
        outcome,
      ]),
      ...(shared.length > 0 && { tags: [[isChanged ? 'Differs from the control' : 'As under the control', 'open']] }),
    };
  }
  return {
    ...targetCases(run),
    title: 'Answers',
    about: 'Each user’s answer under each arm. A percentage is the stated chance of a yes.',
    filters: ['User', 'Test', 'Arm'],
    headings: ['Question', 'Under this arm', 'Under the control'],
    isTimeline: false,
    entryAt,
  };
}
