import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { writeJson } from '../../src/base/files.js';
import { hashOf } from '../../src/base/hash.js';
import { readStored } from '../../src/base/read.js';
import type { Endpoint } from '../../src/models/types.js';
import { recordable } from '../../src/runs/endpoint.js';
import { type Marker, Tone, toneKey } from './tone.js';

const VERSION = 1;

const JudgeMarks = z.object({
  version: z.number().int(),
  judge: z.object({ model: z.string(), id: z.string() }),
  /** By `toneKey`. The file holds no message. */
  marks: z.record(z.string(), Tone),
});
export type JudgeMarks = Omit<z.infer<typeof JudgeMarks>, 'version'>;

/** A judge is its model, its settings and its prompt. A check of one says nothing of another. */
export function judgeOf(endpoint: Endpoint, promptsHash: string): JudgeMarks['judge'] {
  return { model: endpoint.model, id: hashOf([recordable(endpoint), promptsHash]).slice(0, 16) };
}

export function judgeMarker({ marks }: JudgeMarks): Marker {
  return (text) => marks[toneKey(text)];
}

/** The marks that `omni bias --judge` last left in a run's folder. */
export function readMarks(runFolder: string): JudgeMarks | undefined {
  const path = join(runFolder, 'tone.json');
  if (!existsSync(path)) return undefined;
  return readStored(path, JudgeMarks, VERSION);
}

export function writeMarks(runFolder: string, marks: JudgeMarks): void {
  writeJson(join(runFolder, 'tone.json'), { version: VERSION, ...marks });
}
