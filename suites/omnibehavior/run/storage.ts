import type { Storage } from '../../../engine/storage.js';
import { partsOf, pluginsIn } from '../../../memory-strategies/index.js';
import { remembered } from '../../../src/base/collections.js';
import type { Case } from '../../../src/tasks/target.js';
import type { EvalTypes } from '../types.js';
import type { PlanAbout } from './read.js';
import { RECORD } from './records.js';
import { evaluationShapes, settingsShape } from './shapes.js';

/** A case, with its questions by key. */
type KeptCase = Omit<Case, 'questions'> & { questions: string[] };

const MOST_SHARED_TRUTHS = 50_000;

export const evalStorage: Storage<EvalTypes> = {
  settings: settingsShape,
  shapes: evaluationShapes,
  flags: {
    data: 'DATA',
    scenarios: '--scenario',
    periods: '--history, --test or --history-share',
    shard: '--shard',
    modelOptions: '--model-option',
    memoryOptions: '--memory-option or --window-step',
    prompts: 'the templates of --prompts',
    summarizer: '--summarizer',
    embedder: '--embedder',
    'calibrate.targets': '--calibrate-targets',
    'simulator.extra': '--extra',
    plugins: "a plug-in's files",
  },
  optionsOf(settings) {
    const { protocol, periods, users, targets, scenarios, split, minHistory, shard, seed, budget, ask, repeats } =
      settings;
    const { memory, memoryOptions, modelOptions, sameScenario, paper, calibrate } = settings;
    return {
      ...{ protocol, ...periods, users, targets, scenarios, split, minHistory, shard, seed, budget, ask, repeats },
      ...{
        memory: pluginsIn(memory).length > 0 ? undefined : memory,
        memoryOptions,
        modelOptions,
        sameScenario,
        paper,
      },
      rendering: settings.rendering ?? 'full',
      ...{ reply: settings.reply, reasonFirst: settings.reasonFirst, action: settings.action, pool: settings.pool },
      ...(calibrate && { calibrate: true, calibrateTargets: calibrate.targets, decision: calibrate.decision }),
    };
  },
  nameParts({ settings: { data, simulator, memory, budget } }) {
    const short = (name: string): string => name.replace(/^\w+:/, '').replace(/.*[/\\]/, '');
    return [
      data.name,
      short(simulator.model),
      partsOf(memory).map(short).join('-'),
      budget % 1000 === 0 ? `${budget / 1000}k` : budget,
    ];
  },
  free: () => [RECORD.floors, RECORD.forecast, RECORD.shown, RECORD.calibrationInputs, RECORD.history, RECORD.judge],
  onlyScored: [RECORD.floors, RECORD.forecast],
  // A lost line would lower the floors, and so flatter the simulator.
  sideRecords: ({ calibrate }, isTraining) => [
    ...(isTraining ? [] : [RECORD.floors]),
    ...(calibrate ? [RECORD.calibrationInputs] : []),
  ],
  keep: ({ id: _, questions, ...rest }) => ({ ...rest, questions: questions.map(({ key }) => key) }),
  bulky: ['scene'],
  restorer(about) {
    const byKey = new Map((about as PlanAbout).questions.map((question) => [question.key, question]));
    // Many cases have the same user, questions or truth, and need not each hold a copy.
    const [users, lists] = [new Map<string, string>(), new Map<string, Case['questions']>()];
    const truths = new Map<string, Case['truth']>();
    return (record) => {
      const kept = record as KeptCase;
      const questions = remembered(lists, JSON.stringify(kept.questions), () =>
        kept.questions.flatMap((key) => byKey.get(key) ?? []),
      );
      if (truths.size >= MOST_SHARED_TRUTHS) truths.clear();
      const truth = remembered(truths, JSON.stringify(kept.truth), () => kept.truth);
      return { ...kept, user: remembered(users, kept.user, () => kept.user), questions, truth };
    };
  },
  // Users go by code point, as the store and Python sort them.
  order: (a, b) => (a.user === b.user ? a.index - b.index : Buffer.compare(Buffer.from(a.user), Buffer.from(b.user))),
};
