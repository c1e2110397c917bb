import { z } from 'zod';
import { at } from '../src/base/collections.js';
import { Deferred, Failure } from '../src/base/errors.js';
import { hashOf } from '../src/base/hash.js';
import { optionsOf } from '../src/simulators/options.js';
import type { LentModel, Memory, MemoryFactory, Tools } from '../src/simulators/types.js';
import { packed } from '../src/simulators/window.js';
import { profileLine } from '../src/text/render.js';
import { cutToTokens } from '../src/text/tokenizer.js';
import type { Event } from '../src/trace/event.js';
import { createOverview } from './ledger/overview.js';
import { WORDS_PER_TOKEN } from './summary/written.js';

const Tokens = z.number().int().positive();
export const PERSONA_OPTIONS = {
  length: Tokens.default(400),
  reads: Tokens.default(6000),
  growth: z.number().min(1.1).default(2),
};
type Options = z.infer<z.ZodObject<typeof PERSONA_OPTIONS>>;

const FEWEST_EVENTS = 4;
/** No event takes fewer tokens, so more candidates than this would be rendered in vain. */
const SHORTEST_EVENT = 12;
const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

interface Card {
  text: string;
  /** In a dry run, it stands in for a card not yet written. */
  isProvisional?: boolean;
}

/** How many of a past's first events its card is written from. It moves only when the past has grown by a factor. */
function coveredOf(size: number, growth: number): number {
  let covered = 0;
  for (let next = FEWEST_EVENTS; next <= size; next = Math.ceil(next * growth)) covered = next;
  return covered;
}

/** Any start of this list is spread evenly over the events, whatever the user did in them. */
function spreadOver(events: readonly Event[], count: number): Event[] {
  const steps = Array.from({ length: count }, (_, step) => Math.floor(((step * GOLDEN_STEP) % 1) * events.length));
  return steps.map((back) => at(events, events.length - 1 - back));
}

function writtenCards(tools: Tools, model: LentModel, { length, reads, growth }: Options): Memory['follow'] {
  const { templates, tokenizer } = tools;
  return (person) => {
    const overview = createOverview(tools.taxonomy);
    /** A failure is kept too, or each later target would pay for it again. */
    let last: { covered: number; card: Card | Failure } | undefined;

    async function write(events: readonly Event[]): Promise<Card | Failure> {
      overview.catchUp(events);
      const { figures } = packed(overview.figures(), reads / 2, tools);
      const room = reads - tools.sizeOf({ events: [], figures });
      const sample = packed(spreadOver(events, Math.ceil(room / SHORTEST_EVENT)), room, tools).events;
      const content = templates.render('write-card', {
        profile: cutToTokens(profileLine(person), reads / 2, tokenizer),
        count: events.length,
        shown: sample.length,
        history: tools.render({ events: sample, figures }),
        words: Math.round(length * WORDS_PER_TOKEN),
      });
      try {
        const { text } = await model.send({ messages: [{ role: 'user', content }], maxTokens: length, partial: true });
        return { text: cutToTokens(text.trim(), length, tokenizer) };
      } catch (error) {
        if (error instanceof Failure) return error;
        if (!(error instanceof Deferred && tools.dryRun)) throw error;
        // As long as a card can be, and like no other.
        return { text: hashOf([person.id, events.length]).slice(0, 8) + ' card'.repeat(length), isProvisional: true };
      }
    }

    return async ({ past, budget }) => {
      const covered = coveredOf(past.length, growth);
      if (covered === 0) return { events: [] };
      if (last?.covered !== covered) last = { covered, card: await write(past.slice(0, covered)) };
      const { card } = last;
      if (card instanceof Failure) throw card;
      if (!card.text) tools.note('The model wrote some persona cards empty, so those prompts have none.');
      const noteOf = (text: string): string => templates.render('note-card', { text, count: covered });
      const text = cutToTokens(card.text, budget, { ...tokenizer, count: (start) => tools.size(noteOf(start)) });
      const recall = { events: [], notes: text ? [noteOf(text)] : [] };
      return card.isProvisional ? { ...recall, provisional: tools.sizeOf(recall) } : recall;
    };
  };
}

/** A model's portrait of the user, written from the start of their past and used until that past has outgrown it. */
export const persona: MemoryFactory = async (tools) => {
  const options = optionsOf(tools, '--memory persona', PERSONA_OPTIONS);
  const model = await tools.model();
  if (model) return { follow: writtenCards(tools, model, options) };
  tools.note('With no language model, the persona card was made by counting. Use --summarizer for a written one.');
  return {
    follow() {
      const overview = createOverview(tools.taxonomy);
      return ({ past, budget }) => {
        overview.catchUp(past);
        return packed(overview.figures(), Math.min(budget, options.length), tools);
      };
    },
  };
};
