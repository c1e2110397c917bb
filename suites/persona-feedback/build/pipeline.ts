import type { Json } from '../../../src/base/json.js';
import { counted } from '../../../src/base/strings.js';
import type { Endpoint } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import type { Wording } from '../choice.js';
import { type Chooser, modelChooser } from '../choosers.js';
import { profileOf } from '../memories.js';
import { blindOrder, type Pair } from '../pairs.js';
import type { Voted } from '../votes.js';
import { candidatesFor, questionsFor } from './candidates.js';
import { expandPersonas, withoutNearDuplicates } from './expand.js';
import { createWriter, gather, type Writer } from './writer.js';

/** All that shapes a built set, but for its seeds and its pool of questions. */
export interface Recipe {
  model: Endpoint;
  judges: readonly Endpoint[];
  /** New personas to write. With 0, the seeds themselves are used. */
  expand: number;
  /** Questions for each persona. */
  specific: number;
  general: number;
  /** The share of a persona that a masked one lacks. */
  mask: number;
  seed: number;
}

export interface Built {
  personas: Map<string, Json>;
  nearDuplicates: number;
  voted: Voted[];
}

export async function buildPairs(
  job: Job,
  recipe: Recipe,
  { seeds, pool }: { seeds: ReadonlyMap<string, Json>; pool: readonly string[] },
  wording: Wording,
): Promise<Built> {
  const writer = createWriter(job, await job.models.model('writer', recipe.model), wording);
  const judges: Chooser[] = [];
  for (const [place, judge] of recipe.judges.entries()) {
    // A model that is named twice draws twice.
    const repeat = recipe.judges.slice(0, place).filter(({ model }) => model === judge.model).length;
    judges.push(modelChooser(await job.models.model(`judge ${place + 1}`, judge), wording, repeat));
  }
  const examples = recipe.expand > 0 ? [...seeds.values()] : [];
  const drafts =
    recipe.expand > 0 ? await expandPersonas(job, writer, examples, recipe.expand, recipe.seed) : [...seeds];
  const personas = new Map(withoutNearDuplicates(drafts, examples));
  const questions = await questionsFor(job, writer, personas, pool, recipe);
  const candidates = await candidatesFor(job, writer, personas, questions, recipe);
  const voted = await gather(job, 'pairs', candidates, async (pair) => [
    await votesOn(job, writer, judges, pair, profileOf(personas.get(pair.persona) ?? '')),
  ]);
  const unread = [...job.journal.all('vote').values()].filter((vote) => vote === null).length;
  if (unread > 0)
    job.warn(
      `${counted(unread, 'verdict')} of the judges could not be read. Each costs that judge's votes on one pair.`,
    );
  return { personas, nearDuplicates: drafts.length - personas.size, voted };
}

/** Each judge votes in both orders, so one that follows position cancels itself. Half of its votes would not. */
async function votesOn(
  job: Job,
  writer: Writer,
  judges: readonly Chooser[],
  pair: Pair,
  persona: string,
): Promise<Voted> {
  const [a, b] = blindOrder(pair);
  const shown = {
    persona,
    question: pair.question,
    provisional: writer.isProvisional(persona + pair.question + a + b),
  };
  const verdicts = await Promise.all(
    judges.map((judge, place) =>
      Promise.all([
        job.once('vote', `${pair.id}:${place}:ab`, () => judge({ ...shown, first: a, second: b })),
        job.once('vote', `${pair.id}:${place}:ba`, () => judge({ ...shown, first: b, second: a })),
      ]),
    ),
  );
  const whole = verdicts.filter((both) => both.every(Boolean));
  // One judge's two votes are no agreement, and would make the pair an easy one.
  if (whole.length < 2) return { pair, votes: [0, 0] };
  const forA = whole.filter(([ab]) => ab === 'first').length + whole.filter(([, ba]) => ba === 'second').length;
  return { pair, votes: [forA, 2 * whole.length - forA], steady: whole.filter(([ab, ba]) => ab !== ba).length };
}
