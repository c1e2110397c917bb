import { basename } from 'node:path';
import type { z } from 'zod';
import { partOf, type Scores, scoreAnswers } from '../../../analyses/scores.js';
import { OUTPUT, outputKey } from '../../../engine/records.js';
import { InputError } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import { Count, Flag, optional, Text } from '../../../src/base/options.js';
import type { Endpoint, Log } from '../../../src/models/types.js';
import { endpointFrom, NamedModel } from '../../../src/runs/endpoint.js';
import { defaultFolder, isJobFolder, readHeader } from '../../../src/runs/folder.js';
import { JobOptions, type JobResult, runJob } from '../../../src/runs/job.js';
import { runUsage } from '../../../src/runs/usage.js';
import { DataOptions, withDataset } from '../../../src/runs/with-dataset.js';
import type { AnswerSet, Marked } from '../../../src/scoring/answer-set.js';
import { readPredictions } from '../../../src/scoring/predictions/read.js';
import { leakWarnings } from '../../../src/store/shown-leaks.js';
import type { Dataset, Manifest } from '../../../src/store/types.js';
import type { TargetPlan } from '../../../src/tasks/plan.js';
import { planCases } from '../../../src/tasks/plan.js';
import { resolveSelection, SelectionOptions } from '../../../src/tasks/resolve.js';
import type { Selection } from '../../../src/tasks/selection.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { runGiven } from '../given.js';
import { withActions } from '../run/action.js';
import { floorsOf, picksByOutcome } from '../run/floors.js';
import { openJudge } from '../run/judging.js';
import { type JudgeRecord, RECORD, storedMarks } from '../run/records.js';
import { evaluationShapes } from '../run/shapes.js';

export const ScoreOptions = optional({
  ...DataOptions.shape,
  ...SelectionOptions.shape,
  ...JobOptions.shape,
  /** Leaves out bad records of the data, and predictions that match no target. */
  skipBad: Flag,
  /** Marks the messages, in place of any marks in the file. */
  judge: NamedModel,
  /** A folder of templates that override the judge's. */
  prompts: Text,
  /** A folder for the whole run, which every command then takes. */
  out: Text,
  /** With false, that run gets no report.html. */
  report: Flag,
  workers: Count,
});
type ScoreOptions = z.infer<typeof ScoreOptions>;

interface Scored {
  /** Absent after a dry run. */
  scores?: Scores;
  /** With `out` or a judge: the folder, and how its work ended. */
  job?: JobResult;
}

/** The answers beside their targets. With no protocol named, answers to the official targets are taken as those. */
async function matched(
  dataset: Dataset,
  file: string,
  options: ScoreOptions,
): Promise<{ selection: Selection; plan: TargetPlan; given: Map<string, Marked> }> {
  const { taxonomy } = dataset.manifest;
  const under = async (own: ScoreOptions): ReturnType<typeof matched> => {
    const selection = resolveSelection(dataset.manifest, own);
    const plan = await planCases(dataset, selection, { signal: own.signal });
    const stated = await readPredictions(file, { ...plan, taxonomy }, own);
    return { selection, plan, given: await withActions(dataset, selection, plan.cases, stated) };
  };
  if (options.protocol !== undefined || !taxonomy.periods) return under(options);
  for (const protocol of ['strict', 'official'] as const) {
    const notices: string[] =
      protocol === 'official'
        ? [`${file} answers the targets of --protocol official, so it is scored under that.`]
        : [];
    try {
      const found = await under({ ...options, protocol, skipBad: false, onNotice: (notice) => notices.push(notice) });
      for (const notice of notices) options.onNotice?.(notice);
      return found;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return under(options);
}

/** Scores answers that were made elsewhere: our JSON Lines, a table, or the authors' results file. */
export async function scorePredictions(file: string, options: ScoreOptions = {}): Promise<Scored> {
  const { data } = options;
  if (data !== undefined && isJobFolder(data)) {
    throw new InputError(`${data} is a run. Leave out --predictions to score it, or name its data.`);
  }
  return withDataset(options, async (dataset) => {
    const { manifest } = dataset;
    const { name, synthetic, taxonomy } = manifest;
    const { selection, plan, given } = await matched(dataset, file, options);
    const { questions, cases } = plan;
    const { out } = options;
    // A folder of kind `score` holds a judge's marks alone.
    if (out !== undefined && !(isJobFolder(out) && readHeader(out).kind === 'score')) {
      const {
        run: _,
        scores,
        ...job
      } = await runGiven({ dataset, plan, file, given }, { ...options, protocol: selection.protocol });
      return { scores, job };
    }
    const judge = endpointFrom(options.judge);
    const judged = judge && (await judgeAnswers({ questions, cases, predictions: given }, manifest, judge, options));
    if (judged?.job.state === 'dry-run') return { job: judged.job };
    const { floors, forecasts } = await floorsOf(dataset, selection, cases);
    const scores = scoreAnswers(
      {
        questions,
        cases,
        predictions: judged?.predictions ?? given,
        taxonomy,
        forecasts,
        pickedByOutcome: picksByOutcome(selection),
      },
      {
        floors,
        subject: {
          file: basename(file),
          data: name,
          synthetic,
          protocol: selection.protocol,
          part: partOf(selection),
          judge: judge?.model,
        },
      },
    );
    return { scores: { ...scores, warnings: leakWarnings(manifest), usage: judged?.usage ?? null }, job: judged?.job };
  });
}

/** Runs an evaluation's own judging step over the answers, as a job that can stop and resume. */
async function judgeAnswers(
  { cases, predictions }: AnswerSet,
  { name, hash, language }: Manifest,
  judge: Endpoint,
  options: ScoreOptions,
): Promise<{ job: JobResult; predictions?: Map<string, Marked>; usage?: Scores['usage'] }> {
  const answered = cases.flatMap((target) => {
    const answers = predictions.get(target.id)?.answers;
    return answers && target.questions.some(({ kind }) => kind === 'text') ? [{ target, answers }] : [];
  });
  const settings = { data: hash, predictions: hashOf(answered.map(({ target, answers }) => [target.id, answers])) };
  const folder = options.out ?? defaultFolder([name, 'judged'], settings);
  const templates = loadTemplates('judge', language, options.prompts);
  const { marked, usage, ...job } = await runJob(
    {
      kind: 'score',
      folder,
      settings,
      free: [OUTPUT, RECORD.judge],
      shapes: evaluationShapes,
    },
    options,
    async (work) => {
      const mark = await openJudge(work, judge, templates);
      for (const { target, answers } of answered) {
        await work.once(OUTPUT, outputKey(target.id, 0), () => ({ answers }));
      }
      await mark(
        answered.map(({ target }) => target),
        1,
      );
    },
    (journal) => ({ marked: withMarks(predictions, journal), usage: runUsage(journal) }),
  );
  return { job, predictions: marked, usage };
}

function withMarks(predictions: AnswerSet['predictions'], journal: Log): Map<string, Marked> {
  const judge = journal.get<JudgeRecord>(RECORD.judge, '');
  return new Map(
    [...predictions].map(([id, prediction]) => [
      id,
      { ...prediction, marks: judge && storedMarks(journal, judge, id, 0, prediction.answers) },
    ]),
  );
}
