import type { RoleUsage } from '../models/types.js';
import type { DetailKind } from './details/spans.js';
import type { Outliers } from './drops.js';
import type { Match } from './users/choose.js';

export const STEPS = ['repeats', 'outliers', 'text', 'details', 'ids'] as const;
export type Step = (typeof STEPS)[number];
export const MODEL_TASKS = ['text', 'names', 'harm'] as const;
export type ModelTask = (typeof MODEL_TASKS)[number];

interface Size {
  hash: string;
  users: number;
  events: number;
}

/** What a curation changed, in counts. It holds no removed value, old id or salt. A step that did not run is null. */
export interface Account {
  format: 'omni-curation';
  version: 1;
  synthetic: boolean;
  before: Size;
  after: Size;
  repeats: { dropped: number } | null;
  outliers: Outliers | null;
  users: (Match & { seed: number; dropped: number; chosen: { user: string; represents: number }[] }) | null;
  harm: { byWords: number; byModel: number; profiles: number; model: string | null } | null;
  /** Events dropped and profiles emptied because a model gave no answer for one of their texts. */
  unchecked: { dropped: number; profiles: number } | null;
  /** Lengths are in characters, for each field of OCR or ASR text. */
  text: { fields: { field: string; changed: number; before: number; after: number }[]; model: string | null } | null;
  details: { replaced: Record<DetailKind, number>; records: number; profiles: number; names: string | null } | null;
  ids: { users: number; mentions: number; items: number } | null;
  /** What the models used, by role. */
  usage: Record<string, RoleUsage>;
  /** What a reader must still check before sharing the data. */
  notCovered: string[];
}

export function notCovered(
  { details, ids, harm }: Pick<Account, 'details' | 'ids' | 'harm'>,
  keptExtra: boolean,
): string[] {
  const gaps = [
    !details && 'Personal details were not looked for.',
    details && !details.names && 'Names in running text were not looked for: that needs --ner or --model.',
    details?.names && 'A model looked for names, and models miss some.',
    details &&
      'Rules find details in their usual English and Chinese forms. They miss disguised ones, other languages, and the names of columns, scenarios and actions.',
    !ids && 'User ids are as they were.',
    !harm && 'Harmful records were not looked for: that needs --harmful-words or --model.',
    keptExtra &&
      'Hidden columns and unknown fields were kept. Ids of devices and sessions in them are unchanged: --drop-extra removes them.',
    'Exact times, item ids, ages, places, jobs and rare interests remain. Together they can single a person out.',
  ];
  return gaps.filter((gap) => typeof gap === 'string');
}
