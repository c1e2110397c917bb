// The settings for what a model is asked to say, and for how that becomes an action.
import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { Flag } from '../../../src/base/options.js';
import type { RunSettings } from '../../../src/runs/eval-run.js';
import { POOLS } from '../../../src/scoring/pool.js';
import { ACTIONS } from '../../../src/simulators/action/acting.js';
import { REPLIES } from '../../../src/simulators/language/form.js';

export const SAYING = { reply: z.enum(REPLIES), reasonFirst: Flag, action: z.enum(ACTIONS), pool: z.enum(POOLS) };

export type Saying = Pick<RunSettings, keyof typeof SAYING>;

const PAPER = { reply: 'plain', reasonFirst: false, action: 'own' } as const;

export function sayingOf(
  options: Saying & { paper?: boolean; repeats?: number; calibrate?: boolean },
  { isModel, isOfficial }: { isModel: boolean; isOfficial: boolean },
): Saying {
  const { paper, repeats = 1, pool } = options;
  const flags = {
    reply: `--reply ${options.reply}`,
    reasonFirst: '--reason-first',
    action: `--action ${options.action}`,
  };
  for (const key of ['reply', 'reasonFirst', 'action'] as const) {
    if (paper && (options[key] ?? PAPER[key]) !== PAPER[key])
      throw new InputError(
        `--paper takes the model's plain answer, so it cannot go with ${flags[key]}. Leave one out.`,
      );
  }
  if (pool && repeats < 2) throw new InputError('--pool joins repeats. Add --repeats, such as --repeats 5.');
  if (pool && options.calibrate)
    throw new InputError('--calibrate is fitted on single answers, so it cannot go with --pool. Leave one out.');
  if (pool === 'vote' && options.action === 'drawn')
    throw new InputError(
      '--pool vote takes the commonest answer, so it cannot go with --action drawn. Use --pool share.',
    );
  // The official protocol's scores pay for the likelier answer. A plug-in or a baseline draws its own.
  const isDrawn = isModel && !isOfficial && pool !== 'vote';
  return {
    reply: options.reply ?? (paper ? PAPER.reply : 'chances'),
    reasonFirst: options.reasonFirst || undefined,
    action: options.action ?? (isDrawn ? 'drawn' : 'own'),
    pool,
  };
}
