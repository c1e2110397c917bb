import { quantile } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { createStatedWorld, SIMULATORS } from '../../bench/stated-world.mjs';
import { seeded } from '../../src/base/random.js';
import { fitFloor, followFloor } from '../../src/scoring/floor/model.js';
import { grade } from '../../src/scoring/grade.js';
import { inCommon } from '../../src/scoring/in-common.js';
import { contrast } from '../../src/scoring/measure.js';
import { pooled } from '../../src/scoring/pool.js';
import { seriesIn } from '../../src/scoring/verdict/answer-series.js';
import { SKILL } from '../../src/scoring/verdict/metrics.js';
import { verdictScores } from '../../src/scoring/verdict/scores.js';
import { skillOf } from '../../src/scoring/verdict/skill.js';
import { createActor } from '../../src/simulators/action/acting.js';
import { drawAction, learnDependence } from '../../src/simulators/action/draw.js';
import { readReply } from '../../src/simulators/language/read-reply.js';
import { builtInTaxonomy, questionsIn } from '../../src/trace/taxonomy.js';

const flag = (key: string, truth: object = { action: [key] }): any => ({ key, kind: 'binary', truth });
const amount = (key: string, more = {}): any => ({
  key,
  kind: 'number',
  min: 0,
  truth: { action: key, fields: ['x'], ...more },
});
const share = (draws: any[], test: (each: any) => unknown) => draws.filter(test).length / draws.length;

function drawsOf(questions: any[], events: object[], stated: object, context = {}): any[] {
  const examples = events.map((outcomes: any, place) => ({ user: `u${place % 10}`, context: {}, outcomes }));
  const dependence = learnDependence(questions, examples);
  return Array.from({ length: 1000 }, (_, id) =>
    drawAction(
      dependence,
      { id: `t${id}`, scene: { context } as any },
      { answers: {}, ...stated },
      { seed: 1, repeat: 0 },
    ),
  );
}

describe('a draw', () => {
  const random = seeded('funnel');
  const funnel = Array.from({ length: 600 }, () => {
    const click = Number(random() < 0.4);
    const like = Number(click && random() < 0.3);
    return { click, like, report: 0, seconds: click * Math.exp(2 + like + random()) };
  });
  const [click, like, report] = ['like', 'click', 'report'].map((key) => flag(key));
  const questions = [click, like, report, amount('seconds')];

  test('has the stated chances and quantiles, far from the usual ones, and keeps the rules that real events show', () => {
    const stated = { probabilities: { click: 0.8, like: 0.6, report: 0.3 }, quantiles: { seconds: [0, 100, 200] } };
    const draws = drawsOf(questions, funnel, stated);
    for (const [key, chance] of Object.entries(stated.probabilities))
      expect(Math.abs(share(draws, (each) => each[key]) - chance), key).toBeLessThan(0.04);
    for (const [most, level] of [
      [100, 0.5],
      [200, 0.9],
    ] as const)
      expect(Math.abs(share(draws, ({ seconds }) => seconds <= most) - level)).toBeLessThan(0.04);
    expect(draws.filter(({ click, like, seconds }) => !click && (like || seconds > 0))).toEqual([]);
  });

  test('gives way to a rule where the chances break it, and to an answer that stands', () => {
    const probabilities = { click: 0.2, like: 0.6, report: 0 };
    const draws = drawsOf([click, like, report], funnel, { probabilities });
    expect(draws.filter((each) => each.click !== each.like)).toEqual([]);
    const given = drawsOf([click, like], funnel, { answers: { like: true }, probabilities: { click: 0.2 } });
    expect(given.filter((each) => !each.click || !each.like)).toEqual([]);
  });

  test('with a higher chance turns only noes into yeses, so that two arms share their luck', () => {
    const [low, high] = [0.3, 0.35].map((chance) =>
      drawsOf([click, like], funnel, { probabilities: { click: chance, like: 0.1 } }),
    );
    expect(low!.filter((each, place) => each.click && !high![place].click)).toEqual([]);
    expect(share(high!, (each) => each.click)).toBeGreaterThan(share(low!, (each) => each.click));
  });

  test("keeps a taxonomy's rules with no event to learn from", () => {
    const asked = [
      flag('paid', { action: ['order'], truthy: ['paid'] }),
      flag('left', { not: { action: ['order'] } }),
      flag('ordered', { action: ['order'] }),
      amount('order', { otherwise: 0 }),
    ];
    const draws = drawsOf(asked, [], {
      probabilities: { paid: 0.3, left: 0.4, ordered: 0.6 },
      quantiles: { order: [0, 9, 50] },
    });
    expect(
      draws.filter(({ paid, left, ordered, order }) => left === ordered || (!ordered && (paid || order > 0))),
    ).toEqual([]);
    expect(share(draws, ({ paid }) => paid)).toBeCloseTo(0.3, 1);

    const video = questionsIn(builtInTaxonomy('omnibehavior')).slice(0, 2);
    const stated = { probabilities: { video_completed: 0.3 }, quantiles: { video_watch_seconds: [2, 10, 45] } };
    const watched = drawsOf(video, [], stated, { duration: 30 });
    expect(watched.filter((each) => each.video_completed !== each.video_watch_seconds >= 30)).toEqual([]);
    expect(
      Math.abs(
        quantile(
          watched.map((each) => each.video_watch_seconds),
          0.5,
        ) - 10,
      ),
    ).toBeLessThan(1.5);
  });
});

test('in a planted world, true statements pass the verdict, and overconfident ones rank below them', async () => {
  const answersOf = createStatedWorld({ fitFloor, followFloor, createActor, readReply }, 60, 1);
  const [truth, sure] = Object.keys(SIMULATORS);
  const sets = [await answersOf(truth), await answersOf(sure)];
  const [right, wrong] = sets.map((each) => verdictScores(seriesIn(each)));
  expect([right!.verdict.faults, wrong!.verdict.faults]).toEqual([[], expect.arrayContaining(['rates'])]);
  expect(right!.skillInterval![0]).toBeGreaterThan(0);
  const [first, second] = inCommon(sets.map((each) => grade(each))).map((each) => SKILL.of(each));
  expect(contrast(first!, second!).interval![0]).toBeGreaterThan(0);

  // The floor's own three quantiles score 0, unless a rival has only draws: then both are scored by the CRPS.
  const { cases, forecasts } = sets[0]!;
  const amounts = { ...sets[0], questions: sets[0]!.questions.filter(({ key }: any) => key === 'seconds') };
  const given = (of: (id: string) => object) =>
    ({ ...amounts, predictions: new Map(cases.map(({ id }: any) => [id, of(id)])) }) as any;
  const floor = given((id) => ({
    answers: { seconds: 1 },
    quantiles: { seconds: [1, 7, 13].map((place) => Math.expm1(forecasts.get(id).questions.seconds.quantiles[place])) },
  }));
  expect(skillOf(seriesIn(floor)).measure!.value).toBeCloseTo(0, 6);
  const drawer = given(() => ({ answers: { seconds: 1 }, second: { seconds: 9 } }));
  const rules = (rival: any) => inCommon([grade(floor), grade(rival)])[0]![0]!.series!()!.isByDraws;
  expect([rules(floor), rules(drawer)]).toEqual([false, true]);
});

test('repeats pool as a vote or as a share', () => {
  const questions = [flag('click'), { ...amount('stars'), max: 5 }];
  const repeats = [false, true, true, true].map((click, place) => ({ answers: { click, stars: place + 1 } }));
  expect(pooled(questions, repeats, 'vote')).toEqual({ answers: { click: true, stars: 2.5 } });
  expect(pooled(questions, repeats, 'share')).toEqual({
    answers: { click: false, stars: 1 },
    probabilities: { click: 0.75 },
    quantiles: { stars: [1, 2.5, 4] },
  });
});
