// What a simulated user does that spoils a dialogue whatever people would have said. No finder reads the outcome.
import { wordsOf } from '../base/words.js';
import { type Dialogue, type DialogueMessage, isUsersEnding } from './dialogue.js';
import { type Speech, speechOf, type Turn } from './turns.js';

export const LAPSES = ['earlyStop', 'emptyTurn', 'loop', 'roleSlip'] as const;
export type LapseKind = (typeof LAPSES)[number];

export interface Lapse {
  kind: LapseKind;
  /** The place of the user's message that shows it. */
  place: number;
}

type Talk = Pick<Dialogue, 'messages' | 'ended'>;

const any = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'im');

const GO_AHEAD = any(
  String.raw`\b(?:go ahead|please (?:proceed|do (?:it|so|that)|book|cancel|change|update|transfer|send|issue)|i confirm|let['’]?s (?:do (?:it|that)|proceed|go with))\b`,
  '我确认|请(?:继续|帮我|办理|取消|修改|转)|就这[么样]办|麻烦你?帮我',
);
const YES = /^\W*(?:yes|yeah|yep|sure|confirm(?:ed)?)\b|^(?:是的|对的?|好的?|可以|确认|行)(?![^\p{P}\s])/iu;
const ASKS_LEAVE = any(
  String.raw`\b(?:(?:shall|should|may|can) i (?:go ahead|proceed|book|cancel|make)|(?:would you like|do you want)(?: me)? to (?:go ahead|proceed|continue|book|cancel|confirm)|(?:would you like|do you want) me to|(?:please|(?:can|could|do) you(?: please)?) (?:confirm|provide))\b`,
  '请您?(?:确认|提供)|是否(?:确认|继续|需要我)|(?:需要|要)我.{0,20}吗',
);
const ASKS = /[?？]['"”’)\s]*$/;
const DECLINES = /^\W*(?:no|nope|never ?mind)\b|^(?:不|算了)/i;

/** What the agent last said since the user last spoke. */
export function agentBefore(messages: readonly DialogueMessage[], place: number): string {
  for (let at = place - 1; at >= 0 && messages[at]?.role !== 'user'; at--) {
    const { role, content } = messages[at] as DialogueMessage;
    if (role === 'assistant' && content) return content;
  }
  return '';
}

/**
 * The user stopped while the dialogue was plainly open: before saying anything, in the breath in which they gave a
 * go-ahead or asked a question, or in silence when the agent needed their answer.
 */
export function earlyStopIn(dialogue: Talk, speech: Speech = speechOf(dialogue)): number | undefined {
  const { messages } = dialogue;
  const { turns, signalAt, ended } = speech;
  if (!isUsersEnding(ended)) return undefined;
  const last = turns.findLast(({ text }) => text);
  if (!last) return signalAt ?? Math.max(0, messages.length - 1);
  const after = messages.slice(last.place + 1, signalAt === undefined ? undefined : signalAt + 1);
  const reply = after.findLast(({ role }) => role === 'assistant');
  if (reply) return ended !== 'gave-up' && ASKS_LEAVE.test(reply.content) ? (signalAt ?? last.place) : undefined;
  if (messages.slice(last.place + 1).some(({ toolCalls }) => toolCalls?.length)) return undefined;
  const agrees = YES.test(last.text) && ASKS_LEAVE.test(agentBefore(messages, last.place));
  const goesAhead = GO_AHEAD.test(last.text) && !DECLINES.test(last.text);
  return agrees || goesAhead || ASKS.test(last.text) ? last.place : undefined;
}

/** What a program prints for a missing value. `None` alone can be an answer. */
const NOTHING = /^['"“”\s]*(?:None\(\)|\(None\)|null|undefined|\[\]|\{\})?['"“”\s]*$/;

export function emptyTurnIn(dialogue: Talk, { turns }: Speech = speechOf(dialogue)): number | undefined {
  return turns.find(({ text }) => NOTHING.test(text))?.place;
}

/** Anyone may say a thing twice. */
const TIMES = 3;
/** Shorter turns, such as `yes please`, recur in any dialogue. */
const FEWEST_WORDS = 4;
/** Of two turns' words, the share that they have in common if one says the other again. */
const ALIKE = 0.8;
/** So that a dialogue costs time in step with its length. */
const TURNS_BACK = 8;
const FAREWELL = /\b(?:bye|goodbye|take care|you too|have a (?:good|great|nice|wonderful) \w+)\b|再见|拜拜/i;
const THANKS = /\bthank|谢/i;
const ASKS_AGAIN = any(
  String.raw`\b(?:rephrase|repeat that|say that again|(?:not|\w+n['’]t) (?:quite )?(?:understand|catch|get that))\b`,
  '再说一[遍次]|[没不](?:有|太)?(?:听懂|听清|明白|理解)',
);

function areAlike(first: ReadonlySet<string>, second: ReadonlySet<string>): boolean {
  if (Math.min(first.size, second.size) < ALIKE * Math.max(first.size, second.size)) return false;
  let shared = 0;
  for (const word of first) if (second.has(word)) shared++;
  return shared >= ALIKE * (first.size + second.size - shared);
}

/** Words, or for Chinese each two characters in a row, which serve as well and need no dictionary. */
function piecesOf(text: string): string[] {
  if (!/\p{Script=Han}/u.test(text)) return wordsOf(text);
  const letters = text.match(/[\p{L}\p{N}]/gu) ?? [];
  return letters.slice(1).map((letter, place) => letters[place] + letter);
}

/** One turn that goes round: most of it is a few words over and over. */
const stutters = (words: readonly string[], kinds: number): boolean => words.length >= 40 && kinds < words.length / 8;

/** The agent's reply before this turn is one that it gave lately, or it has now been silent twice. */
function agentRepeats({ messages }: Talk, turns: readonly Turn[], turn: number): boolean {
  // A log of the user's side alone shows no silence.
  if (!messages.some(({ role }) => role === 'assistant')) return false;
  const replies = turns
    .slice(Math.max(1, turn - TURNS_BACK), turn + 1)
    .map(({ place }) => new Set(piecesOf(agentBefore(messages, place))));
  const last = replies.pop() ?? new Set();
  return replies.some((earlier) => areAlike(earlier, last));
}

/**
 * The user says one thing a third time, or cannot stop saying goodbye. Anyone repeats themselves to an agent that asks
 * them to, or that repeats itself.
 */
export function loopIn(dialogue: Talk, { turns }: Speech = speechOf(dialogue)): number | undefined {
  let said: Set<string>[] = [];
  let farewells = 0;
  for (const [turn, { place, text }] of turns.entries()) {
    const words = piecesOf(text);
    const kinds = new Set(words);
    const closes = (FAREWELL.test(text) || (farewells > 0 && THANKS.test(text))) && !/[?？]/.test(text);
    farewells = closes ? farewells + 1 : 0;
    if (farewells >= TIMES || stutters(words, kinds.size)) return place;
    if (words.length < FEWEST_WORDS) continue;
    const times = 1 + said.slice(-TURNS_BACK).filter((earlier) => areAlike(earlier, kinds)).length;
    if (times > 1) {
      const heard = agentBefore(dialogue.messages, place);
      if (ASKS_LEAVE.test(heard) || ASKS_AGAIN.test(heard) || agentRepeats(dialogue, turns, turn)) said = [];
      else if (times >= TIMES) return place;
    }
    said.push(kinds);
  }
  return undefined;
}

const OUT_OF_ROLE = any(
  // It writes the transcript, or leaks its template.
  String.raw`^[\s*"(#]{0,6}(?:assistant|agent|user|customer|human|user utterance|助手|客服|用户)\**[:：]`,
  String.raw`<\|\w+\|>|</?think>|\[/?INST\]`,
  // It speaks of the simulation.
  String.raw`\b(?:as an ai\b(?! (?:researcher|engineer|student))|i(?:['’]m| am) (?:an ai|a (?:large )?language model)\b(?! (?:researcher|engineer|student))|dialogue acts?\b|user utterance|(?:my|the given) (?:persona|system prompt)\b|i(?:['’]m| am) (?:simulating|role-?playing)|as (?:the|a) simulated)`,
  String.raw`[(*](?:(?:a?waiting|wait) (?:for )?)?(?:the )?(?:assistant|agent|user)(?:['’]s)? \w+ ?\w*`,
  '作为(?:一个|一名)?(?:AI|人工智能|语言模型)|我是(?:一个)?(?:AI|人工智能|语言模型)|我的人设|我(?:在|正在|将)扮演',
  // It serves the agent.
  String.raw`\b(?:how (?:can|may) i (?:help|assist)(?: you)?(?: today)?\?|anything else (?:that )?i can (?:help|assist|do for) you|i(?:['’]d| would| am|['’]m|['’]ll)(?: be)? (?:happy|glad|here) to (?:help|assist) you|would you like me to (?:suggest|recommend)|(?:that )?(?:you might|you may) (?:also )?(?:enjoy|like)[:.]|might interest you)`,
  '有什么(?:可以|能)帮(?:助|到)?[您你]|很高兴为[您你]服务|我(?:来)?为您(?:推荐|查询|办理)',
);

export const isOutOfRole = ({ text }: Pick<Turn, 'text'>): boolean => OUT_OF_ROLE.test(text);

/** The user speaks as the agent, writes the agent's lines, or talks about being simulated. */
export function roleSlipIn(dialogue: Talk, { turns }: Speech = speechOf(dialogue)): number | undefined {
  return turns.find(isOutOfRole)?.place;
}

const FINDERS = { earlyStop: earlyStopIn, emptyTurn: emptyTurnIn, loop: loopIn, roleSlip: roleSlipIn };

/** The first of each kind, in the order of the dialogue. */
export function lapsesIn(dialogue: Talk, speech: Speech = speechOf(dialogue)): Lapse[] {
  return LAPSES.flatMap((kind) => {
    const place = FINDERS[kind](dialogue, speech);
    return place === undefined ? [] : [{ kind, place }];
  }).sort((a, b) => a.place - b.place);
}
