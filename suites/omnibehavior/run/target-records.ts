// What the journal keeps of each target that was put to a simulator.
import { knownSum, remembered } from '../../../src/base/collections.js';
import { oneLine, shorten } from '../../../src/base/strings.js';
import type { Shown } from '../../../src/runs/eval-run.js';
import type { CountedText } from '../../../src/simulators/language/render-cache.js';
import type { Cue, Recall, Response } from '../../../src/simulators/types.js';
import type { Person } from '../../../src/trace/event.js';
import type { Parts } from './replay.js';

const EVENTS_BEFORE = 3;
const LONGEST_GLIMPSE = 140;

export function answerRecord(response: Response, earlier: Response | undefined): Response {
  const { probabilities, quantiles, own, cached, ...rest } = earlier ? afterEarlierTry(earlier, response) : response;
  const filled = Object.entries({ probabilities, quantiles, own }).filter(
    ([, part = {}]) => Object.keys(part).length > 0,
  );
  return { ...rest, ...Object.fromEntries(filled), ...(cached && { cached }) };
}

/** A try that failed may still have been paid for, and have answered some of the questions. */
function afterEarlierTry(earlier: Response, response: Response): Response {
  const usages = [earlier, response].flatMap(({ usage }) => usage ?? []);
  const totals = (['input', 'output', 'cost'] as const).map((field) => [
    field,
    knownSum(usages.map((usage) => usage[field])) ?? undefined,
  ]);
  const kept = <T>(values: Readonly<Record<string, T>> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !Object.hasOwn(response.answers, key)));
  return {
    ...response,
    answers: { ...response.answers, ...kept(earlier.answers) },
    probabilities: { ...response.probabilities, ...kept(earlier.probabilities) },
    chances: (earlier.chances ?? response.chances) && { ...response.chances, ...kept(earlier.chances) },
    quantiles: { ...response.quantiles, ...kept(earlier.quantiles) },
    own: { ...response.own, ...kept(earlier.own) },
    reasoning: response.reasoning ?? earlier.reasoning,
    usage: usages.length > 0 ? Object.fromEntries(totals) : undefined,
  };
}

/** Targets that are close together follow the same events. */
const glimpses = new WeakMap<CountedText, string>();

function glimpseOf(text: string): string {
  const lines = text.replace(/^#+ /, '').trim().split('\n');
  const [seen, did] = [lines.slice(0, -1).join(' · '), lines.at(-1) ?? ''].map((part) =>
    shorten(oneLine(part), LONGEST_GLIMPSE),
  );
  return `${seen} ${did}`.trim();
}

export function shownRecord(
  { renderCache, prompter, simulator }: Parts,
  person: Person,
  { target, past }: Cue,
  recall: Recall,
): Shown {
  const before = past
    .slice(-EVENTS_BEFORE)
    .map(renderCache.of)
    .map((listed) => remembered(glimpses, listed, () => glimpseOf(listed.text)));
  const tokens = simulator?.wholePast ? null : prompter.tokens(person, target, recall);
  return { tokens, events: recall.events.length, givenUp: recall.givenUp, before };
}
