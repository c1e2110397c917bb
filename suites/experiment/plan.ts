// The same users and scenes, once under each arm.
import type { Arm, ArmCase, Test } from '../../analyses/experiments/effects.js';
import type { Plan } from '../../engine/types.js';
import { at } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { hashOf } from '../../src/base/hash.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import { quoted } from '../../src/store/tables/table.js';
import { contextOf, type NewScene, planScenes } from '../../src/tasks/new-scenes.js';
import { planCases } from '../../src/tasks/plan.js';
import type { Case } from '../../src/tasks/target.js';
import { appliesTo } from '../../src/trace/scene.js';
import { type Question, scenarioOf, type Taxonomy } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';
import type { PlanAbout } from '../omnibehavior/run/read.js';
import type { Setup } from '../omnibehavior/setup.js';
import { fieldsSetBy, ITEM, listsField } from './arms.js';
import { segmentsOf } from './segments.js';
import { cutField, sightsOf } from './sight.js';

export interface Design {
  tests: readonly Test[];
  /** Left out, the scenes are logged ones. */
  scenes?: readonly NewScene[];
  questions: readonly Question[];
}

export interface ExperimentAbout extends PlanAbout {
  tests: Test[];
  refused: string[];
}

function underArm(base: Case, { scene: set }: Arm, taxonomy: Taxonomy, asked: readonly Question[]): Case {
  const scenario = scenarioOf(taxonomy, base.scene.scenario);
  const itemKey = [ITEM, scenario.item ?? ITEM].find((key) => set[key] !== undefined);
  const item = itemKey === undefined ? base.scene.item : textIn(set[itemKey]) || undefined;
  const renamed = itemKey !== undefined && scenario.item !== undefined && { [scenario.item]: set[itemKey] };
  const given = { ...base.scene.context, ...set, ...renamed, ...(!listsField(scenario, ITEM) && { [ITEM]: null }) };
  const context = contextOf(given, scenario);
  const questions = scenario.questions.filter(
    (question) => asked.some(({ key }) => key === question.key) && appliesTo(question, context),
  );
  // What the user really did belongs to the logged scene, and to no arm.
  return { ...base, scene: { ...base.scene, item, context }, questions, truth: {} };
}

/** Keeps an id's parts apart, whatever a name holds. */
const escaped = (name: string): string => name.replace(/[%/]/g, encodeURIComponent);

/** Every shard plans for all the users, so that each merges the same arms and cuts the same segments. */
export async function planExperiment(setup: Setup & Design, { signal }: Feedback): Promise<Plan<ArmCase>> {
  const { dataset, settings, scenes, questions } = setup;
  const { taxonomy } = dataset.manifest;
  const selection = { ...settings, shard: undefined };
  const { cases: bases } = await (scenes
    ? planScenes(dataset, selection, scenes, { signal })
    : planCases(dataset, selection, { signal }));
  const people = new Map((await dataset.people()).map((person) => [person.id, person]));
  const changed = new Set(fieldsSetBy(setup.tests));
  const segments = segmentsOf(bases, people, taxonomy, changed);
  const sightOf = sightsOf(setup);

  function shownUnder(arm: Arm, test: Test): { cases: Case[]; frames: number[]; look: string } {
    const cases = bases.map((base) => underArm(base, arm, taxonomy, questions));
    const sights = cases.map((each) => sightOf(people.get(each.user) ?? { id: each.user, profile: '' }, each));
    const cut = isLanguageModel(settings.simulator) && sights.map((sight) => cutField(sight, arm.scene)).find(Boolean);
    if (cut) {
      const where = `arm ${quoted(arm.name)}${test.name ? ` of ${quoted(test.name)}` : ''}`;
      throw new InputError(
        `--budget ${settings.budget} would cut off the end of ${quoted(cut)} in ${where}. Raise it, or shorten that field.`,
      );
    }
    return { cases, frames: sights.map(({ frame }) => frame), look: hashOf(sights.map(({ text }) => text)) };
  }

  const about: ExperimentAbout = { taxonomy, questions: [...questions], tests: [], refused: [] };
  const cases: ArmCase[] = [];
  let turns = 0;
  for (const test of setup.tests) {
    signal?.throwIfAborted();
    const all = test.arms.map((arm) => ({ arm, ...shownUnder(arm, test) }));
    const firsts = all.map((own) => all.find(({ look }) => look === own.look) ?? own);
    const distinct = [...new Set(firsts)];
    if (distinct.length < 2) {
      about.refused.push(test.name);
      continue;
    }
    const arms = all.map(({ arm }, place) => {
      const first = at(firsts, place).arm;
      return first === arm ? arm : { ...arm, sameAs: first.name };
    });
    about.tests.push({ name: test.name, arms });
    const longest = bases.map((_, place) => Math.max(...distinct.map(({ frames }) => at(frames, place))));
    for (const [order, { arm, frames, cases: own }] of distinct.entries()) {
      const turn = turns++;
      for (const [place, each] of own.entries()) {
        if (each.questions.length === 0) continue;
        const occasion = test.name ? `${each.id}/${escaped(test.name)}` : each.id;
        cases.push({
          ...{ ...each, id: `${occasion}/${escaped(arm.name)}`, test: test.name, arm: arm.name, turn, occasion },
          reserve: at(longest, place) - at(frames, place) || undefined,
          segments: order === 0 ? at(segments, place) : undefined,
        });
      }
    }
  }
  if (about.tests.length === 0)
    throw new InputError(
      `${settings.simulator.model} would see ${setup.tests.length > 1 ? 'the arms of each test' : 'all the arms'} as the same, so there is nothing to compare. Give two that differ in a field that it is shown.`,
    );
  if (cases.length === 0)
    throw new InputError('None of these scenes is asked that question. Leave out --question, or widen --scenario.');
  return { cases, about };
}
