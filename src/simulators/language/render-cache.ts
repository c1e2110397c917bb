import { once, remembered, sumBy } from '../../base/collections.js';
import { oneLine } from '../../base/strings.js';
import { sceneOf } from '../../tasks/case.js';
import { createRenderer, type Renderer, type Rendering } from '../../text/render.js';
import type { Templates } from '../../text/templates.js';
import type { Tokenizer } from '../../text/tokenizer.js';
import { type Event, type Language, PRECISION_MS } from '../../trace/event.js';
import { scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import { figureReader } from '../figure-text.js';
import type { Figure } from '../figures.js';
import type { Recall } from '../types.js';

/** Whole lines of a prompt, with their count. A prompt's count is the sum of theirs. */
export interface CountedText {
  readonly text: string;
  readonly tokens: number;
}

/** An event under its date, and where it follows another of the same day. */
interface Listing {
  readonly dated: CountedText;
  readonly body: CountedText;
}

type Heading = 'notes' | 'events' | 'figures';
type Recalled = Event | Figure | string;

export interface Wording {
  readonly taxonomy: Taxonomy;
  readonly language: Language;
  readonly templates: Templates;
  readonly tokenizer: Tokenizer;
  /** Left out, it is the full one. */
  readonly rendering?: Rendering;
}

/** A recall as a prompt shows it: what stands before its list of events, one text for each of those, and what follows. */
export interface History {
  readonly before: readonly CountedText[];
  readonly events: readonly Event[];
  readonly listed: readonly CountedText[];
  readonly after: readonly CountedText[];
}

/** Renders the parts of prompts, and keeps each with its count. */
export interface RenderCache extends Wording {
  readonly renderer: Renderer;
  /** A text and the blank line after it. */
  block(text: string): CountedText;
  /** The most that a history adds to the size of its recall. */
  readonly headings: readonly CountedText[];
  /** A part by itself, so an event has its date. Each event is rendered and counted once. */
  of(part: Recalled): CountedText;
  /** An event's tokens where it follows another, whose date it may share. */
  sizeAfter(event: Event, previous: Event | undefined): number;
  history(recall: Recall): History;
  sizeOf(recall: Recall): number;
}

const dayOf = ({ time }: Event): number => Math.floor(time / PRECISION_MS.day);
const tokensIn = (texts: readonly CountedText[]): number => sumBy(texts, ({ tokens }) => tokens);

/** Later lines are set in under the first, so that none can pose as an event or a heading. */
function noteText(note: string): string {
  const lines = note.split(/\r\n?|[\n\u2028\u2029]/).map((line) => oneLine(line.replaceAll('\t', '  ')).trimEnd());
  return lines.filter(Boolean).join('\n  ').trim();
}

/** The recall's events that are listed, and those that are shown as worked examples. */
function parted({ events, examples }: Recall): [listed: readonly Event[], worked: readonly Event[]] {
  if (!examples?.length) return [events, []];
  const isWorked = ({ index }: Event): boolean => examples.includes(index);
  return [events.filter((event) => !isWorked(event)), events.filter(isWorked)];
}

export function createRenderCache(wording: Wording): RenderCache {
  const { taxonomy, language, templates, tokenizer, rendering } = wording;
  const renderer = createRenderer(taxonomy, language, templates, rendering);
  const valuesOf = figureReader(taxonomy, language);
  const listings = new WeakMap<Event, Listing>();
  const [told, worked] = [new WeakMap<Figure, CountedText>(), new WeakMap<Event, CountedText>()];
  const days = new Map<string, Map<number, CountedText>>();
  function withCount(lines: string, ending: string): CountedText {
    const text = lines && lines + ending;
    return { text, tokens: text ? tokenizer.count(text) : 0 };
  }
  const headingOf = (name: Heading): CountedText => withCount(templates.render(name), '\n');
  const headings = once(() => ({
    notes: headingOf('notes'),
    events: headingOf('events'),
    figures: headingOf('figures'),
  }));

  const dateOf = (event: Event): CountedText =>
    remembered(
      remembered(days, event.scenario, () => new Map()),
      dayOf(event),
      () => withCount(renderer.day(event), '\n'),
    );

  function listingOf(event: Event): Listing {
    let listing = listings.get(event);
    if (!listing) {
      const [date, body] = [dateOf(event), withCount(renderer.event(event), '\n\n')];
      listing = { body, dated: date.text ? { text: date.text + body.text, tokens: date.tokens + body.tokens } : body };
      listings.set(event, listing);
    }
    return listing;
  }

  function of(part: Recalled): CountedText {
    if (typeof part === 'string') return withCount(templates.render('note', { text: noteText(part) }), '\n\n');
    if ('actions' in part) return listingOf(part).dated;
    return remembered(told, part, () => withCount(templates.render(`figure-${part.kind}`, valuesOf(part)), '\n'));
  }

  const after = (event: Event, previous: Event | undefined): CountedText =>
    previous && dayOf(previous) === dayOf(event) ? listingOf(event).body : listingOf(event).dated;

  const exampleOf = (event: Event): CountedText =>
    remembered(worked, event, () => {
      const scene = sceneOf(event, scenarioOf(taxonomy, event.scenario), tokenizer);
      return withCount(renderer.example(scene, event), '\n\n');
    });

  function partsOf(recall: Recall) {
    const [events, examples] = parted(recall);
    return {
      events,
      notes: (recall.notes ?? []).map(of),
      listed: events.map((event, place) => after(event, place > 0 ? events[place - 1] : undefined)),
      figures: (recall.figures ?? []).map(of).filter(({ text }) => text),
      examples: examples.map(exampleOf),
    };
  }

  return {
    ...wording,
    renderer,
    of,
    block: (text) => withCount(text, '\n\n'),
    get headings() {
      return Object.values(headings());
    },
    sizeAfter: (event, previous) => after(event, previous).tokens,
    history(recall) {
      const { events, notes, listed, figures, examples } = partsOf(recall);
      const over = (parts: readonly CountedText[], name: Heading): CountedText[] =>
        parts.length > 0 ? [headings()[name]] : [];
      return {
        before: [...over(notes, 'notes'), ...notes, ...over(listed, 'events')],
        events,
        listed,
        after: [...over(figures, 'figures'), ...figures, ...examples],
      };
    },
    sizeOf(recall) {
      const { notes, listed, figures, examples } = partsOf(recall);
      return sumBy([notes, listed, figures, examples], tokensIn);
    },
  };
}

/** Cuts a recall to a budget: the oldest events go first, then the oldest examples, the last figures and the last notes. */
export function fitRecall(recall: Recall, budget: number, renderCache: RenderCache): Recall {
  let excess = renderCache.sizeOf(recall) - budget;
  if (excess <= 0) return recall;
  const shed = <T>(parts: readonly T[], saving: (part: T, next: T | undefined) => number): T[] =>
    parts.filter((part, place) => {
      if (excess <= 0) return true;
      excess -= saving(part, parts[place + 1]);
      return false;
    });
  const alone = (part: Recalled): number => renderCache.of(part).tokens;
  const [listed, worked] = parted(recall);
  const kept = new Set([
    // The next event takes over the date that it shared.
    ...shed(listed, (event, next) => alone(event) - (next ? alone(next) - renderCache.sizeAfter(next, event) : 0)),
    ...shed(worked, (event) => renderCache.sizeOf({ events: [event], examples: [event.index] })),
  ]);
  const figures = shed((recall.figures ?? []).toReversed(), alone).reverse();
  const notes = shed((recall.notes ?? []).toReversed(), alone).reverse();
  const examples = recall.examples && worked.filter((event) => kept.has(event)).map(({ index }) => index);
  return { ...recall, events: recall.events.filter((event) => kept.has(event)), examples, figures, notes };
}
