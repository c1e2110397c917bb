import { isSettled, OUTPUT, outputKey } from '../../../engine/records.js';
import { hashOf } from '../../../src/base/hash.js';
import { readOrFail } from '../../../src/models/exchange.js';
import type { Endpoint, Log, Request } from '../../../src/models/types.js';
import { recordable } from '../../../src/runs/endpoint.js';
import type { EvalRun } from '../../../src/runs/eval-run.js';
import type { Job } from '../../../src/runs/job.js';
import { keptOrKeep } from '../../../src/runs/kept-prompts.js';
import { isJudgeable, judgeRequests, readMarks } from '../../../src/scoring/judge.js';
import type { Response } from '../../../src/simulators/types.js';
import type { Case } from '../../../src/tasks/target.js';
import type { Templates } from '../../../src/text/templates.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import { type JudgeRecord, marksKey, RECORD } from './records.js';

/** In a dry run it stands in for a message not yet written, at about the length that a reply's cap allows. */
const LONG_MESSAGE = ' message'.repeat(450);

/** Whether a judge has seen every message. */
export function hasSeenAll(
  judge: JudgeRecord,
  { cases, repeats }: Pick<EvalRun, 'cases' | 'repeats'>,
  journal: Log,
): boolean {
  return repeats.every((predictions, repeat) =>
    cases.every((target) =>
      target.questions
        .filter(
          (question) =>
            isJudgeable(target, question) && typeof predictions.get(target.id)?.answers[question.key] === 'string',
        )
        .every(({ key }) => journal.get(RECORD.marks, marksKey(judge.identity, target.id, repeat, key)) !== undefined),
    ),
  );
}

/**
 * Checks the judge's key and price now, before the simulator spends anything, and returns the step that marks the
 * answers. A judge shapes no answer, so a run can gain or change one later.
 */
export async function openJudge(
  job: Job,
  endpoint: Endpoint,
  given: Templates,
): Promise<(cases: readonly Case[], repeats: number) => Promise<void>> {
  const { journal } = job;
  const templates = keptOrKeep(job, given);
  const model = await job.models.model('judge', endpoint);
  const tokenizer = await loadTokenizer();
  const identity = hashOf([recordable(endpoint), templates.hash]).slice(0, 12);

  function requestsOf(
    target: Case,
    repeat: number,
  ): { key: string; request: Request; target: string; repeat: number }[] {
    const kept = journal.get<Response>(OUTPUT, outputKey(target.id, repeat));
    // An open answer may yet change, and its marks would then be for other words.
    const response = isSettled(kept) ? kept : undefined;
    const provisional = !response && job.dryRun;
    const unwritten = Object.fromEntries(
      provisional ? target.questions.map(({ key }) => [key, `${outputKey(target.id, repeat)}${LONG_MESSAGE}`]) : [],
    );
    return judgeRequests(target, response ?? { answers: unwritten }, { templates, tokenizer }).map(
      ({ question, request }) => ({
        key: marksKey(identity, target.id, repeat, question),
        target: target.id,
        repeat,
        request: provisional ? { ...request, provisional } : request,
      }),
    );
  }

  return async (cases, repeats) => {
    if (journal.get<JudgeRecord>(RECORD.judge, '')?.identity !== identity) {
      journal.put(RECORD.judge, '', {
        endpoint: recordable(endpoint),
        prompts: templates.hash.slice(0, 12),
        identity,
      } satisfies JudgeRecord);
    }
    const open = cases
      .flatMap((target) => Array.from({ length: repeats }, (_, repeat) => requestsOf(target, repeat)).flat())
      .filter(({ key }) => journal.get(RECORD.marks, key) === undefined);
    const mark = async ({ key, request, ...place }: (typeof open)[number]): Promise<unknown> =>
      job.about(place, () =>
        job.once(RECORD.marks, key, async () =>
          readOrFail(await model.send(request), readMarks, 'It does not hold every mark.'),
        ),
      );
    await job.each(open, mark, { label: 'messages judged' });
  };
}
