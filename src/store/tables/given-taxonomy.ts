import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import type { Uses } from './column-uses.js';
import type { Findings } from './findings.js';
import { checkLeaving } from './sessions.js';
import { quoted } from './table.js';

/** The actions that rules name under a key: `action` asks whether one is there, and `first` reads its yes or no. */
export function actionsIn(rules: unknown, key: 'action' | 'first'): string[] {
  if (Array.isArray(rules)) return rules.flatMap((rule) => actionsIn(rule, key));
  if (!isObject(rules)) return [];
  return [...[rules[key] ?? []].flat().map(String), ...actionsIn(Object.values(rules), key)];
}

/** Refuses a user's taxonomy where it would give wrong truths for this table, or show an outcome. */
export function checkTaxonomy(path: string, taxonomy: Taxonomy, uses: Uses, findings: Findings): void {
  const refuse = (fault: string): never => {
    throw new InputError(`${path}: ${fault}`);
  };
  if (!uses.scenario && taxonomy.scenarios.length > 1)
    refuse('it has several scenarios. Name their column with --scenario.');
  if (uses.session) checkLeaving(path, taxonomy);
  const withNo = actionsIn(taxonomy.scenarios, 'first');
  for (const { key, fields, questions, tags } of taxonomy.scenarios) {
    const stray = fields.find(
      (field) => !field.key.includes('*') && !uses.scene.some((each) => each.key === field.key),
    );
    if (stray)
      refuse(`the field ${quoted(stray.key)} is no column of the scene. It may be hidden, or an outcome. Remove it.`);
    const found = findings.scenarios.find((scenario) => scenario.key === key);
    const rules = [...questions.map(({ truth }) => truth), ...Object.values(tags)];
    // That a row has no answer is just what `bare` asks.
    const present = actionsIn(
      rules.filter((rule) => rule !== tags.bare),
      'action',
    );
    for (const name of [...actionsIn(rules, 'action'), ...actionsIn(rules, 'first')]) {
      const index = findings.outcomes.findIndex((outcome) => outcome.name === name);
      if (index < 0 && !uses.action)
        refuse(`the action ${quoted(name)} is no outcome of the table. Name it in --flags, --amounts or --texts.`);
      if (index < 0 || !found || at(findings.outcomes, index).kind !== 'flag' || !present.includes(name)) continue;
      if (withNo.includes(name) || at(found.known, index) < found.rows) {
        refuse(
          `${quoted(name)} can be unknown, which "action" would read as no. Use {"first": ${quoted(name)}, "flag": "value"}.`,
        );
      }
    }
  }
}
