import { at } from '../../src/base/collections.js';
import { Deferred, Failure } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { oneLine } from '../../src/base/strings.js';
import type { LentModel, Tools } from '../../src/simulators/types.js';
import { cutToTokens } from '../../src/text/tokenizer.js';
import type { Event, Person } from '../../src/trace/event.js';
import type { Condenser } from './condensed.js';

/** Models count words better than tokens, and overshoot. */
export const WORDS_PER_TOKEN = 0.6;
/** A note's dash and line ends. */
const NOTE_TOKENS = 4;

/**
 * Folds each chunk of the past into the summary before it. Chunks are cut from the timeline's start, so they are the
 * same for every target and budget, and each is paid for once.
 */
export function writtenSummary(
  tools: Tools,
  model: LentModel,
  person: Person,
  sizes: { chunk: number; length: number },
): Condenser {
  const { tokenizer, templates } = tools;
  let summary = '';
  let isProvisional = false;
  let folded = 0;
  /** Every later target needs the chunk that failed, and asking for it again would pay for the same failure each time. */
  let failure: Failure | undefined;

  /** Where the next chunk ends, or undefined while the past has not yet filled it. */
  function chunkEnd(past: readonly Event[]): number | undefined {
    let tokens = 0;
    for (let place = folded; place < past.length; place++) {
      tokens += tools.size(at(past, place));
      if (tokens > sizes.chunk) return Math.max(place, folded + 1);
    }
    return undefined;
  }

  async function fold(chunk: readonly Event[]): Promise<void> {
    const events = cutToTokens(chunk.map((event) => tools.render(event)).join('\n\n'), sizes.chunk, tokenizer);
    const content = templates.render('summarize', {
      summary,
      events,
      words: Math.round(sizes.length * WORDS_PER_TOKEN),
    });
    try {
      const reply = await model.send({
        messages: [{ role: 'user', content }],
        maxTokens: sizes.length,
        partial: true,
        provisional: isProvisional || undefined,
      });
      summary = cutToTokens(oneLine(reply.text).trim(), sizes.length, tokenizer);
    } catch (error) {
      if (error instanceof Failure) failure = error;
      if (!(error instanceof Deferred && tools.dryRun)) throw error;
      isProvisional = true;
      // As long as a summary can be, and like no other.
      summary = `${hashOf([person.id, folded]).slice(0, 8)}${' summary'.repeat(sizes.length)}`;
    }
  }

  return async (past, _, room) => {
    if (failure) throw failure;
    for (let end = chunkEnd(past); end !== undefined; end = chunkEnd(past)) {
      await fold(past.slice(folded, end));
      folded = end;
    }
    const note = cutToTokens(summary, room - NOTE_TOKENS, tokenizer);
    return note ? { notes: [note], tokens: tools.size(note), isProvisional } : { tokens: 0, isProvisional };
  };
}
