import { z } from 'zod';
import { at } from '../src/base/collections.js';
import { writeAtomic } from '../src/base/files.js';
import { checkVersion, parseJson, parseWith, readText } from '../src/base/read.js';
import type { Asked, Graded, Row } from '../src/scoring/grade.js';
import { KIND_NAMES } from '../src/trace/taxonomy.js';
import { BiasTallies } from './bias/tallies.js';

const FORMAT_VERSION = 2;

/** Enough of a run to test another against it in pairs: numbers, the questions' keys, and hashes of users' ids. */
export interface Reference {
  /** Of the run. */
  kind: string;
  data: { hash: string; synthetic: boolean };
  protocol: string;
  /** A hash of its settings and prompts. */
  judge?: string;
  columns: readonly Graded[];
  biases?: BiasTallies;
  /** By name: the hash of each of the user's own metrics that it has a column for. */
  metrics: Record<string, string>;
}

/** Messages repeat these. */
const Name = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,100}$/u);
const Index = z.number().int().min(0);
const Stored = z
  .object({
    format: z.literal('omni-reference'),
    data: z.object({ hash: z.string(), synthetic: z.boolean() }),
    // Version 1 was of evaluations alone, and had no metrics of the user's.
    kind: z.string().default('eval'),
    metrics: z.record(Name, z.string()).default({}),
    protocol: Name,
    judge: z.string().optional(),
    /** An id and a weight, which is absent where nothing was answered. */
    targets: z.array(z.tuple([z.string(), z.number().positive().nullable()])),
    questions: z.array(
      z.object({
        key: z.string(),
        kind: z.enum(KIND_NAMES),
        component: z.string().optional(),
        needsJudge: z.boolean(),
        extra: z.boolean().optional(),
        /** The target's place in `targets`, the truth, the answer, the probability, the credit, any three quantiles and any second draw. */
        rows: z.array(
          z.tuple([Index, z.number(), z.number(), z.number().nullable(), z.number().nullable()], z.number()),
        ),
        unanswered: z.array(Index),
        /** For each row of a choice: the places of its picks, and its loss. */
        given: z
          .array(z.object({ picks: z.array(Index), loss: z.number().optional(), isStated: z.boolean() }))
          .optional(),
      }),
    ),
    biases: BiasTallies.optional(),
  })
  .refine(
    ({ targets, questions }) =>
      questions.every(
        ({ rows, unanswered }) =>
          rows.every(([place]) => targets[place]?.[1]) && unanswered.every((place) => targets[place]),
      ),
    'an answer belongs to no target',
  );

/** One line for each question, so that a change of reference is a small diff. */
export function writeReference(file: string, { columns, ...rest }: Reference): void {
  const weights = new Map<string, number | null>([
    ...columns.flatMap(({ unanswered }) => unanswered.map(({ id }) => [id, null] as const)),
    ...columns.flatMap(({ rows }) => rows.map(({ id, weight }) => [id, weight] as const)),
  ]);
  const targets = [...weights].sort(([a], [b]) => (a < b ? -1 : 1));
  const places = new Map(targets.map(([id], place) => [id, place]));
  const questions = columns.map(({ rows, unanswered, series: _, ...question }) => ({
    ...question,
    rows: rows.map((row) => [
      places.get(row.id),
      row.truth,
      row.answer,
      row.probability ?? null,
      row.credit ?? null,
      ...(row.quantiles ?? []),
      ...(row.second === undefined ? [] : [row.second]),
    ]),
    unanswered: unanswered.map(({ id }) => places.get(id)),
    given: rows.length > 0 && rows.every(({ given }) => given) ? rows.map(({ given }) => given) : undefined,
  }));
  const fields = Object.entries({ format: 'omni-reference', version: FORMAT_VERSION, ...rest, targets }).flatMap(
    ([key, value]) => (value === undefined ? [] : [`"${key}": ${JSON.stringify(value)}`]),
  );
  const lines = questions.map((question) => JSON.stringify(question)).join(',\n');
  writeAtomic(file, `{\n${fields.join(',\n')},\n"questions": [\n${lines}\n]}\n`);
}

export function readReference(file: string): Reference {
  const json = parseJson(readText(file), file);
  const notOne = 'this is not a reference, which omni check RUN --save FILE writes';
  const Head = z.object({ format: z.literal('omni-reference', notOne), version: z.number() }, notOne);
  checkVersion(file, parseWith(Head, json, file).version, FORMAT_VERSION);
  const { format: _, targets, questions, ...about } = parseWith(Stored, json, file);
  const asked = (place: number): Asked => {
    const [id] = at(targets, place);
    return { id, user: id.slice(0, id.indexOf(':')) };
  };
  const columns = questions.map(({ rows, unanswered, given, ...question }) => ({
    ...question,
    rows: rows.map(
      ([place, truth, answer, probability, credit, ...rest], order): Row => ({
        ...asked(place),
        weight: at(targets, place)[1] ?? 1,
        truth,
        answer,
        probability: probability ?? undefined,
        credit: credit ?? undefined,
        quantiles: rest.length < 3 ? undefined : [at(rest, 0), at(rest, 1), at(rest, 2)],
        second: rest[rest.length < 3 ? 0 : 3],
        given: given?.[order],
      }),
    ),
    unanswered: unanswered.map(asked),
  }));
  return { ...about, columns };
}
