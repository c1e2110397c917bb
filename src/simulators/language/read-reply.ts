import { sumBy } from '../../base/collections.js';
import { isObject, type Json, type JsonObject, jsonOrNothing } from '../../base/json.js';
import { jsonIn } from '../../models/json-reply.js';
import { splitThoughts } from '../../models/thoughts.js';
import { decoded } from '../../models/token-text.js';
import type { Reply, TokenChoice } from '../../models/types.js';
import type { Prediction } from '../../tasks/target.js';
import type { Scene } from '../../trace/event.js';
import { chancePart } from '../../trace/questions/binary.js';
import { isChoice } from '../../trace/questions/choice.js';
import type { Answer, Stated } from '../../trace/questions/kind.js';
import { areInPercent, readYesNo } from '../../trace/questions/reading.js';
import { isRate, kindOf, type Question } from '../../trace/taxonomy.js';
import type { ReplyForm } from './form.js';

/** An assistant declining the task, which is no user's message. */
const DECLINES =
  /^(?:(?:i['’]m |i am )?sorry[,.!]? (?:but )?)?(?:as an ai\b|i(?: cannot| can['’]t| won['’]t|['’]m unable to| am unable to) (?:(?:help|assist)(?: you)? with (?:that|this)(?: request)?(?:[.!]|$)|comply with|fulfill? (?:that|this) request|role-?play|impersonate))|^(?:很?抱歉|对不起)?[，,]?(?:作为(?:一个)?(?:AI|人工智能)|我(?:无法|不能)(?:协助|帮助你?|满足)(?:完成|处理)?(?:这个|该|此)请求)/i;

/** A string, or what a model writes outside one that is not JSON: `35%`, `.5`, `True`, or a comma before a bracket. */
const LOOSE = /"(?:[^"\\\n]|\\.)*"|[<>]?(?<![\d.])[\d.]+ ?%|(?<![\d.])\.\d+|\b(?:True|False)\b|,(?=\s*[}\]])/g;
const LONGEST_MENDED = 20_000;

function mended(text: string): string {
  return text.replace(LOOSE, (found) => {
    if (found.startsWith('"')) return found;
    return found === ',' ? '' : /^[TF]/.test(found) ? found.toLowerCase() : `"${found}"`;
  });
}

/** With no schema to hold it, a model may put its answers one level down, as in `{"answers": {…}}`. */
function objectIn(text: string, keys: readonly string[]): JsonObject | undefined {
  const value = jsonIn(text) ?? (text.length > LONGEST_MENDED ? undefined : jsonIn(mended(text)));
  if (isObject(value) && fieldOf(value, keys) !== undefined) return value;
  const inner = (isObject(value) ? Object.values(value) : Array.isArray(value) ? value : []).filter(isObject);
  const [only] = inner.length === 1 ? inner : [];
  return only ? { ...(isObject(value) && value), ...only } : isObject(value) ? value : undefined;
}

/** Lines such as `liked: 30%`, as an object. A later one replaces an earlier. */
function linesIn(text: string, keys: readonly string[]): JsonObject | undefined {
  const lines = text.split('\n').flatMap((line) => {
    const colon = line.search(/[:：]/);
    const name = line.slice(0, Math.max(0, colon)).replace(/[*`"]/g, '').trim().replace(/^- /, '');
    const value = line.slice(colon + 1).trim();
    return colon > 0 && fieldOf({ [name]: null }, keys) ? [[name, jsonOrNothing(value) ?? value] as const] : [];
  });
  return lines.length > 0 ? Object.fromEntries(lines) : undefined;
}

/** The first of some names that an object has, as it spells it. */
function fieldOf(object: JsonObject, names: readonly string[]): string | undefined {
  const spelt = (name: string): string | undefined =>
    Object.hasOwn(object, name) ? name : Object.keys(object).find((key) => key.toLowerCase() === name.toLowerCase());
  return names.map(spelt).find((name) => name !== undefined);
}

/** A value as an answer to a question, or undefined where it does not clearly give one. */
export function readAnswer(value: unknown, question: Question): Answer | undefined {
  const isPlain = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isPlain ? kindOf(question).read(question, value) : undefined;
}

/** In a plain reply a lone number is no chance, since none was asked for. */
function statedIn(
  value: Json,
  question: Question,
  form: Partial<ReplyForm>,
  reply: { inPercent: boolean; scene: Scene | undefined },
): Stated {
  const { stating } = kindOf(question);
  if (stating && (form.chances || typeof value === 'object' || isChoice(question)))
    return stating.read(question, value, reply);
  const answer = readAnswer(value, question);
  return typeof answer === 'string' && DECLINES.test(answer) ? {} : { answer };
}

/** The fields that came before the answers, or else the prose, or else what the server shows of the model's thoughts. */
function reasoningIn(reply: Reply, object: JsonObject = {}, { first = [], isFree }: Partial<ReplyForm>): string {
  const fields = first.flatMap((name) => {
    const text = object[fieldOf(object, [name]) ?? ''];
    return typeof text === 'string' && text.trim() ? [(first.length > 1 ? `${name}: ` : '') + text.trim()] : [];
  });
  if (fields.length > 0 || !(isFree || first.length > 0)) return fields.join('\n');
  const [prose = ''] = reply.text.split(/```|\{\s*"/, 1);
  return prose.trim() || (reply.reasoning ?? '');
}

/**
 * What a reply says: from a JSON object when it was asked for one, and otherwise from its text. `answers` are the
 * model's own, so a question can have a chance and no answer.
 */
export function readReply(
  reply: Reply,
  questions: readonly Question[],
  asJson: boolean,
  form: Partial<ReplyForm> = {},
  scene?: Scene,
): Prediction & { reasoning?: string } {
  const { text, logprobs } = reply;
  const isLone = questions.length === 1;
  // A user's own message may quote some JSON.
  const isWritten = questions.some((question) => kindOf(question).reply(question).view.free);
  const isMessage = !asJson && isWritten && !/^\s*(\{|```)/.test(text);
  const keys = [...questions.map(({ key }) => key), ...(isLone ? ['answer'] : [])];
  const object =
    (text.includes('{') && !isMessage ? objectIn(text, keys) : undefined) ??
    (form.isFree ? linesIn(text, keys) : undefined);

  function placeOf(question: Question): { value?: Json; field?: string } {
    // A server that takes no schema may answer a lone question in plain words.
    // Any words would pass for a message, so a message that was asked for as JSON must come as JSON.
    if (!object) return isLone && !(asJson && isWritten) && !text.trimStart().startsWith('{') ? { value: text } : {};
    const field = fieldOf(object, [question.key]);
    if (field !== undefined || !isLone) return { field, value: field === undefined ? undefined : object[field] };
    const answer = fieldOf(object, ['answer']);
    const inner = answer === undefined ? undefined : object[answer];
    return { field: answer, value: kindOf(question).stating && !isObject(inner) ? object : inner };
  }

  const places = questions.map((question) => ({ question, ...placeOf(question) }));
  const inPercent = areInPercent(places.map(({ question, value }) => isRate(question) && chancePart(value ?? null)));
  const all = places.map(({ question, value, field }): [string, Stated] => {
    const stated = value === undefined ? {} : statedIn(value, question, form, { inPercent, scene });
    const { answer, chance } = stated;
    const isHard = typeof answer === 'boolean' && chance === undefined && logprobs;
    return [question.key, isHard ? { answer, chance: chanceOfYes(decoded(logprobs), answer, field) } : stated];
  });
  const each = <Part extends keyof Stated>(part: Part) =>
    Object.fromEntries(all.flatMap(([key, stated]) => (stated[part] === undefined ? [] : [[key, stated[part]]])));

  const [quantiles, reasoning] = [each('quantiles'), reasoningIn(reply, object, form)];
  return {
    answers: each('answer'),
    probabilities: each('chance'),
    ...(Object.keys(quantiles).length > 0 && { quantiles }),
    ...(all.some(([, { chances }]) => chances) && { chances: each('chances') }),
    ...(reasoning && { reasoning }),
  };
}

/** A token may carry the punctuation before its word, as in `":true`. */
function meaningOf(token: string): boolean | undefined {
  return readYesNo(token.replace(/^[^\p{L}\p{N}]+/u, '').replace(/[^\p{L}\p{N}]+$/u, ''));
}

/** Yes against no, among the likeliest tokens at the place where the model gave its answer. */
function chanceOfYes(tokens: readonly TokenChoice[], answer: boolean, field: string | undefined): number | undefined {
  const { masked: text } = splitThoughts(tokens.map(({ token }) => token).join(''));
  const name = field === undefined ? '' : JSON.stringify(field);
  const nameAt = name ? text.lastIndexOf(name) : 0;
  if (nameAt < 0) return undefined;
  const rest = text.slice(nameAt + name.length);
  const [inner = ''] = /^\s*:\s*\{[^}]*?"answer"/.exec(rest) ?? [];
  const wordAt = nameAt + name.length + inner.length + rest.slice(inner.length).search(/[\p{L}\p{N}]/u);
  let end = 0;
  const choice = tokens.find(({ token }) => {
    end += token.length;
    return end > wordAt;
  });
  if (!choice || meaningOf(choice.token) !== answer) return undefined;
  const rivals = choice.top.some(({ token }) => token === choice.token) ? choice.top : [choice, ...choice.top];
  const massOf = (side: boolean): number =>
    sumBy(rivals, ({ token, logprob }) => (meaningOf(token) === side ? Math.exp(logprob) : 0));
  const [same, other] = [massOf(answer), massOf(!answer)];
  // A side that is not listed has at most what the list leaves over, and at most the least likely token's share.
  const shares = rivals.map(({ logprob }) => Math.exp(logprob));
  const unlisted = Math.max(0, Math.min(1 - sumBy(shares, Number), ...shares));
  const chance = same / (same + (other || unlisted));
  return Number.isFinite(chance) ? (answer ? chance : 1 - chance) : undefined;
}
