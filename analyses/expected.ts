import { at, groupBy } from '../src/base/collections.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import type { Estimate } from '../src/scoring/inference.js';
import { corrected } from '../src/scoring/inference.js';
import { meanOf, withInterval } from '../src/scoring/measure.js';
import { sceneNameOf } from '../src/tasks/new-scenes.js';
import type { Prediction } from '../src/tasks/target.js';
import type { Scene } from '../src/trace/event.js';
import { type Choice, ownChoices } from '../src/trace/questions/choice.js';
import { idsOf, picksIn } from '../src/trace/questions/options.js';
import { isNumeric, isRate, type Question } from '../src/trace/taxonomy.js';
import { type Effect, effectOf, gapsOf, pairedDifference, pairUp } from './experiments/paired.js';

export interface SceneAnswer extends Prediction {
  user: string;
  /** The scene's id in its file. */
  scene: string;
}

export interface SceneExpectation {
  scene: string;
  scenario: string;
  /** By question, over the users who were answered: the mean chance of a yes (0 to 1), or the mean number. An option's share names it. */
  expected: Record<string, Estimate & { kind: Question['kind']; option?: string }>;
}

export interface SceneDifference extends Effect {
  scene: string;
  /** The scene that is taken from it. */
  less: string;
  question: string;
  kind: Question['kind'];
}

/** Each user's answers to each scene, calibrated if the run is. */
export function sceneAnswers(run: EvalRun): SceneAnswer[] {
  const predictions = run.calibrated ?? run.predictions;
  return run.cases.flatMap((target) => {
    const { answers, probabilities, quantiles, chances } = predictions.get(target.id) ?? {};
    return answers
      ? [
          {
            user: target.user,
            scene: sceneNameOf(target),
            answers,
            probabilities,
            quantiles,
            ...(chances && { chances }),
          },
        ]
      : [];
  });
}

/** Each option of a choice as a rate of its own, under the key `QUESTION: OPTION`. */
function optionShares(question: Choice, scene: Scene, rows: readonly SceneAnswer[]) {
  const { key } = question;
  const answered = rows.filter(({ answers }) => answers[key] !== undefined);
  return idsOf(question, scene).map((id, place) => {
    const measure = meanOf(answered, {
      cluster: ({ user }) => user,
      value: ({ answers, chances }) => chances?.[key]?.[place] ?? Number(picksIn(String(answers[key])).includes(id)),
      max: 1,
    });
    return [`${key}: ${id}`, { kind: 'binary', option: id, ...withInterval(measure) }] as const;
  });
}

export function sceneExpectations(run: EvalRun): SceneExpectation[] {
  const rows = groupBy(sceneAnswers(run), ({ scene }) => scene);
  const oneUser = run.cases.filter(({ user }) => user === run.cases[0]?.user);
  return oneUser.map((target) => {
    const scene = sceneNameOf(target);
    const expected = target.questions.filter(isNumeric).map(({ key, kind }) => {
      const measure = meanOf(
        (rows.get(scene) ?? []).filter(({ answers }) => answers[key] !== undefined),
        {
          cluster: ({ user }) => user,
          value: ({ answers, probabilities }) => probabilities?.[key] ?? Number(answers[key]),
          max: isRate({ kind }) ? 1 : undefined,
        },
      );
      return [key, { kind, ...withInterval(measure) }] as const;
    });
    const shares = ownChoices(target).flatMap((question) =>
      optionShares(question, target.scene, rows.get(scene) ?? []),
    );
    return { scene, scenario: target.scene.scenario, expected: Object.fromEntries([...expected, ...shares]) };
  });
}

/** Each scene less the first of its scenario, paired by user. They are corrected together. */
export function sceneDifferences(run: EvalRun): SceneDifference[] {
  const repeats = [run.calibrated ?? run.predictions];
  const scenarios = groupBy(groupBy(run.cases, sceneNameOf), ([, own]) => at(own, 0).scene.scenario);
  const found = [...scenarios.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const [less, controls] = first;
    return others.flatMap(([scene, own]) => {
      const pairs = pairUp(own, controls, ({ user }) => user);
      return at(own, 0)
        .questions.filter(isNumeric)
        .flatMap((question) => {
          const gaps = gapsOf(pairs, repeats, question);
          return gaps.length > 0 ? [{ ...pairedDifference(gaps), scene, less, question }] : [];
        });
    });
  });
  return corrected(found).map(({ scene, less, question: { key, kind }, ...finding }) => ({
    ...{ scene, less, question: key, kind },
    ...effectOf(finding),
  }));
}

/** How the same simulator did on real events of the same data. */
export interface TrackRecord {
  run: string;
  users: number;
  targets: number;
  /** The mean of the components that need no judge, and the best simple baseline's. */
  behavior: number | null;
  interval: readonly [number, number] | null;
  floor: number | null;
  calibrated: boolean;
}

export interface Forecast {
  version: 1;
  data: string;
  synthetic: boolean;
  model: string;
  memory: string;
  calibrated: boolean;
  users: number;
  /** Null where this simulator was never evaluated on this data. */
  evaluation: TrackRecord | null;
  scenes: SceneExpectation[];
  differences: SceneDifference[];
  usage: EvalRun['usage'];
}
