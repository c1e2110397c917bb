// Turns rows, each an option with a yes or a no, into events that each hold a choice.

import { at } from '../../../base/collections.js';
import { InputError } from '../../../base/errors.js';
import { parseWith } from '../../../base/read.js';
import { takenField } from '../../../trace/questions/options.js';
import { LEAVES } from '../../../trace/sessions.js';
import { type Scenario, Taxonomy } from '../../../trace/taxonomy.js';
import type { Uses } from '../column-uses.js';
import type { Findings } from '../findings.js';
import type { Preset } from '../recipe.js';
import type { Leak } from '../screen/screen.js';
import { keyOf, quoted } from '../table.js';
import { type ChoicePlan, choicesIn, type Fold, type Folding, fieldKey } from './folding.js';
import { foldNextItems } from './next-item.js';
import { foldSlates } from './slates.js';

/** What an import stores its rows by. */
export interface Stored {
  uses: Uses;
  findings: Findings;
  taxonomy: Taxonomy;
  /** Some rows of whole users, as they are stored. */
  mend(rows: string): string;
}

/** The user's taxonomy as it applies to rows, where an option's fields are still the scene's. */
export function beforeFolding(taxonomy: Taxonomy): Taxonomy {
  const scenarios = taxonomy.scenarios.map((scenario) => {
    const choices = choicesIn({ ...taxonomy, scenarios: [scenario] });
    const own = scenario.fields.filter(({ key }) => !choices.some(({ slate }) => slate === key));
    return { ...scenario, fields: [...own, ...choices.flatMap(({ fields }) => fields)] };
  });
  return { ...taxonomy, scenarios };
}

function wordsOf({ several, none, order }: Fold, label: string): object {
  if (order === 'sampled')
    return {
      label: { en: 'took', zh: '选择了' },
      text: { en: 'Which of the options comes next for the user?', zh: '用户接下来会选择哪一个选项？' },
    };
  const [en, zh] = [several ? 'options' : 'option', several ? '哪些' : '哪一个'];
  return {
    text: {
      en: `For which ${en}${none ? ', if any,' : ''} will "${label}" be true?`,
      zh: `${zh}选项的“${label}”会是“是”？${none ? '也可能一个都没有。' : ''}`,
    },
  };
}

function withChoice(scenario: Scenario, slate: string, fold: Fold, { uses, plan }: Folding, preset?: Preset): object {
  const keysOf = (places: readonly number[]): string[] => places.map((place) => at(uses.scene, place).key);
  const [ofOptions, withheld] = [keysOf(fold.fields), keysOf(fold.withheld)];
  const { item, ...rest } = scenario;
  const { several, none, order } = fold;
  const offered = { context: [slate], is: 'filled' };
  const questions = scenario.questions.map((question) => {
    const { key, action, label } = question;
    if (action !== plan.name) return question;
    return {
      ...{ key, action, label, kind: 'choice', ...wordsOf(fold, String(label)) },
      ...{ truth: { action, field: 'value' }, when: offered, component: `${scenario.key}_choice` },
      ...{ slate, several, none, order },
      fields: scenario.fields.flatMap((each) =>
        ofOptions.includes(each.key) ? { ...each, key: fieldKey(each.key) } : [],
      ),
      ...(preset && Object.hasOwn(preset.questions, action) && preset.questions[action]),
    };
  });
  const own = scenario.fields.filter(({ key }) => key !== item && !ofOptions.includes(key) && !withheld.includes(key));
  // A row with a new item can still be asked its other questions. A row of a past has no answer to them.
  const isBare = order !== 'sampled' || questions.length === 1;
  // What a user took before the log began is in no session.
  const leaves = scenario.tags[LEAVES];
  const ends = leaves && { [LEAVES]: { any: [leaves, { not: { any: [offered, { action: [LEAVES] }] } }] } };
  return {
    ...rest,
    fields: [...own, { key: slate, label: { en: 'options', zh: '选项' } }],
    tags: { ...scenario.tags, ...(order !== 'sampled' && ends), ...(isBare && { bare: { not: offered } }) },
    questions,
  };
}

type Given = Pick<Folding, 'space' | 'rows' | 'recipe' | 'notice'> & {
  plan: ChoicePlan;
  /** The user's own. */
  taxonomy: Taxonomy | undefined;
  preset: Preset | undefined;
};

export async function folded(stored: Stored, given: Given): Promise<Stored & { leaks: Leak[]; withheld: string[] }> {
  const { uses, findings, taxonomy, mend } = stored;
  const { plan } = given;
  const outcome = uses.outcomes.findIndex(({ name }) => name === plan.name);
  const asked = given.taxonomy && choicesIn(given.taxonomy).find(({ action, slate }) => action === plan.name && slate);
  if (given.taxonomy && !asked) {
    throw new InputError(
      `The taxonomy has no choice with a "slate" and the action ${quoted(plan.name)}. Start from one that --write-taxonomy saves.`,
    );
  }
  const listed = taxonomy.scenarios.flatMap(({ fields }) => fields.map(({ key }) => key));
  const shown = uses.scene.flatMap(({ key, column }, place) =>
    column !== uses.item && listed.includes(key) ? place : [],
  );
  const others = findings.outcomes.filter(({ name }) => name !== plan.name);
  const folding: Folding = {
    ...given,
    uses,
    others,
    rows: mend(given.rows),
    taken: `o${outcome}`,
    shown,
    given: asked,
  };
  const fold = await (plan.slate ? foldSlates : foldNextItems)(folding);

  let slate = asked?.slate ?? 'slate';
  while (!asked && uses.scene.some(({ key }) => key === slate || key === takenField(slate))) slate += '_';
  const gone = uses.scene.flatMap(({ column }, place) =>
    column === uses.item || fold.fields.includes(place) || fold.withheld.includes(place) ? place : [],
  );
  // The event's own item would be the answer.
  const changes = ['NULL::VARCHAR AS item', `picks AS o${outcome}`, ...gone.map((place) => `NULL AS f${place}`)];
  const added = [slate, takenField(slate)].map((key) => ({ key, column: { name: key, sql: '' } }));
  const places = `options::JSON AS f${uses.scene.length}, taken_options::JSON AS f${uses.scene.length + 1}`;
  const scenarios = taxonomy.scenarios.map((scenario) => withChoice(scenario, slate, fold, folding, given.preset));
  return {
    uses: { ...uses, scene: [...uses.scene, ...added] },
    findings: {
      ...findings,
      outcomes: findings.outcomes.map((each) => (each.name === plan.name ? { ...each, kind: 'text' } : each)),
    },
    taxonomy: given.taxonomy ?? parseWith(Taxonomy, { ...taxonomy, scenarios }, 'The taxonomy of this table'),
    mend: (rows) => `(SELECT * REPLACE (${changes}), ${places} FROM ${fold.events(mend(rows))})`,
    leaks: fold.leaks.map((leak) => ({ ...leak, question: plan.name })),
    withheld: fold.withheld.map((place) => at(uses.scene, place).column.name),
  };
}

/** Each row has one action, so beside a yes-or-no question for each, a scenario asks which it is. */
export function withActionChoice(taxonomy: Taxonomy, { action }: Uses, { outcomes, scenarios }: Findings): Taxonomy {
  if (!action) return taxonomy;
  const names = outcomes.flatMap(({ name, isAction }) => (isAction ? name : []));
  const used = taxonomy.scenarios.flatMap(({ questions }) => questions.map(({ key }) => key));
  const label = action.name.replaceAll('_', ' ');
  const withOne = (scenario: Scenario, place: number): object => {
    const flags = scenario.questions.filter((question) => names.includes(question.action));
    if (flags.length < 2) return scenario;
    let key = taxonomy.scenarios.length > 1 ? `${scenario.key}_${keyOf(action.name)}` : keyOf(action.name);
    while (used.includes(key) || key in {}) key += '_';
    const { known, yes } = at(scenarios, place);
    const question = {
      ...{ key, kind: 'choice', action: keyOf(action.name), label },
      text: { en: `Which of these will the user's "${label}" be?`, zh: `用户的“${label}”会是其中哪一个？` },
      truth: { flags: flags.map((flag) => flag.key) },
      options: flags.map((flag) => flag.action),
      none: names.reduce((left, _, index) => left - (yes[index] ?? 0), at(known, 0)) > 0,
    };
    return { ...scenario, questions: [...scenario.questions, question] };
  };
  return parseWith(Taxonomy, { ...taxonomy, scenarios: taxonomy.scenarios.map(withOne) }, 'The taxonomy of this table');
}
