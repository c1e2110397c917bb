import { at, remembered } from '../../base/collections.js';
import type { Target } from '../../tasks/target.js';
import { isEngaged } from '../../trace/content.js';
import type { Crowd, Tallies } from '../../trace/crowd.js';
import type { Event, Scene } from '../../trace/event.js';
import { toScale } from '../../trace/scale.js';
import { isNumeric, type Scenario, scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import type { Guide, Rate, Topic } from '../figures.js';
import { createIntents, type Intents } from './intents.js';
import { createQuestionRecord, type QuestionRecord, type Rows } from './question-record.js';
import { signalsOf } from './signals.js';
import { addTo, createTermTallies, pooled, type TermTallies } from './term-tallies.js';
import { type Terms, termsOf } from './terms.js';

/** Weights settle, so past this many of a scenario's events only every fourth is learnt from. All are counted. */
const EAGER_EVENTS = 400;
const QUARTER_DAY_MS = 21_600_000;

/** What a past says about one scene. */
export interface Evidence {
  /** For each of the target's yes-or-no and number questions. */
  rates: Rate[];
  guides: Guide[];
  topic: Topic;
}

/** Counts one user's events as they come. Its state rests on those events alone, not on when it was asked. */
export interface Tracker {
  readonly intents: Intents;
  /** Takes in the events of a growing list that it has not yet seen, and tells `onEvent` of each. */
  catchUp(
    events: readonly Event[],
    crowd: Pick<Crowd, 'item'>,
    onEvent?: (event: Event, terms: Terms) => void,
  ): Promise<void>;
  evidence(target: Pick<Target, 'scene' | 'questions'>, crowd: Pick<Crowd, 'rates' | 'item'>): Promise<Evidence>;
}

interface ScenarioRecord {
  scenario: Scenario;
  records: QuestionRecord[];
  tallies: Record<keyof Rows, TermTallies>;
  /** With the topic as it stood then, for those that are learnt from. */
  waiting: { event: Event; terms: Terms; item: Tallies | undefined; topic: Topic | undefined }[];
  events: number;
  engaged: number;
}

export function quarterOfDay(time: number): number {
  return ((Math.floor(time / QUARTER_DAY_MS) % 4) + 4) % 4;
}

/** `termsFor` lets a caller that meets an event again keep its terms. */
export function createTracker(taxonomy: Taxonomy, termsFor: typeof termsOf = termsOf): Tracker {
  const scenarios = new Map<string, ScenarioRecord>();
  const topics = createTermTallies(1);
  const intents = createIntents();
  let size = 0;
  let lastTime: number | undefined;

  const recordOf = (key: string): ScenarioRecord =>
    remembered(scenarios, key, () => {
      const scenario = scenarioOf(taxonomy, key);
      const records = scenario.questions.filter(isNumeric).map(createQuestionRecord);
      const tally = (): TermTallies => createTermTallies(records.length);
      const tallies = { similar: tally(), sized: tally(), hour: tally() };
      return { scenario, records, tallies, waiting: [], events: 0, engaged: 0 };
    });

  function rowsOf({ tallies }: ScenarioRecord, shown: Event | Scene, terms: Terms, create: boolean): Rows {
    const words = shown.item === undefined ? terms.words : [...terms.words, ` ${shown.item}`];
    return {
      similar: tallies.similar.rowsOf(words, create),
      sized: tallies.sized.rowsOf(terms.sizes, create),
      hour: tallies.hour.rowsOf(shown.precision === 'day' ? [] : [String(quarterOfDay(shown.time))], create),
    };
  }

  function topicOf(shown: Event | Scene, { words }: Terms, rows: readonly number[][]): Topic {
    const { count = 0, mean = 0, usual = 0 } = pooled(rows, 0) ?? {};
    return { kind: 'topic', count, mean, usual, intent: intents.match(shown, words) };
  }

  /** Counts a scenario's waiting events. A short recall is asked about one scenario, so the others' need never be. */
  function settled(own: ScenarioRecord): QuestionRecord[] {
    for (const { event, terms, item, topic } of own.waiting.splice(0)) {
      const rows = rowsOf(own, event, terms, true);
      for (const record of own.records) {
        const { question } = record;
        const outcome = event.outcomes[question.key];
        if (outcome === undefined) continue;
        const others = item?.[question.key];
        if (topic && record.lifetime.count > 1)
          record.learner.learn(signalsOf(question, record.rate(rows, others), topic), toScale(question, outcome));
        record.add(outcome, rows, others);
      }
    }
    return own.records;
  }

  function add(event: Event, own: ScenarioRecord, terms: Terms, item: Tallies | undefined): void {
    const topicRows = topics.rowsOf(terms.words, true);
    // An event that ties with the one before it would be forecast from something not yet past.
    const learns = event.time !== lastTime && (own.events < EAGER_EVENTS || own.events % 4 === 0);
    own.waiting.push({ event, terms, item, topic: learns ? topicOf(event, terms, topicRows) : undefined });
    const engaged = isEngaged(event, own.scenario);
    own.events += 1;
    own.engaged += Number(engaged);
    // Writing a search is always engagement, so it is set against an even chance.
    addTo(topicRows, 0, Number(engaged), own.scenario.fields.length > 0 ? own.engaged / own.events : 0.5);
    intents.add(event, own.scenario, terms.words);
    lastTime = event.time;
  }

  return {
    intents,
    async catchUp(events, crowd, onEvent) {
      for (; size < events.length; size++) {
        const event = at(events, size);
        const own = recordOf(event.scenario);
        const terms = termsFor(event, own.scenario);
        const item = event.item === undefined ? undefined : await crowd.item(event.item, event.time);
        add(event, own, terms, item);
        onEvent?.(event, terms);
      }
    },
    async evidence({ scene, questions }, crowd) {
      const [everyone, item] = [await crowd.rates(), scene.item === undefined ? {} : await crowd.item(scene.item)];
      const own = recordOf(scene.scenario);
      const terms = termsFor(scene, own.scenario);
      const asked = settled(own).filter(({ question }) => questions.some(({ key }) => key === question.key));
      const rows = rowsOf(own, scene, terms, false);
      return {
        rates: asked.map((record) => record.rate(rows, item[record.question.key], everyone[record.question.key])),
        guides: asked.map(({ learner }) => learner.guide()),
        topic: topicOf(scene, terms, topics.rowsOf(terms.words)),
      };
    },
  };
}
