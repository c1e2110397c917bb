import { runFromOptions } from '../../engine/resume.js';
import type { RunResult } from '../../engine/run.js';
import { dialogues } from './benchmark.js';
import { type DialogueRunOptions, readMaterial, setUp } from './setup.js';
import type { DialogueTypes } from './storage.js';

/** Has a simulated user talk to an agent on each task, and scores the agent. The same call resumes. */
export async function runDialogues(options: DialogueRunOptions = {}): Promise<Omit<RunResult<DialogueTypes>, 'run'>> {
  const material = await readMaterial(options);
  // The inner run is no promise. Its dialogues are in the folder.
  const { run: _, ...result } = await runFromOptions(dialogues, options, async (given) => setUp(given, material));
  return result;
}
