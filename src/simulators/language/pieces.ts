import { remembered, sumBy } from '../../base/collections.js';
import { oneLine } from '../../base/strings.js';
import { createRenderer, type Renderer } from '../../text/render.js';
import type { Templates } from '../../text/templates.js';
import type { Tokenizer } from '../../text/tokenizer.js';
import type { Event, Language } from '../../trace/event.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { figureValues } from '../figure-text.js';
import type { Figure } from '../figures.js';
import type { Recall } from '../types.js';

/** Whole lines of a prompt, with their count. A prompt's count is the sum of its pieces'. */
export interface Piece {
  readonly text: string;
  readonly tokens: number;
}

export interface Wording {
  readonly taxonomy: Taxonomy;
  readonly language: Language;
  readonly templates: Templates;
  readonly tokenizer: Tokenizer;
}

export interface Pieces extends Wording {
  readonly renderer: Renderer;
  /** A text and the blank line after it. */
  block(text: string): Piece;
  heading(name: 'notes' | 'events' | 'figures'): Piece;
  /** Each event is rendered and counted once. */
  of(part: Event | Figure | string): Piece;
  sizeOf(recall: Recall): number;
}

export function createPieces(wording: Wording): Pieces {
  const { taxonomy, language, templates, tokenizer } = wording;
  const renderer = createRenderer(taxonomy, language, templates);
  const known = new WeakMap<Event | Figure, Piece>();
  const headings = new Map<string, Piece>();
  const piece = (text: string, ending: string): Piece =>
    text ? { text: text + ending, tokens: tokenizer.count(text + ending) } : { text, tokens: 0 };

  function of(part: Event | Figure | string): Piece {
    if (typeof part === 'string') return piece(templates.render('note', { text: oneLine(part).trim() }), '\n\n');
    let made = known.get(part);
    if (!made) {
      made =
        'actions' in part
          ? piece(renderer.event(part), '\n\n')
          : piece(templates.render(`figure-${part.kind}`, figureValues(part, taxonomy, language)), '\n');
      known.set(part, made);
    }
    return made;
  }

  const tokensOf = (part: Event | Figure | string): number => of(part).tokens;
  return {
    ...wording,
    renderer,
    of,
    block: (text) => piece(text, '\n\n'),
    heading: (name) => remembered(headings, name, () => piece(templates.render(name), '\n')),
    sizeOf: ({ events, figures = [], notes = [] }) =>
      sumBy(events, tokensOf) + sumBy(figures, tokensOf) + sumBy(notes, tokensOf),
  };
}

/** Cuts a recall to a budget: the oldest events go first, then the last figures, then the last notes. */
export function fitRecall(recall: Recall, budget: number, pieces: Pieces): Recall {
  let excess = pieces.sizeOf(recall) - budget;
  if (excess <= 0) return recall;
  const shed = <T extends Event | Figure | string>(parts: readonly T[]): T[] =>
    parts.filter((part) => {
      if (excess <= 0) return true;
      excess -= pieces.of(part).tokens;
      return false;
    });
  const events = shed(recall.events);
  const figures = shed((recall.figures ?? []).toReversed()).reverse();
  const notes = shed((recall.notes ?? []).toReversed()).reverse();
  return { ...recall, events, figures, notes };
}
