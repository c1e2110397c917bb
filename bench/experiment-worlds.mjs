// Worlds whose true effects are known, for the statistics of `omni experiment`.
import { backtestOf } from '../dist/analyses/experiments/backtest.js';
import { scoreExperiment } from '../dist/analyses/experiments/effects.js';
import { combine, forecastOf } from '../dist/analyses/experiments/forecast.js';
import { seeded } from '../dist/src/base/random.js';
import { normal } from '../dist/src/trace/sample/draws.js';

const logistic = (value) => 1 / (1 + Math.exp(-value));
const holds = ([low, high], value) => low <= value && value <= high;
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));

const QUESTIONS = ['clicked', 'liked'].map((key) => ({ key, kind: 'binary' }));
const ARMS = ['A', 'B', 'C'];

/** How a simulator that knows the true chance reports it. `luck` is the same under each arm. */
export const REPLIES = {
  'states it': (chance) => ({ chance }),
  'states it roughly': (chance, _, random) => ({ chance: chance * (1 + 0.3 * (random() - 0.5)) }),
  'common draws': (chance, luck) => ({ answer: luck < chance }),
  'its own draws': (chance, _, random) => ({ answer: random() < chance }),
};

/** A user's level and response to the arm differ, and neither depends on their segment or activity. */
const userOf = (random) => ({ level: -2 + 0.7 * normal(random), response: 1 + normal(random) });
const chanceOf = ({ level, response }, lift) => Math.min(0.85, logistic(level + lift * response));

function trueEffect(lift) {
  const random = seeded('population');
  return mean(times(400_000, () => userOf(random)).map((user) => chanceOf(user, lift) - chanceOf(user, 0)));
}

function simulatedRun({ users, scenes, lift, reply }, random) {
  const [cases, outputs] = [[], new Map()];
  for (let user = 0; user < users; user++) {
    const [own, weight] = [userOf(random), Math.exp(0.7 * normal(random))];
    const segments = { half: String(user % 2), third: String(user % 3) };
    for (let scene = 0; scene < scenes; scene++) {
      const lucks = QUESTIONS.map(() => random());
      for (const arm of ARMS) {
        const [occasion, output] = [`${user}:${scene}`, { answers: {}, probabilities: {} }];
        for (const [place, { key }] of QUESTIONS.entries()) {
          const { chance, answer } = REPLIES[reply](chanceOf(own, arm === 'B' ? lift : 0), lucks[place], random);
          output.answers[key] = answer ?? false;
          if (chance !== undefined) output.probabilities[key] = chance;
        }
        const id = `${occasion}/${arm}`;
        cases.push({ id, user: `u${user}`, weight, test: '', arm, occasion, questions: QUESTIONS, segments });
        outputs.set(id, output);
      }
    }
  }
  const tests = [{ name: '', arms: ARMS.map((name) => ({ name })) }];
  return { settings: { data: {}, simulator: {} }, tests, cases, questions: QUESTIONS, repeats: [outputs] };
}

/** Three arms and two questions, with a perfect simulator. B lifts the odds, or in the null world nothing does. */
export function runWorld(world, trials) {
  const scored = (lift) =>
    times(trials, (trial) => scoreExperiment(simulatedRun({ ...world, lift }, seeded('run', lift, trial))));
  const [lifted, flat, truth] = [scored(0.2), scored(0), trueEffect(0.2)];
  const differs = ({ outcome }) => outcome === 'higher' || outcome === 'lower';
  return {
    covers: mean(lifted.map(({ effects }) => holds(effects[0].interval, truth))),
    found: mean(lifted.map(({ effects }) => effects[0].outcome === 'higher')),
    falseEffect: mean(flat.map(({ effects, winners }) => effects.some(differs) || winners.some(({ clear }) => clear))),
    falseSegment: mean(lifted.map(({ segments }) => segments.some(differs))),
  };
}

/** What each predictor makes of an arm's true merit. */
export const PREDICTORS = {
  perfect: (merit) => merit,
  'twice too large, and noisy': (merit, random, scale) => 2 * (merit + 0.6 * scale * normal(random)),
  useless: (_, random, scale) => scale * normal(random),
  reversed: (merit) => -merit,
};

/** Four arms. Studies differ in how far their arms lie apart, and in their noise. */
function studyOf({ predictor, noise }, study, random) {
  const [scale, error] = [0.05 * Math.exp(0.5 * normal(random)), noise * Math.exp(0.3 * normal(random))];
  const [control, ...arms] = times(4, () => {
    const merit = scale * normal(random);
    const seen = merit + (error / Math.SQRT2) * normal(random);
    return { merit, seen, said: PREDICTORS[predictor](merit, random, scale) };
  });
  const effects = arms.map(({ merit, seen, said }, arm) => ({
    ...{ arm: String(arm), truth: merit - control.merit, real: seen - control.seen },
    ...{ se: error, users: 1000, predicted: said - control.said },
  }));
  return { study: `s${study}`, lowerIsBetter: false, effects };
}

export function pastStudies(world, count, random) {
  return times(count, (study) => studyOf(world, study, random));
}

/** A backtest, and then its forecasts of new studies, set against their true effects. */
export function backtestWorld(world, trials) {
  const all = times(trials, (trial) => {
    const random = seeded('backtest', trial);
    const tested = backtestOf(pastStudies(world, world.studies, random));
    const fresh = pastStudies(world, 20, random).flatMap(({ effects }) => effects);
    const forecasts = fresh.map(({ predicted, truth }) => {
      const given = { effect: predicted, lowerIsBetter: false };
      const pilot = { effect: truth + 0.06 * normal(random), error: 0.06, users: 200 };
      return { truth, pilot, alone: forecastOf(tested, given), joined: combine(tested, given, pilot) };
    });
    return { tested, forecasts };
  });
  const forecasts = all.flatMap((each) => each.forecasts);
  const likely = forecasts.filter(({ alone }) => alone.chanceBetter > 0.7);
  const squares = (of) => mean(forecasts.map((each) => (of(each).effect - each.truth) ** 2));
  const share = (fit) => mean(all.map(({ tested }) => tested.fit === fit));
  return {
    fits: { size: share('size'), screen: share('screen'), neither: share('neither') },
    covers: mean(forecasts.map(({ alone, truth }) => holds(alone.interval, truth))),
    joinedCovers: mean(forecasts.map(({ joined, truth }) => holds(joined.interval, truth))),
    said: mean(likely.map(({ alone }) => alone.chanceBetter)),
    won: mean(likely.map(({ truth }) => truth > 0)),
    claimedUsers: mean(forecasts.map(({ joined }) => joined.savedUsers)),
    /** The further users that a pilot alone would need for the same error. */
    earnedUsers: 200 * (squares(({ pilot }) => pilot) / squares(({ joined }) => joined) - 1),
    winnerPicked: mean(all.map(({ tested }) => tested.winnerPicked)),
    ceiling: mean(all.map(({ tested }) => tested.ceilings.winnerPicked)),
  };
}
