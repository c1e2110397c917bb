import { isObject } from '../../src/base/json.js';
import { jsonIn, objectSchema } from '../../src/models/json-reply.js';
import type { Request } from '../../src/models/types.js';
import type { Templates } from '../../src/text/templates.js';
import type { Tokenizer } from '../../src/text/tokenizer.js';

/** Two answers as they are shown. Nothing here tells which is the better. */
export interface Shown {
  /** What is known of the person; empty for nothing. */
  persona: string;
  question: string;
  first: string;
  second: string;
  /** Only in a dry run: the text stands in for one that rests on a reply not yet made. */
  provisional?: boolean;
}

export type Choice = 'first' | 'second' | 'tie';

export interface Wording {
  templates: Templates;
  tokenizer: Tokenizer;
}

const SCHEMA = objectSchema({ choice: { type: 'string', enum: ['A', 'B'] } });

/** The persona comes first, so that a provider can keep it for all of that persona's pairs. */
export function choiceRequest({ persona, provisional, ...pair }: Shown, { templates, tokenizer }: Wording): Request {
  const intro = `${templates.render('persona-intro', { persona })}\n\n`;
  const rest = templates.render('persona-choice', pair);
  return {
    messages: [{ role: 'user', content: [{ text: intro, cache: true }, { text: rest }] }],
    schema: { name: 'choice', schema: SCHEMA },
    // A server that takes no schema may add a sentence, and a reply that is cut is lost.
    maxTokens: 200,
    inputTokens: tokenizer.count(intro) + tokenizer.count(rest),
    prefixGroup: intro,
    provisional,
  };
}

const NOUN = '(?:(?:[Aa]nswer|[Rr]esponse|[Oo]ption|回答|答案|选项)[ _]?)?';
const ALONE = /^(?:answer|response|option|回答|答案|选项)?[ _]?([ab])[.。!]?$/i;
// "A good answer" and "A or B" name no choice.
const LETTER = String.raw`${NOUN}([AB])(?=\s*(?:$|[.,;。，；!\n])|\s+(?:because|since)\b)(?!\s*[,，]\s*(?:or |或)?[AB]\b)`;
// "Answer A, while full, …" and "A is better written, but …" go on to take it back.
const NO_TURN = String.raw`(?!\s*,\s*(?:while|(?:al)?though|however|despite|虽|尽管)|[^.。\n]*(?:\bbut\b|但))`;
const STATED = [
  String.raw`(?:[Cc]hoice|[Vv]erdict|(?:^|\n|[Ff]inal )[Aa]nswer|better (?:answer|one)|\bI (?:choose|pick|prefer)|(?<![不别没][^,。.\n]{0,3})选择?|答案|结论)(?: is|是|为)?\s*[:：]?\s*${LETTER}`,
  `^${LETTER}`,
  String.raw`(?:^|[.。\n]\s*)${NOUN}([AB])\s*(?:is (?:the )?better|suits (?:this person|them) better|更(?:好|适合|合适|符合))`,
].map((pattern) => new RegExp(pattern + NO_TURN, 'g'));

/** Undefined unless the reply plainly picks one answer. */
export function readChoice(reply: string): Choice | undefined {
  const json = jsonIn(reply);
  const given = isObject(json) ? (json.choice ?? json.answer ?? json.verdict) : reply;
  if (typeof given !== 'string') return undefined;
  const text = given
    .normalize('NFKC')
    .replace(/[*`"'“”()[\]【】]/g, '')
    .replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' '))
    .trim();
  const alone = ALONE.exec(text)?.[1]?.toUpperCase();
  const letters = new Set(
    alone ? [alone] : STATED.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1])),
  );
  if (letters.size !== 1) return undefined;
  return letters.has('A') ? 'first' : 'second';
}
