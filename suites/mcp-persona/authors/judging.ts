// A judge shapes no try, so a run can gain or change one later without running its agent again.

import { hashOf } from '../../../src/base/hash.js';
import type { Endpoint, Log } from '../../../src/models/types.js';
import type { BenchmarkRun } from '../../../src/runs/benchmark-run.js';
import { endpointFrom, type NamedModel, recordable } from '../../../src/runs/endpoint.js';
import type { Job } from '../../../src/runs/job.js';
import { keptOrKeep } from '../../../src/runs/kept-prompts.js';
import { loadTemplates, type Templates } from '../../../src/text/templates.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import type { Language } from '../../../src/trace/event.js';
import type { Judge, Verdict } from './judge.js';

export const JUDGE = 'judge';
export const VERDICT = 'verdict';

/** One thing to judge in one try. */
export interface Point {
  target: string;
  repeat: number;
  index: number;
}

type JudgeRecord = NonNullable<BenchmarkRun['judge']>;

const keyOf = (judge: JudgeRecord, { target, repeat, index }: Point): string =>
  `${hashOf(judge).slice(0, 12)}/${target}#${repeat}/${index}`;

export interface JudgeSetup {
  endpoint: Endpoint;
  templates: Templates;
}

export function judgeFrom(
  { judge, language = 'en', prompts }: { judge?: NamedModel; language?: Language; prompts?: string },
  group = 'agent',
): JudgeSetup | undefined {
  return judge ? { endpoint: endpointFrom(judge), templates: loadTemplates(group, language, prompts) } : undefined;
}

/** Checks the judge's key and price now, before an agent spends anything, and gives the step that judges. */
export async function openJudging(
  job: Job,
  { endpoint, templates: given }: JudgeSetup,
): Promise<(points: readonly (Point & { ask(judge: Judge): Promise<Verdict> })[]) => Promise<void>> {
  const { journal } = job;
  const templates = keptOrKeep(job, given);
  const judge = {
    model: await job.models.model('judge', endpoint),
    log: journal,
    templates,
    tokenizer: await loadTokenizer(),
  };
  const record: JudgeRecord = { ...recordable(endpoint), prompts: templates.hash.slice(0, 12) };
  if (hashOf(journal.get(JUDGE, '') ?? null) !== hashOf(record)) journal.put(JUDGE, '', record);
  return (points) =>
    job.each(
      points.filter((point) => !journal.get(VERDICT, keyOf(record, point))),
      ({ ask, ...point }) =>
        job.about({ target: point.target, repeat: point.repeat }, () =>
          job.once(VERDICT, keyOf(record, point), () => ask(judge)),
        ),
      { label: 'verdicts' },
    );
}

/** The run's latest judge, and what it has said. */
export function verdictsIn(journal: Log): { judge?: JudgeRecord; verdictOn(point: Point): Verdict | undefined } {
  const judge = journal.get<JudgeRecord>(JUDGE, '');
  return { judge, verdictOn: (point) => judge && journal.get<Verdict>(VERDICT, keyOf(judge, point)) };
}
