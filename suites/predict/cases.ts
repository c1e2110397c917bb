import type { Casebook } from '../../reports/cases/types.js';
import { targetCases, targetEntry } from '../../reports/run/explorer.js';
import { at } from '../../src/base/collections.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { sceneNameOf } from '../../src/tasks/new-scenes.js';

export function sceneCases(run: EvalRun): Casebook {
  return {
    ...targetCases(run),
    title: 'Answers',
    about: 'Each user’s answer to each scene. A percentage is the stated chance of a yes.',
    filters: ['User', 'Scene'],
    isTimeline: false,
    entryAt(place) {
      const target = at(run.cases, place);
      return { ...targetEntry(run, target), keys: [target.user, sceneNameOf(target)] };
    },
  };
}
