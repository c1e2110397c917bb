import { remembered, sumBy } from '../../base/collections.js';
import { hashOf } from '../../base/hash.js';
import type { Part, Request } from '../../models/types.js';
import type { Target } from '../../tasks/target.js';
import { profileLine } from '../../text/render.js';
import { fitsTokens } from '../../text/tokenizer.js';
import type { Event, Person } from '../../trace/event.js';
import { isChoice } from '../../trace/questions/choice.js';
import { isRate } from '../../trace/taxonomy.js';
import type { Recall } from '../types.js';
import type { ReplyOptions } from './form.js';
import { type Ask, type Asking, createAsker } from './questions.js';
import { type CountedText, fitRecall, type RenderCache } from './render-cache.js';
import { shortenedBlock } from './shorten.js';

/** What a chat template adds around two messages. */
const CHAT_TOKENS = 16;
/** A provider finds a kept prefix only where a part ends, so under a stepped window parts end at fixed events. */
const EVENTS_IN_A_PART = 16;
/** No scene or profile is shortened to fewer tokens. */
const LEAST_KEPT = 256;

/** A text too long for any prompt is not counted to its end. */
interface Whole {
  source: string;
  block: CountedText;
}

/** What a target's prompts hold besides history. */
interface Given {
  person: Person;
  profile: CountedText;
  scene: CountedText;
  isShortened: boolean;
}

interface PromptStyle extends ReplyOptions {
  ask: Asking;
  budget: number;
  /** Each says that later requests repeat some of this one. Anthropic bills a mark, so none is set in vain. */
  stepped: boolean;
  repeated: boolean;
}

export interface Prompt extends Pick<Ask, 'questions' | 'form' | 'asJson'> {
  request: Request;
}

/** Builds prompts with the text that changes least first: instructions, profile, history, scene, questions. */
export interface Prompter {
  /** The tokens that the target's largest prompt takes with an empty recall. */
  frame(person: Person, target: Target): number;
  /** Whether the scene or the profile is too long for the budget, and is shortened. */
  shortens(person: Person, target: Target): boolean;
  /** The recall, cut so that every prompt made from it fits the budget. */
  fit(person: Person, target: Target, recall: Recall): Recall;
  /** The tokens in the messages of the largest prompt. */
  tokens(person: Person, target: Target, recall: Recall): number;
  prompts(person: Person, target: Target, recall: Recall, repeat?: number): Prompt[];
}

const textOf = (texts: readonly CountedText[]): string => texts.map(({ text }) => text).join('');
const tokensOf = (texts: readonly CountedText[]): number => sumBy(texts, ({ tokens }) => tokens);

export function createPrompter(renderCache: RenderCache, style: PromptStyle): Prompter {
  const { templates, tokenizer } = renderCache;
  const asksOf = createAsker(renderCache, style);
  const instructions = templates.render('instructions');
  const instructionTokens = tokenizer.count(instructions);
  // A user's template may start a line with something that joins the line before it.
  const addsUp = tokenizer.additive && templates.overridden.length === 0;
  const { headings } = renderCache;
  const profiles = new WeakMap<Person, Whole>();
  const shortProfiles = new WeakMap<Person, Map<number, CountedText>>();
  const givens = new WeakMap<Target, Given>();

  function wholeOf(text: string): Whole {
    const most = Math.max(style.budget, LEAST_KEPT);
    const isHuge = text.length > most && !fitsTokens(text, most, tokenizer);
    return { source: text, block: isHuge ? { text, tokens: Infinity } : renderCache.block(text) };
  }

  /** Where the profile and the scene do not fit together, each gets a third of the room, and history the rest. */
  function givenOf(person: Person, target: Target): Given {
    const known = givens.get(target);
    if (known?.person === person) return known;
    const profile = remembered(profiles, person, () =>
      wholeOf(templates.render('profile', { profile: profileLine(person) })),
    );
    const scene = wholeOf(renderCache.renderer.scene(target.scene));
    const room = style.budget - instructionTokens - tokensOf(headings) - endingOf(target);
    const most = profile.block.tokens + scene.block.tokens <= room ? room : Math.max(LEAST_KEPT, Math.floor(room / 3));
    const within = ({ source, block }: Whole): CountedText =>
      block.tokens <= most ? block : shortenedBlock(source, most, renderCache);
    const withEveryOption = ({ source, block }: Whole, left: number): CountedText =>
      block.tokens <= left
        ? block
        : shortenedBlock(source, Math.max(LEAST_KEPT, Math.floor(left * 0.8)), renderCache, true);
    const given = {
      person,
      profile: remembered(
        remembered(shortProfiles, person, () => new Map()),
        most,
        () => within(profile),
      ),
      scene: target.questions.some(isChoice)
        ? withEveryOption(scene, room - Math.min(profile.block.tokens, most))
        : within(scene),
      isShortened: Math.max(profile.block.tokens, scene.block.tokens) > most,
    };
    givens.set(target, given);
    return given;
  }

  /** All of the user's message before the questions. */
  function bodyOf(person: Person, target: Target, recall: Recall): CountedText[] {
    const { before, listed, after } = renderCache.history(recall);
    const { profile, scene } = givenOf(person, target);
    return [profile, ...before, ...listed, ...after, scene];
  }

  const counts = new WeakMap<Recall, { target: Target; tokens: number }>();
  function bodyTokens(person: Person, target: Target, recall: Recall): number {
    const known = counts.get(recall);
    if (known?.target === target) return known.tokens;
    const body = bodyOf(person, target, recall);
    const tokens = instructionTokens + (addsUp ? tokensOf(body) : tokenizer.count(textOf(body)));
    counts.set(recall, { target, tokens });
    return tokens;
  }

  const largest = (target: Target, sizeOf: (ask: Ask) => number): number =>
    Math.max(0, ...asksOf(target.questions).map(sizeOf));
  const endingOf = (target: Target): number =>
    CHAT_TOKENS + largest(target, (ask) => ask.ending.tokens + ask.schemaTokens);

  function partsOf(body: readonly CountedText[], recall: Recall, marksScene: boolean): Part[] {
    const history = style.stepped ? renderCache.history(recall) : undefined;
    // The profile stands before the history.
    const cuts = history ? partStarts(history.events).map((place) => 1 + history.before.length + place) : [];
    return [0, ...cuts].map((start, place) => ({
      text: textOf(body.slice(start, cuts[place])),
      ...((place === cuts.length - 1 || (place === cuts.length && marksScene)) && { cache: true }),
    }));
  }

  return {
    frame(person, target) {
      const { profile, scene } = givenOf(person, target);
      return instructionTokens + tokensOf([profile, ...headings, scene]) + endingOf(target);
    },
    shortens: (person, target) => givenOf(person, target).isShortened,
    fit(person, target, recall) {
      let fitted = recall;
      for (;;) {
        const excess = bodyTokens(person, target, fitted) + endingOf(target) - style.budget;
        const size = excess > 0 ? renderCache.sizeOf(fitted) : 0;
        if (size === 0) return fitted;
        fitted = fitRecall(fitted, size - excess, renderCache);
      }
    },
    tokens: (person, target, recall) =>
      bodyTokens(person, target, recall) + largest(target, (ask) => ask.ending.tokens),
    prompts(person, target, recall, repeat = 0) {
      const asks = asksOf(target.questions);
      const parts = partsOf(bodyOf(person, target, recall), recall, asks.length > 1 || style.repeated);
      const unknown =
        recall.provisional === undefined ? 0 : recall.provisional - renderCache.sizeOf(recall) + tokensOf(headings);
      return asks.map(({ questions, form, asJson, ending, schema, replyTokens }) => ({
        ...{ questions, form, asJson },
        request: {
          messages: [
            { role: 'system', content: instructions },
            {
              role: 'user',
              content: parts.some(({ cache }) => cache)
                ? [...parts, { text: ending.text }]
                : parts.map(({ text }) => text).join('') + ending.text,
            },
          ],
          schema,
          // They stand in for a chance that is left out, but are too bulky to keep for every word of some reasoning.
          logprobs: questions.some(isRate) && !(form.chances && (form.isFree || form.first.length > 0)),
          maxTokens: replyTokens,
          repeat,
          inputTokens: bodyTokens(person, target, recall) + ending.tokens + unknown,
          prefixGroup: hashOf(person.id).slice(0, 16),
          provisional: recall.provisional === undefined ? undefined : true,
        },
      }));
    },
  };
}

function partStarts(events: readonly Event[]): number[] {
  const groups = events.map(({ index }) => Math.floor(index / EVENTS_IN_A_PART));
  return groups.flatMap((group, place) => (place > 0 && group !== groups[place - 1] ? [place] : []));
}
