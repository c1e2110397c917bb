import { between, drawn, pick, seeded } from '../../../src/base/random.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Task } from '../tasks/task.js';
import { castOf, dollars, fillIn, ROOMS, WORDS } from '../world/cast.js';
import { NOW, spokenDay } from '../world/clock.js';
import type { Briefing } from './agent.js';

export const MAX_DISTRACTORS = 50;

/** Who the person is, and when. */
export function settingOf(seed: number): { name: string; now: string } {
  return { name: castOf(seed).me.name, now: `${spokenDay(NOW)} ${NOW.slice(0, 4)}, ${NOW.slice(11)}` };
}

export function brief(task: Task, templates: Templates, options: { guide?: string; distractors: number }): Briefing {
  return {
    system: templates.render('agent-system', { ...settingOf(task.seed), guide: options.guide }),
    request: templates.render('agent-request', {
      instruction: task.instruction,
      passages: distractorsFor(task, options.distractors),
      asks: task.checkpoints.some(({ kind }) => kind === 'answer'),
    }),
  };
}

/** Passages about the same people and projects. They tell only of the past, so none bears on a task. */
function distractorsFor({ id, seed }: Task, count: number): string[] {
  const { colleagues, projects } = castOf(seed);
  const random = seeded('distractors', id);
  const texts = drawn(WORDS.distractors, WORDS.distractors.length, random);
  return Array.from({ length: count }, (_, index) => {
    const [name, other] = drawn(colleagues, 2, random).map((person) => person.name);
    const { name: project, aim } = pick(projects, random);
    return fillIn(texts[index % texts.length] ?? '', {
      name,
      other,
      project,
      aim,
      city: pick(WORDS.cities, random),
      hobby: pick(WORDS.hobbies, random),
      room: pick(ROOMS, random),
      phone: `${between(201, 989, random)}-555-010${between(0, 9, random)}`,
      amount: dollars(between(20, 90, random) * 100),
    });
  });
}
