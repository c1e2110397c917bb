import { groupBy, remembered } from '../../../src/base/collections.js';
import { mapValues } from '../../../src/base/lazy-map.js';
import { createChoiceFloor } from '../../../src/scoring/choices/floor.js';
import { RANKING_BASELINES } from '../../../src/scoring/choices/scores.js';
import type { FloorForecast } from '../../../src/scoring/floor/forecast.js';
import { type FloorModel, followFloor } from '../../../src/scoring/floor/model.js';
import { floorOf } from '../../../src/scoring/floor/panel.js';
import { SIMPLE_BASELINES, simpleAnswers } from '../../../src/simulators/baselines/simple.js';
import { choiceEvidence } from '../../../src/simulators/baselines/simple-choices.js';
import { createHabits } from '../../../src/simulators/habits.js';
import type { Cue } from '../../../src/simulators/types.js';
import type { Dataset, Manifest } from '../../../src/store/types.js';
import { pastWalker } from '../../../src/tasks/protocol.js';
import { protocolOf } from '../../../src/tasks/resolve.js';
import type { Selection } from '../../../src/tasks/selection.js';
import type { Case, Prediction } from '../../../src/tasks/target.js';

/** One target's answers, by simple baseline. */
export type TargetFloors = Record<string, Prediction>;

/** Follows one user. A floor reads the whole past, so it is the same whatever the run's memory and budget. */
export function followFloors(
  { taxonomy, language }: Manifest,
  seed: number,
): (cue: Omit<Cue, 'budget'>) => Promise<TargetFloors> {
  const habits = createHabits(taxonomy);
  return async ({ target, past, crowd }) => {
    const choices = await choiceEvidence(target, past, crowd);
    const evidence = { habits: habits.catchUp(past), choices, crowd: await crowd.rates(), language, seed, repeat: 0 };
    return Object.fromEntries(
      SIMPLE_BASELINES.map((name) => {
        const prediction = simpleAnswers(name, target, evidence);
        // A long slate's chances are most of a journal, so only the floors that rank options keep theirs.
        const isWhole = !prediction.chances || Object.values(RANKING_BASELINES).includes(name);
        return [name, isWhole ? prediction : { ...prediction, chances: undefined }];
      }),
    );
  };
}

export function byBaseline(floors: ReadonlyMap<string, TargetFloors>): Record<string, ReadonlyMap<string, Prediction>> {
  const [first = {}] = floors.values();
  return Object.fromEntries(Object.keys(first).map((name) => [name, mapValues(floors, (answers) => answers[name])]));
}

/** The official protocol picks targets by their outcomes. No bias or skill can be read from them. */
export function picksByOutcome({ protocol }: Pick<Selection, 'protocol'>): boolean {
  return protocol === 'official';
}

/** Runs on one dataset, as in a sweep, fit the floor once for each start of the history. */
const fitted = new WeakMap<Dataset, Map<string, Promise<FloorModel>>>();

const choiceFloors = new WeakMap<Dataset, ReturnType<typeof createChoiceFloor>>();

/** Gives a follower of one user, for what the floor of skill expects. Its model is fitted on first use. */
export function forecaster(
  dataset: Dataset,
  selection: Selection,
): () => (cue: Pick<Cue, 'target' | 'past'> & Partial<Cue>) => Promise<FloorForecast> {
  const models = remembered(fitted, dataset, () => new Map<string, Promise<FloorModel>>());
  const fit = (): Promise<FloorModel> => floorOf(dataset, protocolOf(dataset.manifest, selection));
  const choiceFloor = remembered(choiceFloors, dataset, createChoiceFloor);
  return () => {
    let follower: ReturnType<typeof followFloor> | undefined;
    return async ({ target, past, crowd }) => {
      follower ??= followFloor(await remembered(models, JSON.stringify(selection.periods), fit));
      return { ...follower(target, past), ...(crowd && (await choiceFloor({ target, past, crowd }))) };
    };
  };
}

/** All that answers made elsewhere are set against. `cases` are in target order. */
export async function floorsOf(
  dataset: Dataset,
  selection: Selection,
  cases: readonly Case[],
): Promise<{ floors: ReturnType<typeof byBaseline>; forecasts: Map<string, FloorForecast> }> {
  const protocol = protocolOf(dataset.manifest, selection);
  const floors = new Map<string, TargetFloors>();
  const forecasts = new Map<string, FloorForecast>();
  for (const [user, targets] of groupBy(cases, (each) => each.user)) {
    const timeline = await dataset.timeline(user);
    const pastOf = pastWalker(protocol, timeline);
    const crowdAt = dataset.crowd(user, timeline, { without: protocol.leftOut, seed: selection.seed });
    const floorsFor = followFloors(dataset.manifest, selection.seed);
    const forecastFor = forecaster(dataset, selection)();
    for (const target of targets) {
      const past = pastOf({ ...target.scene, index: target.index });
      const cue = { target, past, crowd: crowdAt(target.scene.time) };
      floors.set(target.id, await floorsFor(cue));
      if (!picksByOutcome(selection)) forecasts.set(target.id, await forecastFor(cue));
    }
  }
  return { floors: byBaseline(floors), forecasts };
}
