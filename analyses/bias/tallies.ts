import { z } from 'zod';
import { sumBy } from '../../src/base/collections.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Difference } from '../../src/scoring/inference.js';
import { differenceOf } from '../../src/scoring/resample.js';
import { type Entry, pooledByUser } from './columns.js';
import { judgeMarker, readMarks } from './marks-file.js';
import { messagesOf } from './messages.js';
import { toneEntries } from './utopian.js';

/** The checks cover the other biases. This one is in points: a percentage of the sentiment scale. */
const UTOPIAN = 'utopian bias';

/** Enough of each user to test two runs' biases in pairs, with none of their text. */
export const BiasTallies = z.array(
  z.object({
    bias: z.string(),
    /** The id of the judge. Marks compare only with those of the same one. */
    judge: z.string().optional(),
    users: z.array(z.object({ user: z.string(), weight: z.number(), real: z.number(), simulated: z.number() })),
  }),
);
export type BiasTallies = z.infer<typeof BiasTallies>;

/** `value` is the candidate's size less the reference's, so above 0 is worse. */
interface BiasChange extends Difference {
  bias: string;
  reference: number;
  candidate: number;
}

/** Of `run.predictions`. Only a judge's marks may fail a build: a count of words is no measure of sentiment. */
export function biasTallies(run: Pick<EvalRun, 'folder' | 'questions' | 'cases' | 'predictions'>): BiasTallies {
  const marks = readMarks(run.folder);
  if (!marks) return [];
  const users = pooledByUser(toneEntries(messagesOf(run), judgeMarker(marks), 'sentiment'));
  return users.length > 0 ? [{ bias: UTOPIAN, judge: marks.judge.id, users }] : [];
}

/** Each bias that both runs can show by one judge, over the users that they share. */
export function biasChanges(reference: BiasTallies, candidate: BiasTallies): BiasChange[] {
  const changes = new Map<string, BiasChange>();
  for (const { bias, judge, users } of reference) {
    const later = candidate.find((tally) => tally.bias === bias && tally.judge === judge);
    if (!later) continue;
    const earlier = new Map(users.map((entry) => [entry.user, entry]));
    const shared = new Map(
      later.users.flatMap((after) => {
        const before = earlier.get(after.user);
        return before ? [[after.user, { before, after }] as const] : [];
      }),
    );
    const size =
      (when: 'before' | 'after') =>
      (sample: readonly Record<typeof when, Entry>[]): number => {
        const weight = sumBy(sample, (pair) => pair[when].weight);
        const real = sumBy(sample, (pair) => pair[when].weight * pair[when].real);
        return (50 * Math.abs(sumBy(sample, (pair) => pair[when].weight * pair[when].simulated) - real)) / weight;
      };
    const sizes = { reference: size('before')([...shared.values()]), candidate: size('after')([...shared.values()]) };
    if (!Number.isFinite(sizes.reference + sizes.candidate)) continue;
    changes.set(bias, { bias, ...sizes, ...differenceOf(shared, size('after'), size('before')) });
  }
  return [...changes.values()];
}
