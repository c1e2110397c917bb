// One small report of each kind, made by the calls that users make.
import { join } from 'node:path';
import { evaluateAgent, runDialogues } from '../../api/agent/index.js';
import * as omni from '../../api/index.js';
import { once } from '../../src/base/collections.js';
import { jsonLines } from '../../src/base/json.js';
import { csv, json, people, simulator, times } from '../experiments/world.js';
import { play, worldOf } from '../sessions/support.js';
import { ROOT, scratch } from '../support/omni.js';
import { fillSchema, type Script } from '../support/server.js';
import { writeScratch } from '../support/tables.js';
import { writeViewers } from './traces.js';

const { dialoguesOf } = await import(join(ROOT, 'bench/dialogue-worlds.mjs'));

/** They differ only past the place where a phone would cut them. */
export const LONG_NAMES = ['FP8', 'AWQ'].map((ending) => `meta-llama/Llama-4-Maverick-17B-128E-Instruct-${ending}`);

/** Every model reasons, gives the same answers, and refuses one user. */
export const alike: Script = ({ schema, text }) =>
  text.includes('a private caption 11-')
    ? { text: null, message: { refusal: 'I cannot play this person.' } }
    : schema && { json: fillSchema(schema), message: { reasoning_content: 'They seem keen.' } };

/** By kind, what writes its page and gives the file. `baseUrl` is of a server that follows `alike`. */
export function kindsOf(baseUrl: () => string): Record<string, () => Promise<string>> {
  const data = once(() => writeViewers({ history: () => 8 }));
  const small = () => ({ data: data(), targets: 3, workers: 1, cache: false });
  const models = () => LONG_NAMES.map((name) => ({ model: `openai:${name}`, baseUrl: baseUrl() }));
  const into = async (make: (out: string) => Promise<unknown>, page = 'report.html'): Promise<string> => {
    const out = join(scratch(), 'out');
    await make(out);
    return join(out, page);
  };
  const runs = once(async () => {
    const folders = LONG_NAMES.map((name) => join(scratch(), name.replace('/', '-')));
    for (const [place, model] of models().entries())
      await omni.evaluate({ ...small(), model, out: folders[place], report: place === 0 });
    return folders;
  });
  const talks = (side: string, law: object = {}) =>
    writeScratch(`${side}.jsonl`, jsonLines([...dialoguesOf(side, { people: 12, ...law })]));
  const effects = times(24, (row) => ({
    ...{ study: row % 12, effect: Math.sin(7 * row), se: 0.2 },
    ...{ gpt: 2 * Math.sin(7 * row) + Math.cos(3 * row), coin: Math.cos(5 * row) },
  }));
  const ratings = times(60, (person) => ({ person, rating: 1 + ((3 * person) % 7), twin: 4 + (person % 2) }));
  const headlines = ['at all', 'at half price', 'today only'].map((ending, place) => ({
    name: `You will not believe what is on sale ${ending}`,
    scene: { discount: place },
  }));
  return {
    run: async () => join((await runs())[0]!, 'report.html'),
    comparison: () => into(async (out) => omni.writeReport(await omni.report(await runs()), join(out, 'report.html'))),
    sweep: () => into((out) => omni.sweep({ ...small(), targets: 1, models: models(), budgets: [4000, 8000], out })),
    bias: () => into(async (out) => omni.measureBias((await runs()).slice(0, 1), { out: join(out, 'report.html') })),
    audit: () =>
      into((out) => omni.audit(csv('survey.csv', ratings), { user: 'person', real: 'rating', simulated: 'twin', out })),
    persona: () => into((out) => omni.evaluatePersona({ out })),
    agent: () => into((out) => evaluateAgent({ model: 'baseline:idle', limit: 2, out })),
    rollout: () =>
      into(async (out) =>
        play(await worldOf({ users: 12, sessions: 3 }), {
          ...{ modelOptions: { name: 'never leaves' }, sessions: 1, maxSteps: 12, out, report: true },
        }),
      ),
    experiment: () =>
      into((out) =>
        omni.runExperiment({
          data: people,
          flags: ['clicked'],
          model: simulator(),
          arms: json('arms.json', headlines),
          users: 30,
          out,
        }),
      ),
    backtest: () =>
      into((out) =>
        omni.backtest(csv('effects.csv', effects), {
          study: 'study',
          real: 'effect',
          se: 'se',
          predicted: ['gpt', 'coin'],
          out,
        }),
      ),
    dialogue: () => into((out) => runDialogues({ limit: 2, out })),
    'dialogue audit': () =>
      into((out) => omni.auditDialogues({ real: talks('people'), simulated: talks('wordy', { words: 24 }), out })),
    data: () => into((out) => omni.analyzeStats({ data: data(), out }), 'stats.html'),
  };
}
