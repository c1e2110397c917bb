import { at, remembered } from '../../base/collections.js';
import { between, pick, type Random } from '../../base/random.js';
import { normal, weighted } from './draws.js';
import type { Character, Material, Subject, Topic } from './material.js';

/** A character with the hidden state that their actions come from. */
export interface Actor extends Character {
  random: Random;
  /** About -1.5 for a topic that they avoid, 0 for most, and 1.5 for one that they love. */
  interest(topic: Topic, day: number): number;
  /** A lasting leaning of their own, around 0, toward a subject, a host or an action. */
  leaning(name: string): number;
  /** The hosts and topics that they follow, which changes as the timeline advances. */
  following: Set<string>;
}

const CRAZES = 3;
const DAILY_CARRY = 0.95;
const DAILY_STEP = 0.14;

/** Interest is a lasting level, plus a slow random walk, plus crazes that rise and fade over some weeks. */
export function actorOf(character: Character, { topics, settings }: Material, random: Random): Actor {
  const crazes = Array.from({ length: CRAZES }, () => ({
    topic: pick(topics, random),
    peak: between(0, settings.days, random),
    width: between(5, 12, random),
  }));
  const curveOf = (topic: Topic): number[] => {
    const rank = character.likes.indexOf(topic.name);
    const lasting = rank >= 0 ? 1.6 - 0.25 * rank : topic.name === character.avoids ? -1.5 : -0.3;
    let walk = 0.4 * normal(random);
    return Array.from({ length: settings.days }, (_, day) => {
      walk = DAILY_CARRY * walk + DAILY_STEP * normal(random);
      const craze = crazes.find((candidate) => candidate.topic === topic);
      const lift = craze && lasting === -0.3 ? 2 * Math.exp(-(((day - craze.peak) / craze.width) ** 2)) : 0;
      return lasting + walk + lift;
    });
  };
  const curves = new Map<Topic, number[]>();
  const leanings = new Map<string, number>();
  return {
    ...character,
    random,
    interest: (topic, day) =>
      at(
        remembered(curves, topic, () => curveOf(topic)),
        Math.min(Math.max(day, 0), settings.days - 1),
      ),
    leaning: (name) => remembered(leanings, name, () => normal(random)),
    following: new Set(character.likes),
  };
}

/** A topic and a subject in it. At a `focus` of 0 any is as likely; the higher it is, the more interest decides. */
export function chooseSubject(
  actor: Actor,
  topics: readonly Topic[],
  day: number,
  focus: number,
): { topic: Topic; subject: Subject } {
  const topic = weighted(topics, (candidate) => Math.exp(focus * actor.interest(candidate, day)), actor.random);
  const subject = weighted(topic.subjects, ({ name }) => Math.exp(0.4 * focus * actor.leaning(name)), actor.random);
  return { topic, subject };
}
