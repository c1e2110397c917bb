import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { parseWith } from '../../base/read.js';
import { LEAVES } from '../../trace/sessions.js';
import { type CellType, type Field, Taxonomy } from '../../trace/taxonomy.js';
import type { Uses } from './column-uses.js';
import { roleOf } from './field-roles.js';
import type { Findings, Outcome, ScenarioFindings } from './findings.js';
import type { Preset } from './recipe.js';
import { LEAVING_QUESTION, LEAVING_TAG } from './sessions.js';

const word = (stems: string): RegExp => new RegExp(`(?:^|[\\s_-])(?:${stems})`, 'i');
const NEGATIVE = word(
  'hate|dislik|report|unfollow|unsub|skip|block|churn|bounc|refund|return|complain|cancel|remove|dismiss|hid(?:e|den)|not_interested|downvot|thumbs_down|ignor',
);
const NEUTRAL = word('(?:pv|show|shown|impression|exposure)$');
const CONVERSION = word('buy|bought|purchas|order|conver|paid|pay$|checkout|subscrib|sign_?up');
const INTENT = word('(?:addto)?cart|basket|search|wishlist|fav');
const SECONDS = /(?:_s|secs?|seconds)$/i;
const ROLE_ORDER = ['title', 'category', 'text', 'transcript', undefined];

function labelOf(name: string): string {
  return name.replace(/^(?:is|has|did)_(?=.)/i, '').replaceAll('_', ' ');
}

function isAsked({ isAction }: Outcome, index: number, scenario: ScenarioFindings): boolean {
  return at(isAction ? scenario.yes : scenario.known, index) > 0;
}

export function binaryOf(
  { name, isAction }: Pick<Outcome, 'name' | 'isAction'>,
  hasGaps: boolean,
  scenario: string,
): object {
  const label = labelOf(name);
  const isNegative = NEGATIVE.test(name);
  const funnel = !isNegative && (INTENT.test(name) ? 'intent' : CONVERSION.test(name) && 'conversion');
  // Beside other actions, a bare view is what is left when the user does nothing.
  const isNeutral = NEUTRAL.test(name) || (isAction && /^(?:page_?)?view(?:ed)?$/.test(name));
  return {
    kind: 'binary',
    text: isAction
      ? { en: `Will the user's action be "${label}"?`, zh: `用户的行为会是“${label}”吗？` }
      : { en: `Will "${label}" be true of the user this time?`, zh: `这一次，用户的“${label}”会是“是”吗？` },
    truth: hasGaps ? { first: name, flag: 'value' } : { action: [name] },
    polarity: isNegative ? 'negative' : isNeutral ? 'neutral' : 'positive',
    component: `${scenario}_binary`,
    ...(funnel && { funnel }),
  };
}

function questionOf(
  index: number,
  scenario: ScenarioFindings,
  { outcomes, scenarios }: Findings,
  durations: readonly string[],
): object {
  const outcome = at(outcomes, index);
  const { name, kind } = outcome;
  const askedIn = scenarios.filter((each) => isAsked(outcome, index, each));
  const hasGaps = askedIn.some(({ known, rows }) => at(known, index) < rows);
  const label = labelOf(name);
  const base = { key: askedIn.length > 1 ? `${scenario.key}_${name}` : name, action: name, label };
  const byCell: Record<CellType, () => object> = {
    flag: () => binaryOf(outcome, hasGaps, scenario.key),
    number: () => ({
      kind: 'number',
      text: { en: `What will the user's "${label}" be this time?`, zh: `这一次，用户的“${label}”会是多少？` },
      truth: { action: name, fields: ['value'] },
      component: `${scenario.key}_continuous`,
      scale: scenario.spread[index] ?? 1,
      ...((durations.includes(name) || (SECONDS.test(name) && !/milli/i.test(name))) && { unit: 'seconds' }),
    }),
    text: () => ({
      kind: 'text',
      text: { en: `What will the user write as "${label}"?`, zh: `用户会写下什么“${label}”？` },
      truth: { action: name, field: 'value' },
      scoring: 'overlap',
      component: `${scenario.key}_text`,
    }),
  };
  return { ...base, ...byCell[kind]() };
}

function fieldsOf(scenario: ScenarioFindings, uses: Uses, { sample }: Findings, preset: Preset | undefined): Field[] {
  const rows = sample.filter((row) => row.scenario === scenario.key);
  const fields = uses.scene.flatMap(({ key }, index): Field[] => {
    if (!scenario.filled[index]) return [];
    const sightings = rows
      .map(({ item, scene }) => ({ item, value: scene[index] ?? null }))
      .filter(({ value }) => value !== null);
    const given = preset && Object.hasOwn(preset.fields, key) ? preset.fields[key] : undefined;
    return [{ key, ...(given ?? roleOf(key, sightings)) }];
  });
  return fields.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
}

interface Known {
  preset: Preset | undefined;
  /** The outcomes that were read in seconds. */
  durations: readonly string[];
  /** The outcomes that are kept once for each session. */
  totals?: readonly string[];
}

/** Where only a session's total is asked, most rows have no answer, and would be targets paid for in vain. */
function tagsOf(scenario: ScenarioFindings, { outcomes }: Findings, totals: readonly string[]): object {
  const asked = outcomes.filter((outcome, index) => isAsked(outcome, index, scenario)).map(({ name }) => name);
  return asked.length > 0 && asked.every((name) => totals.includes(name)) ? { bare: { not: { action: asked } } } : {};
}

/** A scenario asks about the outcomes that it has values for. One that several ask about gets their keys before it. */
export function inferTaxonomy(uses: Uses, findings: Findings, { preset, durations, totals = [] }: Known): Taxonomy {
  const { outcomes } = findings;
  const worded = (name: string): object =>
    (uses.session && name === LEAVES && LEAVING_QUESTION) ||
    (preset && Object.hasOwn(preset.questions, name) && preset.questions[name]) ||
    {};
  const item = uses.scene.find(({ column }) => column === uses.item)?.key;
  const scenarios = findings.scenarios.map((scenario) => ({
    key: scenario.key,
    label: preset?.scenario.key === scenario.key ? preset.scenario.label : labelOf(scenario.key),
    ...(item && { item }),
    fields: fieldsOf(scenario, uses, findings, preset),
    tags: { ...tagsOf(scenario, findings, totals), ...(uses.session && LEAVING_TAG) },
    questions: outcomes.flatMap((outcome, index) =>
      isAsked(outcome, index, scenario)
        ? [{ ...questionOf(index, scenario, findings, durations), ...worded(outcome.name) }]
        : [],
    ),
  }));
  if (scenarios.every(({ questions }) => questions.length === 0)) {
    throw new InputError('Every outcome is empty, so there is nothing to predict. Check the columns that were named.');
  }
  const actions = outcomes.map(({ name }) => ({ key: name, label: labelOf(name) }));
  return parseWith(Taxonomy, { name: 'table', scenarios, actions }, 'The taxonomy of this table');
}
