import type { z } from 'zod';
import { RunOptions } from '../../engine/run.js';
import { Text } from '../../src/base/options.js';
import { recordsIn } from '../../src/base/records.js';
import { LAPSES, type LapseKind, lapsesIn } from '../../src/dialogue/lapses.js';
import { type PassK, passKOf } from '../../src/dialogue/pass.js';
import { dialogueOf } from '../../src/dialogue/record.js';

export const DialogueAuditOptions = RunOptions.pick({ onNotice: true, onProgress: true, signal: true }).extend({
  simulated: Text,
});
export type DialogueAuditOptions = z.infer<typeof DialogueAuditOptions>;

/** Counts the simulated dialogues that have each lapse, and gives pass^k. */
export async function auditDialogues({
  simulated,
}: DialogueAuditOptions): Promise<{ dialogues: number; lapses: Record<LapseKind, number>; passK: PassK[] }> {
  const dialogues = recordsIn(simulated).map(({ parse, place, number }) => dialogueOf(parse(), place, String(number)));
  const lapses = Object.fromEntries(LAPSES.map((kind) => [kind, 0])) as Record<LapseKind, number>;
  for (const { kind } of dialogues.flatMap((dialogue) => lapsesIn(dialogue))) lapses[kind]++;
  return { dialogues: dialogues.length, lapses, passK: passKOf(dialogues) };
}
