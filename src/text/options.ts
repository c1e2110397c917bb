// A slate is no field to print or to shorten: a scene lists its options, and a past event tells its picks.
import { oneLine } from '../base/strings.js';
import type { Language, Scene } from '../trace/event.js';
import { isChoice, optionText, ownChoices } from '../trace/questions/choice.js';
import { optionsOf } from '../trace/questions/options.js';
import { appliesTo } from '../trace/scene.js';
import { type Scenario, scenarioOf, type Taxonomy, wordsIn } from '../trace/taxonomy.js';
import { clipped } from './compact.js';

const HEADING = { en: 'Options for', zh: '选项，用于' };
/** A worked example shows the start of a slate, and of each option. */
const BRIEF = { options: 10, width: 80 };

export function withoutSlates(taxonomy: Taxonomy): Taxonomy {
  const scenarios = taxonomy.scenarios.map((scenario) => {
    const slates = ownChoices(scenario).map(({ slate }) => slate);
    return slates.length > 0
      ? { ...scenario, fields: scenario.fields.filter(({ key }) => !slates.includes(key)) }
      : scenario;
  });
  return { ...taxonomy, scenarios };
}

/** A scene's text, and then a line for each option of its choices, with the number that a reply gives. */
export function withOptions(text: string, scene: Scene, taxonomy: Taxonomy, language: Language): string {
  const asked = scenarioOf(taxonomy, scene.scenario)
    .questions.filter(isChoice)
    .filter((question) => appliesTo(question, scene.context));
  const lines = asked.flatMap((question) => [
    `${wordsIn(HEADING, language)} ${oneLine(question.key)}:`,
    ...optionsOf(question, scene).map((option, place) => `[${place + 1}] ${optionText(question, option)}`),
  ]);
  return [text, ...lines].join('\n');
}

/** A line for each slate of a past scene. Its options have no numbers, which a reply might take for those of the scene now. */
export function briefSlates(scene: Scene, scenario: Scenario, language: Language): { label: string; value: string }[] {
  return ownChoices(scenario).flatMap((question) => {
    const options = question.slate ? optionsOf(question, scene) : [];
    const shown = options.slice(0, BRIEF.options).map((option) => clipped(optionText(question, option), BRIEF.width));
    const value = [...shown, ...(options.length > shown.length ? ['…'] : [])].join('; ');
    return value ? [{ label: `${wordsIn(HEADING, language)} ${oneLine(question.key)}`, value }] : [];
  });
}
