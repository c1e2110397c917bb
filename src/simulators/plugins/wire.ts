import type { Target } from '../../tasks/target.js';
import type { Crowd } from '../../trace/crowd.js';
import type { Event } from '../../trace/event.js';
import { popularityOf } from '../../trace/popularity.js';
import { isChoice } from '../../trace/questions/choice.js';
import { kindOf, wordsIn } from '../../trace/taxonomy.js';
import type { Tools } from '../types.js';
import { CALLS } from './calls.js';
import type { Channel } from './channel.js';

/** Keeps one line well under any reader's limit. */
const EVENTS_IN_A_MESSAGE = 1000;

export function helloOf(role: string, tools: Tools): { role: string } & Record<string, unknown> {
  const { options, taxonomy, language, seed, dryRun } = tools;
  return { role, options, taxonomy, language, seed, dryRun, calls: CALLS };
}

export function sendEvents(channel: Channel, key: string, events: readonly Event[], tools: Tools): void {
  const dressed = (event: Event): object => ({ ...event, text: tools.render(event), tokens: tools.size(event) });
  for (let start = 0; start < events.length; start += EVENTS_IN_A_MESSAGE) {
    const some = events.slice(start, start + EVENTS_IN_A_MESSAGE);
    channel.tell({ type: 'events', key, events: channel.ready.text ? some.map(dressed) : some });
  }
}

export function wireTarget({ id, user, scene, questions }: Target, tools: Tools, withText: boolean): object {
  const { language } = tools;
  return {
    id,
    user,
    scene: withText ? { ...scene, text: tools.render(scene) } : scene,
    questions: questions.map((question) => ({
      key: question.key,
      kind: question.kind,
      text: wordsIn(question.text, language),
      ...kindOf(question).facts(question, scene),
    })),
  };
}

/** By choice: how often other users had taken each option. Absent for a target with no choice. */
export async function optionCounts({ scene, questions }: Target, crowd: Crowd): Promise<object | undefined> {
  const counts: [string, number[]][] = [];
  for (const question of questions.filter(isChoice))
    counts.push([question.key, Array.from((await popularityOf(question, scene, crowd)).taken)]);
  return counts.length > 0 ? Object.fromEntries(counts) : undefined;
}
