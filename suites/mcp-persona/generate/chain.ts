import { at } from '../../../src/base/collections.js';
import { FROM_PERSON, samplePath } from './graph.js';
import type { Errand, Goal, Link, Scene } from './steps.js';
import { fillPath, type Hop, subjectOf, type Trail } from './trail.js';

/** A goal with the trail to each of its inputs. */
export interface Chain {
  goal: Goal;
  trails: readonly Trail[];
  errand: Errand;
}

/** A path may need a rare item, such as a booking email, so it is filled several times before it is given up. */
const FILLS = 25;

export const lastOf = (trail: Trail): Hop => at(trail, trail.length - 1);

/**
 * Samples a path to each input of a goal and fills them all. With a `subject`, the first input is that person, whom an
 * earlier sentence has introduced.
 */
export function sampleChain(scene: Scene, goal: Goal, subject?: Trail): Chain | undefined {
  const paths = goal.needs.map((port, index) =>
    subject && index === 0 ? FROM_PERSON[port] : samplePath(port, scene.random),
  );
  if (!paths.every((path): path is readonly Link[] => path !== undefined)) return undefined;
  const start = subject && [...subject.slice(0, -1), { ...lastOf(subject), phrase: 'that person' }];
  for (let fill = 0; fill < FILLS; fill++) {
    const trails = paths.map((path, index) => fillPath(scene, path, index === 0 ? start : undefined));
    if (!trails.every((trail) => trail !== undefined) || overlap(trails)) continue;
    // Another person in the sentence would leave "that person" in doubt.
    if (subject && trails.slice(1).flat().some(isPerson)) return undefined;
    const errand = goal.fill(scene, ...trails.map(lastOf));
    if (errand) return { goal, trails, errand };
  }
  return undefined;
}

function isPerson({ link }: Hop): boolean {
  return ['name', 'phone', 'address', 'person', 'account'].includes(link.gives);
}

/** Such as sending someone their own phone number. */
function overlap(trails: readonly Trail[]): boolean {
  const subjects = trails.flatMap((trail) => [...new Set(trail.map(subjectOf))]);
  return new Set(subjects).size < subjects.length;
}

/**
 * Whether errands could be done in any order, and only apart. None may write the type of item that another looks up,
 * which could move "the latest" or "the first", and no two may write one type, which one write might do for both.
 */
export function areIndependent(chains: readonly Chain[]): boolean {
  return chains.every((chain) =>
    chains.every((other) => {
      if (other === chain) return true;
      const kind = chain.errand.write?.kind;
      if (kind === other.errand.write?.kind) return false;
      if (!kind || kind.name === 'contact') return true;
      return !other.trails.flat().some(({ item }) => item.id.startsWith(`${kind.prefix}_`));
    }),
  );
}
