import { setImmediate } from 'node:timers/promises';
import { at } from '../../../src/base/collections.js';
import { InputError, Stop } from '../../../src/base/errors.js';
import type { Feedback } from '../../../src/base/feedback.js';
import { drawn, pick, seeded } from '../../../src/base/random.js';
import { solve } from '../tasks/prove.js';
import { appsOf, type Task } from '../tasks/task.js';
import { castOf } from '../world/cast.js';
import { treeOf } from '../world/world.js';
import { assemble, type Plan } from './assemble.js';
import { areIndependent, lastOf, sampleChain } from './chain.js';
import { FROM_PERSON, QUESTION, samplePath, WRITE_GOALS } from './graph.js';
import { RULES, signatureOf } from './rules.js';
import type { Goal, Scene } from './steps.js';
import { fillPath } from './trail.js';

interface Batch {
  count: number;
  /** Of the sampling, and of the first person. The others follow it. */
  seed: number;
  people: number;
}

const SHAPES = ['errand', 'question', 'errand', 'two-errands', 'errand', 'shared-person', 'three-errands'] as const;
type Shape = (typeof SHAPES)[number];

/** A short chain has few variants, and they run out. So after each so many tries, a task gives up one more of its wishes. */
const PATIENCE = 150;
const MAX_TRIES = 5000;

/** Persona-Gen: every other task crosses apps, and goals take turns so that each is used. */
export async function generateTasks({ count, seed, people }: Batch, feedback: Feedback = {}): Promise<Task[]> {
  const goals = drawn(WRITE_GOALS, WRITE_GOALS.length, seeded('goals', seed));
  const taken = new Set<string>();
  const tasks: Task[] = [];
  let turn = 0;
  for (let index = 0; index < count; index++) {
    const world = seed + (index % people);
    const scene = { tree: treeOf(world), cast: castOf(world), random: seeded('task', seed, index) };
    const shape = at(SHAPES, index % SHAPES.length);
    const takesTurn = shape !== 'question' && shape !== 'shared-person';
    const lead = takesTurn ? at(goals, turn++ % goals.length) : QUESTION;
    const id = `task-${seed}-${String(index + 1).padStart(3, '0')}`;
    tasks.push(await sampleTask(scene, { id, seed: world, shape, lead, acrossApps: index % 2 === 1, taken }));
    // Nothing above waits on the system, so without this pause an interrupt would not be heard.
    await setImmediate();
    if (feedback.signal?.aborted) throw new Stop('Interrupted. No file was written.', 130);
    feedback.onProgress?.({ label: 'tasks', done: tasks.length, total: count });
  }
  return tasks;
}

interface Order {
  id: string;
  seed: number;
  shape: Shape;
  lead: Goal;
  acrossApps: boolean;
  taken: Set<string>;
}

async function sampleTask(scene: Scene, { id, seed, shape, lead, acrossApps, taken }: Order): Promise<Task> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const patience = Math.floor(tries / PATIENCE);
    const drawn = samplePlan(
      scene,
      patience < 2 ? shape : 'two-errands',
      patience < 4 ? lead : pick(WRITE_GOALS, scene.random),
    );
    if (!drawn || !areIndependent(drawn.chains)) continue;
    const plan = { seed, ...drawn };
    const task = assemble(id, plan);
    const crosses = appsOf(task).length > 1;
    // A goal that has no chain of the wanted kind gives way only in the direction that keeps half across apps.
    if (acrossApps ? !crosses : crosses && patience < 1) continue;
    const candidate = { plan, task, solved: await solve(task), told: scene.cast.me.name, taken };
    if (!Object.values(RULES).every((rule) => rule(candidate))) continue;
    taken.add(signatureOf(plan));
    return task;
  }
  throw new InputError(`No new chain was found after ${taken.size} tasks. Lower --count.`);
}

function samplePlan(scene: Scene, shape: Shape, lead: Goal): Omit<Plan, 'seed'> | undefined {
  const { random } = scene;
  if (shape === 'shared-person') return sampleShared(scene);
  const further = { errand: 0, question: 0, 'two-errands': 1, 'three-errands': 2 }[shape];
  const goals = [lead, ...drawn(WRITE_GOALS, further, random)];
  if (further > 0 && random() < 0.4) goals[further] = QUESTION;
  const chains = goals.map((goal) => sampleChain(scene, goal));
  return chains.every((chain) => chain !== undefined) ? { chains } : undefined;
}

const PERSON_GOALS = WRITE_GOALS.filter(({ needs }) => at(needs, 0) in FROM_PERSON);

/** Two errands about one person, who has to be found first. */
function sampleShared(scene: Scene): Omit<Plan, 'seed'> | undefined {
  const path = samplePath('person', scene.random);
  const subject = path && fillPath(scene, path);
  if (!subject || !lastOf(subject).phrase.includes(' of ')) return undefined;
  const chains = drawn(PERSON_GOALS, 2, scene.random).map((goal) => sampleChain(scene, goal, subject));
  return chains.every((chain) => chain !== undefined) ? { chains, subject } : undefined;
}
