import { oneLine } from '../base/strings.js';
import type { Language } from '../trace/event.js';
import { isSkewed, scaleOf } from '../trace/scale.js';
import { isAmount, kindOf, polarityOf, type Question, type Taxonomy, wordsIn } from '../trace/taxonomy.js';
import { type Compared, type Figure, type Guide, LIKENESSES, type Rate, type Seen } from './figures.js';
import { FIRST_WEIGHTS, SIGNALS, signalsOf } from './tracking/signals.js';

/** A signal under this is not told: on a logit or a log scale, as a share of a bounded amount's range, and in chance. */
const SLIGHT = { scaled: 0.2, bounded: 0.02, chance: 0.02 };
/** How far a weight must have moved from its start to be worth a reader's notice. */
const LEARNT = 0.3;

const rounded = (value: number): number => Number(value.toPrecision(3));
const percent = (share: number): string =>
  `${share < 0.1 ? Number((100 * share).toFixed(1)) : Math.round(100 * share)}%`;

/** A template looks a missing name up in the values around it, so each that does not hold is false. */
function flags(names: readonly string[], holding: string | undefined): Record<string, boolean> {
  const marks: Record<string, boolean> = {};
  for (const name of names) marks[name] = name === holding;
  return marks;
}

function rateValues(rate: Rate, question: Question | undefined): object {
  const amount = question !== undefined && isAmount(question);
  const told = (value: number): string | number => (amount ? rounded(value) : percent(value));
  const shown = (seen: Seen | Compared | undefined): object | undefined =>
    seen?.count
      ? {
          count: Math.ceil(seen.count),
          yeses: Math.round(seen.count * seen.mean),
          mean: told(seen.mean),
          usual: 'usual' in seen ? told(seen.usual) : undefined,
        }
      : undefined;
  const { min, max } = question ? kindOf(question).facts(question) : {};
  const slight = amount && max !== undefined ? SLIGHT.bounded * (max - (min ?? 0)) : SLIGHT.scaled;
  const signals = question && signalsOf(scaleOf(question), rate, undefined).signals;
  function ifTelling(name: 'similar' | 'sized' | 'hour'): object | undefined {
    const { mean = 0, usual = 0 } = rate[name] ?? {};
    const isClear = Math.abs(signals?.[SIGNALS.indexOf(name)] ?? 1) >= slight;
    return isClear && (amount || Math.abs(mean - usual) >= SLIGHT.chance) ? shown(rate[name]) : undefined;
  }
  const { lifetime, recent, latest, crowd, item } = rate;
  const varies = amount || (lifetime.mean > 0 && lifetime.mean < 1);
  return {
    amount,
    // A ledger's rate has a recent part, and keeps a long-tailed amount on a log scale. A summary's has neither.
    geometric: question !== undefined && isSkewed(question) && recent !== undefined,
    lifetime: shown(lifetime),
    recent: varies && shown(recent),
    latest: varies && shown(latest),
    similar: ifTelling('similar'),
    sized: ifTelling('sized'),
    hour: ifTelling('hour'),
    crowd: shown(crowd),
    item: shown(item),
  };
}

function guideValues({ weights, threshold }: Guide): object {
  const moved = SIGNALS.map((signal, place) => ({ signal, by: (weights[place] ?? 0) - (FIRST_WEIGHTS[place] ?? 0) }))
    .filter(({ by }) => Math.abs(by) >= LEARNT)
    .sort((a, b) => Math.abs(b.by) - Math.abs(a.by));
  const leans = [true, false].flatMap((more) => {
    const some = moved.filter(({ by }) => by > 0 === more);
    const signals = some.map(({ signal }, place) => ({ ...flags(SIGNALS, signal), first: place === 0 }));
    return some.length > 0 ? [{ more, signals }] : [];
  });
  return {
    ...Object.fromEntries(SIGNALS.map((signal, place) => [signal, weights[place]?.toFixed(1)])),
    threshold: threshold !== undefined && percent(threshold),
    learnt: moved.length > 0,
    leans: leans.map((lean, place) => ({ ...lean, first: place === 0 })),
  };
}

/** What a taxonomy calls things. */
function namesIn(taxonomy: Taxonomy, language: Language) {
  const questions = new Map(
    taxonomy.scenarios.flatMap(({ label, questions }) =>
      questions.map((question) => [
        question.key,
        { question, label: oneLine(wordsIn(question.label, language)), scenario: wordsIn(label, language) },
      ]),
    ),
  );
  const likings = [...questions.values()].filter(
    ({ question }) => polarityOf(question) === 'positive' || question.kind === 'text',
  );
  return {
    questions,
    scenarios: new Map(taxonomy.scenarios.map(({ key, label }) => [key, wordsIn(label, language)])),
    /** Where there is one way to show liking, its own word says more than "acted on". */
    deed: likings.length === 1 ? likings[0]?.label : undefined,
  };
}

/** Gives the values that the template `figure-<kind>` is given. */
export function figureReader(taxonomy: Taxonomy, language: Language): (figure: Figure) => object {
  const names = namesIn(taxonomy, language);
  return (figure) => figureValues(figure, names);
}

function figureValues(figure: Figure, { questions, scenarios, deed }: ReturnType<typeof namesIn>): object {
  const questionOf = (key: string): Question | undefined => questions.get(key)?.question;
  const labelOf = (key: string): string => questions.get(key)?.label ?? oneLine(key);
  const key = 'question' in figure ? figure.question : '';
  const scenario = 'scenario' in figure ? scenarios.get(figure.scenario) : questions.get(key)?.scenario;
  const about = { scenario, label: labelOf(key) };

  switch (figure.kind) {
    case 'rate':
      return { ...about, ...rateValues(figure, questionOf(key)) };
    case 'guide':
      return { ...about, ...guideValues(figure) };
    case 'topic': {
      const { count, mean, usual, intent } = figure;
      const seen = count > 0 && { count: Math.ceil(count), mean: percent(mean), usual: percent(usual) };
      return { deed, seen, intent: intent > 0 && percent(intent) };
    }
    case 'tally': {
      const all = figure.outcomes.map(({ question, count, value }) => {
        const amount = isAmount(questionOf(question) ?? { kind: 'number' });
        return { label: labelOf(question), amount, count, value: amount ? rounded(value) : value };
      });
      const told = all.filter(({ amount, value }) => amount || value > 0);
      return {
        ...about,
        ...flags(LIKENESSES, figure.of),
        term: figure.term !== undefined && oneLine(figure.term),
        count: figure.count,
        once: figure.count === 1,
        outcomes: told.map((each, place) => ({ ...each, first: place === 0 })),
        idle: told.length === 0,
        more: told.length > 0 && told.length < all.length,
      };
    }
    case 'quantiles': {
      const [low, median, high, top] = [figure.low, figure.median, figure.high, figure.top].map(rounded);
      return { ...about, low, median, high, top };
    }
    case 'hours': {
      const [night, morning, afternoon, evening] = figure.shares.map(percent);
      return { night, morning, afternoon, evening };
    }
    case 'interest': {
      const { of, term, example = '', usual } = figure;
      const isUsual = usual !== undefined && usual < 1;
      return {
        ...figure,
        ...flags(LIKENESSES, of),
        deed,
        term: oneLine(term),
        example: oneLine(example),
        usual: isUsual && percent(usual),
      };
    }
    default:
      return { ...figure, ...about, text: oneLine(figure.text) };
  }
}
