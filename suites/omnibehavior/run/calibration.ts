import { OUTPUT, outputKey } from '../../../engine/records.js';
import { InputError } from '../../../src/base/errors.js';
import type { Log } from '../../../src/models/types.js';
import { corrected, type Fitted } from '../../../src/runs/calibration/correction.js';
import { fitCalibration } from '../../../src/runs/calibration/fit.js';
import { type CalibrationInputs, expectationsOf, historyCounter } from '../../../src/runs/calibration/inputs.js';
import type { EvalRun, RunSettings } from '../../../src/runs/eval-run.js';
import type { Marked } from '../../../src/scoring/answer-set.js';
import { inKeyOrder } from '../../../src/scoring/inference.js';
import type { Memory, Response, Simulator } from '../../../src/simulators/types.js';
import { withChoicesGuessed } from '../../../src/tasks/choices.js';
import type { Case } from '../../../src/tasks/target.js';
import type { Tallies } from '../../../src/trace/crowd.js';
import { isChoice } from '../../../src/trace/questions/choice.js';
import { isNumeric, type Question, questionsIn, type Taxonomy } from '../../../src/trace/taxonomy.js';
import { RECORD } from './records.js';
import type { Parts, SideRecord } from './replay.js';

/** The baseline's own budget, so that what is blended in does not depend on the run's. */
const BASELINE_BUDGET = 4000;

/** Its history answers would be paid for, and change nothing. */
export function checkCalibratable(taxonomy: Taxonomy): void {
  const questions = questionsIn(taxonomy);
  if (questions.some(isChoice) && !questions.some(isNumeric))
    throw new InputError(
      '--calibrate corrects yes-or-no answers and amounts, and this data has neither. Leave it out.',
    );
}

/** Records, beside each answer, what the correction will need. The user's whole history is recorded once. */
export function calibrationInputs(
  { dataset, protocol }: Parts,
  journal: Log,
  baseline: { memory: Memory; simulator: Simulator },
): SideRecord {
  const { taxonomy } = dataset.manifest;
  const questions = questionsIn(taxonomy);
  return {
    type: RECORD.calibrationInputs,
    follow(person, timeline) {
      const events = protocol.history(timeline);
      const history = new Set(events);
      if (!journal.get(RECORD.history, person.id))
        journal.put(RECORD.history, person.id, historyCounter(taxonomy, () => true)(events, questions));
      const count = historyCounter(taxonomy, (event) => history.has(event));
      const recallFor = baseline.memory.follow(person);
      return async (cue): Promise<CalibrationInputs> => {
        const { target, past, crowd } = cue;
        const recall = await recallFor({ ...cue, budget: BASELINE_BUDGET });
        const expected = await baseline.simulator.answer({ person, target, recall, crowd, repeat: 0 });
        await baseline.simulator.leave?.(person);
        return { history: count(past, target.questions), baseline: expectationsOf(expected) };
      };
    },
  };
}

/** The correction that a journal's history answers give, and the raw answers after it. A shard leaves that to the merge. */
export function calibrate(
  journal: Log,
  settings: RunSettings,
  plan: { questions: readonly Question[]; cases: readonly Case[]; training: readonly Case[] },
  raw: ReadonlyMap<string, Marked>,
): Pick<EvalRun, 'calibration' | 'calibrated' | 'calibratedConstant'> {
  if (!settings.calibrate || settings.shard) return {};
  const inputsOf = (id: string): CalibrationInputs | undefined => journal.get(RECORD.calibrationInputs, id);
  const training = plan.training.flatMap((each) => {
    const [prediction, inputs] = [journal.get<Response>(OUTPUT, outputKey(each.id, 0)), inputsOf(each.id)];
    return prediction && inputs ? [{ case: each, prediction, inputs }] : [];
  });
  const histories = inKeyOrder(journal.all<Tallies>(RECORD.history)).map(([, tallies]) => tallies);
  const { decision } = settings.calibrate;
  const fit = (isConstant: boolean): Fitted =>
    fitCalibration(plan.questions, { training, histories, isConstant }, decision);
  const answersBy = (fitted: Fitted, isConstant = false): Map<string, Marked> =>
    new Map(
      plan.cases.flatMap((target) => {
        const [prediction, inputs] = [raw.get(target.id), inputsOf(target.id)];
        if (!prediction || !inputs) return [];
        // Calibration passes a choice on as it is, and the constant must not be lent the simulator's.
        const said = isConstant ? withChoicesGuessed(target, prediction, settings.seed) : prediction;
        return [[target.id, corrected(fitted, target, said, inputs, settings.seed)]];
      }),
    );
  const own = fit(false);
  return { calibration: own.calibration, calibrated: answersBy(own), calibratedConstant: answersBy(fit(true), true) };
}
