import type { JsonObject } from '../../base/json.js';
import { between, pick } from '../../base/random.js';
import { happens } from './draws.js';
import { fill, type Material } from './material.js';
import type { Actor } from './person.js';
import { dayOf, type Slot } from './plan.js';

/** One person in front of one slot. */
export interface Encounter extends Slot {
  actor: Actor;
  material: Material;
  /** How much the subject draws them today. */
  appeal: number;
  /** One of these phrases, filled in. */
  say(phrases: readonly string[], values?: Readonly<Record<string, string | number>>): string;
  /** Whether they take an action, given its log-odds for an average person. */
  does(action: string, logOdds: number): boolean;
}

/** An OmniBehavior record, less its time. */
export interface Behaviour {
  type: string;
  context: JsonObject | null;
  action: JsonObject[];
}

export function encounterOf(slot: Slot, actor: Actor, material: Material): Encounter {
  const { random } = actor;
  const { time, scenario, topic, subject, errand } = slot;
  return {
    time,
    scenario,
    topic,
    subject,
    errand,
    actor,
    material,
    appeal: actor.interest(topic, dayOf(slot)) + 0.35 * actor.leaning(subject.name) + (errand ? 1 : 0),
    say: (phrases, values) =>
      fill(pick(phrases, random), {
        subject: subject.name,
        kind: subject.kind.toLowerCase(),
        n: between(3, 14, random),
        ...values,
      }),
    does: (action, logOdds) => happens(logOdds + 0.6 * actor.leaning(`${scenario} ${action}`), random),
  };
}
