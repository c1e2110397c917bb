// A judge's marks on a sample of each side's turns.
import { markInJob, TONE_RECORD, toneJudge } from '../../analyses/bias/marking.js';
import { type Tone, toneKey } from '../../analyses/bias/tone.js';
import { groupBy } from '../../src/base/collections.js';
import { sampleOf } from '../../src/dialogue/discriminator.js';
import type { Spoken } from '../../src/dialogue/spoken.js';
import type { Log } from '../../src/models/types.js';
import type { Job } from '../../src/runs/job.js';
import type { AuditSettings, AuditSetup, Side } from './types.js';

type Sides = Record<Side, readonly Spoken[]>;

/** Nothing is paid for a dialogue that no comparison reads. */
function judgedIn({ real, simulated }: Sides, { judge, allSystems }: AuditSettings): Set<Spoken> {
  if (!judge) return new Set();
  const systemsOf = (side: readonly Spoken[]): Set<string | undefined> =>
    new Set(side.map(({ system }) => system?.toLowerCase()));
  const readAgainst = (side: readonly Spoken[], other: readonly Spoken[]): readonly Spoken[] => {
    const met = systemsOf(other);
    const shared = side.filter(({ system }) => system && met.has(system.toLowerCase()));
    return (allSystems || shared.length === 0 ? side : shared).filter(({ ended }) => ended !== 'error');
  };
  const groups = [
    readAgainst(real, simulated),
    ...[...groupBy(simulated, ({ simulator }) => simulator).values()].map((own) => readAgainst(own, real)),
  ];
  return new Set(
    groups.flatMap((own) =>
      sampleOf(
        own.map((spoken) => ({ spoken })),
        judge.sample,
      ).map(({ spoken }) => spoken),
    ),
  );
}

export async function markSample({ settings, judge }: AuditSetup, sides: Sides, job: Job): Promise<void> {
  if (!judge || !settings.judge) return;
  const { messageOf } = toneJudge(judge.endpoint, settings.judge.language, judge.prompts);
  const texts = [...judgedIn(sides, settings)].flatMap(({ turns }) => turns.filter(Boolean));
  await markInJob(job, judge.endpoint, texts.map(messageOf));
}

export function withSentiments(
  sides: Sides,
  settings: AuditSettings,
  journal: Log,
): { sides: Sides; unmarked: number } {
  const judged = judgedIn(sides, settings);
  let unmarked = 0;
  const markOf = (text: string): number | null => {
    if (!text) return null;
    const tone = journal.get<Tone>(TONE_RECORD, `${settings.judge?.id}:${toneKey(text)}`);
    if (!tone) unmarked++;
    return tone?.sentiment ?? null;
  };
  const marked = (side: readonly Spoken[]): Spoken[] =>
    side.map((spoken) => (judged.has(spoken) ? { ...spoken, sentiments: spoken.turns.map(markOf) } : spoken));
  return { sides: { real: marked(sides.real), simulated: marked(sides.simulated) }, unmarked };
}
