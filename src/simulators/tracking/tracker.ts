import { at, remembered } from '../../base/collections.js';
import type { Target } from '../../tasks/target.js';
import { engagementIn } from '../../trace/content.js';
import type { Crowd, Tallies } from '../../trace/crowd.js';
import type { Event, Scene } from '../../trace/event.js';
import { scaleOf } from '../../trace/scale.js';
import { isNumeric, type Question, type Scenario, scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import type { Compared, Figure, Guide, Rate, Topic } from '../figures.js';
import { funnelOf, type Intents, intentFigures, intentMatch, intentsAfter } from './intents.js';
import { QuestionRecord, type Rows } from './question-record.js';
import { addTo, pooled, TermTallies } from './term-tallies.js';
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
  /** Those open at a time, newest first. */
  intents(time: number): Figure[];
  /** Takes in the events of a growing list that it has not yet seen, and tells `onEvent` of each. */
  catchUp(
    events: readonly Event[],
    crowd: Pick<Crowd, 'item'>,
    onEvent?: (event: Event, terms: Terms) => void,
  ): Promise<void>;
  evidence(target: Pick<Target, 'scene' | 'questions'>, crowd: Pick<Crowd, 'rates' | 'item'>): Promise<Evidence>;
}

/** An event that its scenario has yet to count, with how things stood when it came. */
interface Waiting {
  event: Event;
  terms: Terms;
  item: Tallies | undefined;
  learns: boolean;
  topic: Compared | undefined;
  intents: Intents;
}

interface ScenarioRecord {
  scenario: Scenario;
  funnel: readonly Question[];
  isEngaged(event: Event): boolean;
  /** Made when the scenario is first asked about. */
  counts: { records: QuestionRecord[]; tallies: Record<keyof Rows, TermTallies> } | undefined;
  waiting: Waiting[];
  events: number;
  engaged: number;
}

type Counts = NonNullable<ScenarioRecord['counts']>;

const QUARTERS = ['0', '1', '2', '3'].map((quarter) => [quarter]);

function noCounts({ questions }: Scenario): Counts {
  const records = questions.filter(isNumeric).map((question, place) => new QuestionRecord(scaleOf(question), place));
  const tally = (): TermTallies => new TermTallies(records.length);
  return { records, tallies: { similar: tally(), sized: tally(), hour: tally() } };
}

function rowsOf({ tallies }: Counts, shown: Event | Scene, terms: Terms, create: boolean): Rows {
  const words = shown.item === undefined ? terms.words : [...terms.words, ` ${shown.item}`];
  return {
    similar: tallies.similar.rowsOf(words, create),
    sized: tallies.sized.rowsOf(terms.sizes, create),
    hour: shown.precision === 'day' ? [] : tallies.hour.rowsOf(at(QUARTERS, quarterOfDay(shown.time)), create),
  };
}

function topicOf(found: Compared | undefined, intent: number): Topic {
  return { kind: 'topic', count: found?.count ?? 0, mean: found?.mean ?? 0, usual: found?.usual ?? 0, intent };
}

/** Counts a scenario's waiting events. A short recall is asked about one scenario, so the others' need never be. */
function settled(own: ScenarioRecord): Counts {
  own.counts ??= noCounts(own.scenario);
  const { counts } = own;
  for (const { event, terms, item, learns, topic, intents } of own.waiting.splice(0)) {
    if (counts.records.length === 0) break;
    const rows = rowsOf(counts, event, terms, true);
    const then = learns ? topicOf(topic, intentMatch(intents, event, terms.words)) : undefined;
    for (const record of counts.records) {
      const { key } = record.scale;
      const outcome = event.outcomes[key];
      if (outcome !== undefined) record.add(outcome, rows, item?.[key], then);
    }
  }
  return counts;
}

export function quarterOfDay(time: number): number {
  return ((Math.floor(time / QUARTER_DAY_MS) % 4) + 4) % 4;
}

/** `termsFor` lets a caller that meets an event again keep its terms. */
export function createTracker(taxonomy: Taxonomy, termsFor: typeof termsOf = termsOf): Tracker {
  const scenarios = new Map<string, ScenarioRecord>();
  const topics = new TermTallies(1);
  let intents: Intents = [];
  let size = 0;
  let lastTime: number | undefined;

  const recordOf = (key: string): ScenarioRecord =>
    scenarios.get(key) ??
    remembered(scenarios, key, () => {
      const scenario = scenarioOf(taxonomy, key);
      const [funnel, isEngaged] = [funnelOf(scenario), engagementIn(scenario)];
      return { scenario, funnel, isEngaged, counts: undefined, waiting: [], events: 0, engaged: 0 };
    });

  function add(event: Event, own: ScenarioRecord, terms: Terms, item: Tallies | undefined): void {
    const topicRows = topics.rowsOf(terms.words, true);
    // An event that ties with the one before it would be forecast from something not yet past.
    const learns = event.time !== lastTime && (own.events < EAGER_EVENTS || own.events % 4 === 0);
    own.waiting.push({ event, terms, item, learns, topic: learns ? pooled(topicRows, 0) : undefined, intents });
    const engaged = own.isEngaged(event);
    own.events += 1;
    own.engaged += Number(engaged);
    // Writing a search is always engagement, so it is set against an even chance.
    addTo(topicRows, 0, Number(engaged), own.scenario.fields.length > 0 ? own.engaged / own.events : 0.5);
    intents = intentsAfter(intents, event, own, terms.words);
    lastTime = event.time;
  }

  return {
    intents: (time) => intentFigures(intents, time),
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
      const counts = settled(own);
      const asked = counts.records.filter(({ scale }) => questions.some(({ key }) => key === scale.key));
      const rows = rowsOf(counts, scene, terms, false);
      return {
        rates: asked.map((record) => record.rate(rows, item[record.scale.key], everyone[record.scale.key])),
        guides: asked.map(({ learner }) => learner.guide()),
        topic: topicOf(pooled(topics.rowsOf(terms.words, false), 0), intentMatch(intents, scene, terms.words)),
      };
    },
  };
}
