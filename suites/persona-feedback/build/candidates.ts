import { z } from 'zod';
import { at } from '../../../src/base/collections.js';
import type { Json } from '../../../src/base/json.js';
import { drawn, seeded } from '../../../src/base/random.js';
import { jsonIn, objectSchema } from '../../../src/models/json-reply.js';
import type { Job } from '../../../src/runs/job.js';
import { retriever } from '../context.js';
import { factsOf, memoriesOf, profileOf } from '../memories.js';
import { blindOrder, type Kind, type Pair, pairId } from '../pairs.js';
import { gather, type Writer } from './writer.js';

interface Asked {
  persona: string;
  question: string;
  kind: Kind;
}

const Questions = z.object({ questions: z.array(z.string().trim()) });
const SCHEMA = objectSchema({ questions: { type: 'array', items: { type: 'string' } } });

/** For each persona: questions written for it, and those of the pool that are nearest to it. */
export function questionsFor(
  job: Job,
  writer: Writer,
  personas: ReadonlyMap<string, Json>,
  pool: readonly string[],
  counts: Readonly<Record<Kind, number>>,
): Promise<Asked[]> {
  const specific = (persona: Json): Promise<string[] | undefined> =>
    writer.write({
      template: 'persona-questions',
      values: { persona: profileOf(persona), count: counts.specific },
      schema: SCHEMA,
      maxTokens: 100 + 100 * counts.specific,
      read(text) {
        const questions = [...new Set(Questions.safeParse(jsonIn(text)).data?.questions)].filter(Boolean);
        return questions.length > 0 ? questions.slice(0, counts.specific) : undefined;
      },
      standIn: (filler) => Array.from({ length: counts.specific }, (_, place) => `${place} ${filler.slice(0, 240)}`),
    });
  return gather(job, 'questions', [...personas], async ([id, persona]) => {
    const written = (counts.specific > 0 && (await specific(persona))) || [];
    // Shuffled, so that personas that match nothing do not all get the same questions.
    const unasked = pool.filter((question) => !written.includes(question));
    const own = drawn(unasked, Infinity, seeded('pool', id));
    const matched = (await retriever(own)(factsOf(persona), counts.general)).map((place) => at(own, place));
    const of = (kind: Kind, questions: readonly string[]): Asked[] =>
      questions.map((question) => ({ persona: id, question, kind }));
    return [...of('specific', written), ...of('general', matched)];
  });
}

/** A persona with a share of its memories left out, at least one. */
function masked(persona: Json, share: number, ...seed: readonly (string | number)[]): string {
  const memories = memoriesOf(persona);
  const hidden = new Set(drawn([...memories.keys()], Math.ceil(share * memories.length), seeded('mask', ...seed)));
  return memories.filter((_, place) => !hidden.has(place)).join('\n');
}

/** Answers each question with the full persona, a masked one and none, and pairs each answer with each other. */
export function candidatesFor(
  job: Job,
  writer: Writer,
  personas: ReadonlyMap<string, Json>,
  questions: readonly Asked[],
  { mask, seed }: { mask: number; seed: number },
): Promise<Pair[]> {
  return gather(job, 'answers', questions, async ({ persona: id, question, kind }) => {
    const persona = personas.get(id) ?? '';
    const full = profileOf(persona);
    const partial = writer.isProvisional(full) ? `${full} masked` : masked(persona, mask, seed, id, question);
    const written = await Promise.all(
      [full, partial, ''].map((known) =>
        writer.write<string>({
          template: 'persona-answer',
          values: { persona: known, question },
          maxTokens: 600,
          read: (text) => text.trim() || undefined,
          standIn: (filler) => filler,
        }),
      ),
    );
    const answers = [...new Set(written)].filter((answer) => answer !== undefined);
    if (answers.length === 1 && !written.includes(undefined)) {
      job.warn('Some questions got the same answer with and without the persona, and so make no pair.');
    }
    return answers.flatMap((one, place) =>
      answers.slice(place + 1).map((other): Pair => {
        const pair = { persona: id, question, chosen: one, rejected: other, kind };
        const [chosen, rejected] = blindOrder({ id: pairId(pair), ...pair });
        return { id: pairId(pair), ...pair, chosen, rejected, labels: 'none' };
      }),
    );
  });
}
