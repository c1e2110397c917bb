import { once, remembered } from '../base/collections.js';
import type { Json } from '../base/json.js';
import { oneLine } from '../base/strings.js';
import { type FieldValue, fieldsOf, newFieldsOf } from '../trace/content.js';
import type { Event, Language, Person, Scene, Turn } from '../trace/event.js';
import { seenFields } from '../trace/scene.js';
import { kindOf, type Scenario, scenarioOf, type Taxonomy, wordsIn } from '../trace/taxonomy.js';
import { plainTime } from '../trace/time-text.js';
import { usualLabel } from '../trace/usual-labels.js';
import { turnsOf } from '../trace/values.js';
import { clipped, compactor, EXACT_COUNTS, type FieldKind, type ShortField } from './compact.js';
import { briefSlates, withOptions, withoutSlates } from './options.js';
import type { Templates } from './templates.js';

export const RENDERINGS = ['compact', 'full'] as const;
export type Rendering = (typeof RENDERINGS)[number];

/** In Latin letters. The user's own words show how they write, so they keep more than those of the other side. */
const WIDTH = { mine: 400, theirs: 120, example: 400 };

/** Puts events and scenes into words. Each value becomes one line, so users' text cannot pose as an event or a heading. */
export interface Renderer {
  /** In the compact rendering it leaves its date to `day`. */
  event(event: Event): string;
  /** The line that stands over a day's events. It is empty where an event tells its own date. */
  day(event: Event): string;
  /** An event's fields, with no more in them than `event` shows. */
  shownFields(event: Event): readonly FieldValue[];
  scene(scene: Scene): string;
  /** A past event's scene, with the true answer to each question. */
  example(scene: Scene, event: Event): string;
  /** What the user did, a phrase for each action, in one line. */
  deeds(event: Event): string;
}

function valueText(value: Json): string {
  if (typeof value === 'string') return oneLine(value).trim();
  return typeof value === 'object' ? oneLine(JSON.stringify(value)) : String(value);
}

/** An event whose outcomes are all unknown is not one where the user did nothing. */
const isIdle = ({ outcomes }: Event, turns: readonly Turn[], actions: string | undefined): boolean =>
  actions === '' && turns.length === 0 && Object.keys(outcomes).length > 0;

const joined = (list: string, separator: string, part: string): string => (list ? list + separator + part : part);

/** A bar stands for the break before each `name: value`, or one value would run into the next name. */
export const profileLine = ({ profile }: Person): string =>
  oneLine(profile.trim().replace(/\r?\n(?=[^:\n]{1,80}: )/g, ' | ')).trim();

export function createRenderer(
  declared: Taxonomy,
  language: Language,
  templates: Templates,
  rendering: Rendering = 'full',
): Renderer {
  const taxonomy = withoutSlates(declared);
  const isCompact = rendering === 'compact';
  const actionKinds = new Map(taxonomy.actions.map((kind) => [kind.key, kind]));
  const labels = new Map<string, string>();
  const shortCounts = once(() => new Intl.NumberFormat(language, { notation: 'compact', maximumSignificantDigits: 2 }));
  // Counts are rounded first, so few differ.
  const countTexts = new Map<number, string>();
  const wordings = new Map(
    taxonomy.scenarios.map((scenario) => [
      scenario.key,
      {
        scenario,
        compact: compactor(scenario),
        label: wordsIn(scenario.label, language),
        dialogues: scenario.questions.flatMap((each) =>
          each.kind === 'text' && each.truth.dialogue ? each.truth : [],
        ),
        asked: scenario.questions.map((question) => ({
          question,
          kind: kindOf(question),
          label: wordsIn(question.label, language),
        })),
        unasked: new Map(
          taxonomy.actions
            .filter(({ key }) => !scenario.questions.some(({ action }) => action === key))
            .map(({ key, label }) => [key, wordsIn(label, language)]),
        ),
      },
    ]),
  );
  /** What is the same on all of a scenario's events. */
  function wordingOf({ scenario }: Event) {
    const wording = wordings.get(scenario);
    if (!wording) throw new RangeError(`The taxonomy has no scenario "${scenario}".`);
    return wording;
  }
  const shortFields = new WeakMap<Event, ShortField[]>();
  const compactOf = (event: Event): ShortField[] =>
    shortFields.get(event) ?? remembered(shortFields, event, () => wordingOf(event).compact(event));
  // A user's template of a whole event is given the whole event.
  const own = new Set(templates.overridden);
  const isBrief = (scenario: string): boolean =>
    isCompact && (own.size === 0 || !(own.has('event') || own.has(`event.${scenario}`)));

  const nameOf = (key: string): string =>
    remembered(labels, key, () => wordsIn((isCompact && usualLabel(key)) || oneLine(key), language));
  const labelOf = ({ key, field }: Pick<FieldValue, 'key' | 'field'>): string =>
    field.label ? wordsIn(field.label, language) : nameOf(key);
  const kindLabels = new Map<FieldKind, string>();
  const labelFor = (kind: FieldKind): string =>
    kindLabels.get(kind) ?? remembered(kindLabels, kind, () => labelOf(kind));

  // People from a table of profiles have no timeline, so their scenes have no date.
  const timeOf = (shown: Event | Scene): string =>
    shown.time === 0 && !shown.timeText ? wordsIn({ en: 'now', zh: '现在' }, language) : plainTime(shown);

  function viewOf(
    shown: Event | Scene,
    scenario: Scenario,
    fields: readonly FieldValue[],
    turns: readonly Turn[],
    actions?: string,
  ) {
    return {
      time: timeOf(shown),
      scenario: wordsIn(scenario.label, language),
      item: shown.item,
      fields: fields.map((each) => ({ label: labelOf(each), value: valueText(each.value) })),
      turns: turns.map(({ role, text }) => ({ mine: role === 'user', text: oneLine(text).trim() })),
      // Only a user's own template names a field, as in {{context.caption}}.
      context: own.size > 0 && Object.fromEntries(fields.map(({ key, value }) => [key, valueText(value)])),
      actions,
      idle: 'outcomes' in shown && isIdle(shown, turns, actions),
    };
  }

  function factOf({ kind, value }: ShortField): string {
    if (value === true) return labelFor(kind);
    if (typeof value !== 'number') return `${labelFor(kind)}: ${value}`;
    const isRounded = kind.isCount && Math.abs(value) >= EXACT_COUNTS && Number.isInteger(value);
    return `${labelFor(kind)} ${isRounded ? remembered(countTexts, value, () => shortCounts().format(value)) : value}`;
  }

  function briefView(event: Event, turns: readonly Turn[]): object {
    const { scenario, label } = wordingOf(event);
    const titles: string[] = [];
    const categories: string[] = [];
    const texts: { label: string; value: string }[] = [];
    let facts = '';
    for (const each of compactOf(event)) {
      const { kind, value } = each;
      if (kind.isProse) texts.push({ label: labelFor(kind), value: String(value) });
      else if (kind.role) (kind.role === 'title' ? titles : categories).push(String(value));
      else facts = joined(facts, ', ', factOf(each));
    }
    const [time, actions] = [timeOf(event), deeds(event, true)];
    const whole = own.size > 0 ? viewOf(event, scenario, seenFields(event, scenario), []) : undefined;
    return {
      time,
      item: event.item,
      fields: whole?.fields,
      context: whole?.context,
      actions,
      idle: isIdle(event, turns, actions),
      clock: time.slice(11),
      scenario: taxonomy.scenarios.length > 1 && label,
      titles,
      categories: categories.join(', '),
      texts,
      facts,
      turns: turns.map(({ role, text }) => ({
        mine: role === 'user',
        text: clipped(text, role === 'user' ? WIDTH.mine : WIDTH.theirs),
      })),
    };
  }

  function detailsOf(event: Event, type: string, briefly: boolean): string {
    const keys = actionKinds.get(type)?.details ?? [];
    if (keys.length === 0) return '';
    const action = event.actions.find((candidate) => candidate.type === type);
    const given = keys.filter((key) => action?.[key]);
    const [first = ''] = given;
    // How many times the action was taken, as in `like_cnt`.
    if (briefly && given.length === 1 && [`${type}_cnt`, `${type}_count`].includes(first))
      return action?.[first] === 1 ? '' : ` ×${valueText(action?.[first] ?? '')}`;
    const details = given.map((key) => `${briefly ? nameOf(key) : key} ${valueText(action?.[key] ?? '')}`);
    return details.length > 0 ? ` (${details.join(', ')})` : '';
  }

  // Told as the questions would be answered, so that a purchase which was never paid for does not read as one.
  function deeds(event: Event, briefly = false): string {
    const { asked, unasked } = wordingOf(event);
    let told = '';
    for (const { question, kind, label } of asked) {
      const truth = kind.truth(question, event);
      if (truth === undefined) continue;
      const deed = kind.deed(question, truth, label, () => detailsOf(event, question.action, briefly), event);
      if (deed !== undefined) told = joined(told, '; ', deed);
    }
    for (const { type } of event.actions) {
      const label = unasked.get(type);
      if (label !== undefined) told = joined(told, '; ', label);
    }
    return told;
  }

  function sceneView(scene: Scene) {
    const scenario = scenarioOf(taxonomy, scene.scenario);
    const fields = [
      ...fieldsOf(scene.context, scenario),
      ...newFieldsOf(scene.context, scenarioOf(declared, scene.scenario)),
    ];
    return viewOf(scene, scenario, fields, scene.turns ?? []);
  }

  return {
    deeds: (event) => deeds(event),
    day: (event) => (isBrief(event.scenario) ? templates.render('day', { date: plainTime(event).slice(0, 10) }) : ''),
    shownFields: (event) => (isBrief(event.scenario) ? compactOf(event) : seenFields(event, wordingOf(event).scenario)),
    event(event) {
      const { scenario, dialogues } = wordingOf(event);
      const turns = dialogues.length > 0 ? dialogues.flatMap((rule) => turnsOf(event, rule)) : [];
      if (isBrief(scenario.key)) return templates.render('event-compact', briefView(event, turns), scenario.key);
      const view = viewOf(event, scenario, seenFields(event, scenario), turns, deeds(event));
      return templates.render('event', view, scenario.key);
    },
    scene: (scene) =>
      withOptions(templates.render('scene', sceneView(scene), scene.scenario), scene, taxonomy, language),
    example(scene, event) {
      const view = sceneView(scene);
      const answers = scenarioOf(taxonomy, event.scenario).questions.flatMap((question) => {
        const kind = kindOf(question);
        const truth = kind.truth(question, event);
        if (truth === undefined) return [];
        // An id that was chosen says nothing without its option's words.
        const label = oneLine(question.key);
        const told = kind.numeric ? undefined : kind.deed(question, truth, label, () => '', event);
        return [told ?? `${label}: ${oneLine(JSON.stringify(truth))}`];
      });
      const fields = [
        ...view.fields.map(({ label, value }) => ({ label, value: clipped(value, WIDTH.example) })),
        ...briefSlates(scene, scenarioOf(taxonomy, scene.scenario), language),
      ];
      return templates.render('example', { ...view, fields, answers: answers.join(', ') }, scene.scenario);
    },
  };
}
