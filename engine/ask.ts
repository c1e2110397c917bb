import { at } from '../src/base/collections.js';
import { openPurse } from './purse.js';
import { lacking, repeatsOf } from './records.js';
import type { Due, Sitting } from './steps.js';
import { stepsOf } from './steps.js';
import type { Plan, Types } from './types.js';
import { byCluster, byTime, inOrder } from './walks.js';
import { type CrewOptions, openCrew } from './workers/crew.js';

function dueIn<T extends Types>(
  { benchmark, settings, subject, job }: Sitting<T>,
  cases: readonly T['case'][],
  isTraining: boolean,
): Due<T>[] {
  const lacks = lacking(job.journal, benchmark, settings, isTraining);
  // A finished run is left as it is.
  const isOpen = !isTraining && cases.some((each) => lacks(each).repeats.length > 0);
  return cases.flatMap((each) => {
    const { repeats, sideRecord } = subject.afresh ? { repeats: repeatsOf(settings), sideRecord: false } : lacks(each);
    const isLacking = !job.dryRun && (sideRecord || (isOpen && subject.wants?.(each)));
    return repeats.length > 0 || isLacking
      ? [{ each, cluster: benchmark.partsOf(each, settings).cluster, isTraining, repeats }]
      : [];
  });
}

/** Puts every open case to the subject: first those for training, and each cluster's in order. */
export async function askCases<T extends Types>(
  sitting: Sitting<T>,
  { cases, training = [] }: Plan<T['case']>,
  setup: T['setup'],
  options: CrewOptions,
): Promise<void> {
  const { benchmark, subject, job } = sitting;
  const purse = subject.spendsByItself ? openPurse(job) : undefined;
  const phases = [
    { label: 'history events', all: dueIn(sitting, training, true) },
    { label: `${benchmark.grading.nouns.case}s`, all: dueIn(sitting, cases, false) },
  ];
  const crew = openCrew(sitting, setup, purse, options);
  if (subject.timeOf) {
    const all = phases.flatMap((phase) => phase.all);
    return byTime(sitting, all, stepsOf(sitting, purse, job.progress(at(phases, 1).label, all.length)));
  }
  try {
    for (const { label, all } of phases) {
      const advance = job.progress(label, all.length);
      const steps = stepsOf(sitting, purse, advance);
      const groups = inOrder(sitting, all);
      const lost = await crew.share(groups, advance, (claim) => byCluster(sitting, groups, steps, claim));
      const [first] = lost;
      if (first)
        await byCluster(
          sitting,
          inOrder(
            sitting,
            dueIn(
              sitting,
              lost.map(({ each }) => each),
              first.isTraining,
            ),
          ),
          steps,
        );
    }
  } finally {
    await crew.dismiss();
  }
}
