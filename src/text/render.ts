import { remembered } from '../base/collections.js';
import type { Json } from '../base/json.js';
import { oneLine } from '../base/strings.js';
import { type FieldValue, fieldsOf, newFieldsOf } from '../trace/content.js';
import type { Event, Language, Scene, Turn } from '../trace/event.js';
import { seenFields } from '../trace/scene.js';
import { kindOf, type Scenario, scenarioOf, type Taxonomy, wordsIn } from '../trace/taxonomy.js';
import { plainTime } from '../trace/time-text.js';
import { turnsOf } from '../trace/values.js';
import type { Templates } from './templates.js';

/** Puts events and scenes into words. Each value becomes one line, so users' text cannot pose as an event or a heading. */
export interface Renderer {
  event(event: Event): string;
  scene(scene: Scene): string;
  /** What the user did, a phrase for each action, in one line. */
  deeds(event: Event): string;
}

function valueText(value: Json): string {
  if (typeof value === 'string') return oneLine(value).trim();
  return typeof value === 'object' ? oneLine(JSON.stringify(value)) : String(value);
}

export function createRenderer(taxonomy: Taxonomy, language: Language, templates: Templates): Renderer {
  const actionKinds = new Map(taxonomy.actions.map((kind) => [kind.key, kind]));
  const labels = new Map<string, string>();

  function viewOf(
    shown: Event | Scene,
    scenario: Scenario,
    fields: readonly FieldValue[],
    turns: readonly Turn[],
    actions?: string,
  ): object {
    return {
      // People from a table of profiles have no timeline, so their scenes have no date.
      time: shown.time === 0 && !shown.timeText ? wordsIn({ en: 'now', zh: '现在' }, language) : plainTime(shown),
      scenario: wordsIn(scenario.label, language),
      item: shown.item,
      fields: fields.map(({ key, field, value }) => ({
        label: field.label ? wordsIn(field.label, language) : remembered(labels, key, () => oneLine(key)),
        value: valueText(value),
      })),
      turns: turns.map(({ role, text }) => ({ mine: role === 'user', text: oneLine(text).trim() })),
      // Only a user's own template names a field, as in {{context.caption}}.
      context:
        templates.overridden.length > 0 && Object.fromEntries(fields.map(({ key, value }) => [key, valueText(value)])),
      actions,
      // An event whose outcomes are all unknown is not one where the user did nothing.
      idle: actions === '' && turns.length === 0 && 'outcomes' in shown && Object.keys(shown.outcomes).length > 0,
    };
  }

  function detailsOf(event: Event, type: string): string {
    const keys = actionKinds.get(type)?.details ?? [];
    const action = keys.length > 0 ? event.actions.find((candidate) => candidate.type === type) : undefined;
    const details = keys.flatMap((key) => (action?.[key] ? [`${key} ${valueText(action[key])}`] : []));
    return details.length > 0 ? ` (${details.join(', ')})` : '';
  }

  // Told as the questions would be answered, so that a purchase which was never paid for does not read as one.
  function deeds(event: Event): string {
    const { questions } = scenarioOf(taxonomy, event.scenario);
    const told: string[] = [];
    for (const question of questions) {
      const kind = kindOf(question);
      const truth = kind.truth(question, event);
      if (truth === undefined) continue;
      const deed = kind.deed(
        question,
        truth,
        wordsIn(question.label, language),
        () => detailsOf(event, question.action),
        event,
      );
      if (deed !== undefined) told.push(deed);
    }
    for (const { type } of event.actions) {
      const kind = actionKinds.get(type);
      if (kind && !questions.some(({ action }) => action === type)) told.push(wordsIn(kind.label, language));
    }
    return told.join('; ');
  }

  return {
    deeds,
    event(event) {
      const scenario = scenarioOf(taxonomy, event.scenario);
      const turns = scenario.questions.flatMap((question) =>
        question.kind === 'text' && question.truth.dialogue ? turnsOf(event, question.truth) : [],
      );
      const view = viewOf(event, scenario, seenFields(event, scenario), turns, deeds(event));
      return templates.render('event', view, scenario.key);
    },
    scene(scene) {
      const scenario = scenarioOf(taxonomy, scene.scenario);
      const fields = [...fieldsOf(scene.context, scenario), ...newFieldsOf(scene.context, scenario)];
      const view = viewOf(scene, scenario, fields, scene.turns ?? []);
      return templates.render('scene', view, scenario.key);
    },
  };
}
