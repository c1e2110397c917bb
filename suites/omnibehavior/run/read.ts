import { OUTPUT } from '../../../engine/records.js';
import type { StoredRun } from '../../../engine/storage.js';
import { at, someIn, sumBy } from '../../../src/base/collections.js';
import { mapValues } from '../../../src/base/lazy-map.js';
import { sentOf } from '../../../src/models/usage.js';
import type { EvalRun, Shown } from '../../../src/runs/eval-run.js';
import { pluginUsage, runUsage } from '../../../src/runs/usage.js';
import type { AnswerSet, Marked } from '../../../src/scoring/answer-set.js';
import { pooled } from '../../../src/scoring/pool.js';
import type { Response } from '../../../src/simulators/types.js';
import type { Case } from '../../../src/tasks/target.js';
import type { Question, Taxonomy } from '../../../src/trace/taxonomy.js';
import type { EvalTypes } from '../types.js';
import { calibrate } from './calibration.js';
import type { TargetFloors } from './floors.js';
import { byBaseline, picksByOutcome } from './floors.js';
import { hasSeenAll } from './judging.js';
import type { JudgeRecord } from './records.js';
import { RECORD, storedMarks } from './records.js';

/** What an evaluation keeps with its plan. */
export interface PlanAbout extends Pick<AnswerSet, 'drawnApart'> {
  taxonomy: Taxonomy;
  /** Every question of the protocol. */
  questions: Question[];
}

/** Adds the marks, the floors, the calibration and what was shown. */
export function readEvaluation({ run, plan, journal }: StoredRun<EvalTypes>): EvalRun {
  const { settings, cases } = run;
  const { taxonomy, questions, drawnApart } = plan.about as PlanAbout;
  const judge = journal.get<JudgeRecord>(RECORD.judge, '');
  const responses = at(run.repeats, 0);

  function marked(
    id: string,
    repeat: number,
    { answers, probabilities, quantiles, own, ...response }: EvalTypes['output'],
  ): Marked {
    const next = repeat === 0 ? run.repeats[1]?.get(id)?.answers : undefined;
    // A second draw is of use only for an answer that came bare.
    const bare = Object.entries(next ?? {}).filter(([key]) => (probabilities?.[key] ?? quantiles?.[key]) === undefined);
    const second = response.second ?? (bare.length > 0 ? Object.fromEntries(bare) : undefined);
    const marks = judge ? storedMarks(journal, judge, id, repeat, answers) : (response.marks ?? {});
    return {
      answers,
      ...(probabilities && { probabilities }),
      ...(response.chances && { chances: response.chances }),
      ...(quantiles && { quantiles }),
      ...(own && { own }),
      ...(second && { second }),
      ...(Object.keys(marks).length > 0 && { marks }),
    };
  }

  const repeats = run.repeats.map((outputs, repeat) =>
    mapValues(outputs, (response, id) => marked(id, repeat, response)),
  );
  const { pool } = settings;
  const pooledFor = ({ id, questions }: Case): [string, Marked][] => {
    const given = repeats.flatMap((each) => each.get(id) ?? []);
    return pool && given.length > 0 ? [[id, pooled(questions, given, pool)]] : [];
  };
  const predictions = pool ? new Map(cases.flatMap(pooledFor)) : at(repeats, 0);
  // Nothing says who made the marks in a file, so they compare with no others.
  const hasMarks = settings.answers !== undefined && someIn(responses.values(), ({ marks }) => marks);
  const judgeOfFile = hasMarks ? { model: 'unknown', prompts: settings.answers ?? '' } : undefined;
  return {
    ...{ ...run, taxonomy, questions, drawnApart, repeats, predictions },
    ...calibrate(journal, settings, { ...plan, questions }, predictions),
    floors: byBaseline(journal.all<TargetFloors>(RECORD.floors)),
    forecasts: journal.all(RECORD.forecast),
    pickedByOutcome: picksByOutcome(settings),
    shown: mapValues(journal.all<Shown>(RECORD.shown), (shown, id) => ({ ...shown, ...responses.get(id)?.sent })),
    reasonings: mapValues(responses, ({ reasoning }) => reasoning),
    judge: judge ? { ...judge.endpoint, prompts: judge.prompts } : judgeOfFile,
    awaitsJudge: judge && !hasSeenAll(judge, { cases, repeats }, journal),
    usage: runUsage(journal, pluginUsage(journal.all<Response>(OUTPUT).values(), settings.simulator.model)),
    sent: sentOf(journal),
    cachedAnswers: sumBy(responses.values(), ({ cached = 0 }) => cached),
  };
}
