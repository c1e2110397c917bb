import { exchangesOf, type TargetExchanges } from '../src/runs/exchanges/show.js';
import { readJob } from '../src/runs/folder.js';
import { OUTPUT, outputKey } from './records.js';

/** The reasoning is in the journal, so a plug-in's shows too, and so does that of a run which keeps no exchanges. */
export async function showCase(run: string, id: string): Promise<TargetExchanges> {
  const { header, journal } = readJob(run);
  const reasoning = Array.from({ length: Number(header.settings.repeats ?? 1) }, (_, repeat) => {
    const text = journal.get<{ reasoning?: unknown } | null>(OUTPUT, outputKey(id, repeat))?.reasoning;
    return typeof text === 'string' ? [{ repeat: repeat + 1, text }] : [];
  });
  return exchangesOf(run, id, reasoning.flat());
}
