import { remembered, sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { oneLine } from '../../base/strings.js';
import { objectSchema } from '../../models/json-reply.js';
import type { Request } from '../../models/types.js';
import { withoutFlags } from '../../tasks/choices.js';
import { isChoice } from '../../trace/questions/choice.js';
import { isAmount, isRate, kindOf, type Question, wordsIn } from '../../trace/taxonomy.js';
import { formOf, REASONING, type ReplyForm, type ReplyOptions } from './form.js';
import type { CountedText, Wording } from './render-cache.js';

export type Asking = 'joint' | 'each';

/** The end of one request: its questions, in words and as a schema. */
export interface Ask {
  readonly questions: readonly Question[];
  readonly ending: CountedText;
  readonly form: ReplyForm;
  /** The answers are asked for as one JSON object. */
  readonly asJson: boolean;
  readonly schema?: Request['schema'];
  /** Providers put the schema in the prompt, so the budget keeps room for it. */
  readonly schemaTokens: number;
  readonly replyTokens: number;
}

const SPARE_REPLY_TOKENS = 32;
/** For each field of free text, and for the prose of a reply with no schema. */
const THOUGHT_TOKENS = 800;
const NO_VIEW = {
  binary: false,
  free: false,
  choice: false,
  several: false,
  none: false,
  number: false,
  seconds: false,
  range: false,
};

function replyTo(question: Question, { chances }: ReplyForm): { schema: JsonObject; tokens: number } {
  const kind = kindOf(question);
  return (chances && kind.stating) || kind.reply(question);
}

/** Gives the requests' endings for a set of questions: one for them all, or one for each. */
export function createAsker(
  { language, templates, tokenizer }: Wording,
  style: { ask: Asking } & ReplyOptions,
): (questions: readonly Question[]) => Ask[] {
  const name = `ask-${style.ask}`;

  function valuesOf(question: Question): object {
    const [text, label] = [question.text, question.label].map((words) => oneLine(wordsIn(words, language)));
    const words = templates.render('question', { key: question.key, text, label }, question.key);
    return { key: oneLine(question.key), question: words, ...NO_VIEW, ...kindOf(question).reply(question).view };
  }

  function schemaOf(questions: readonly Question[], form: ReplyForm): JsonObject {
    const fields = [
      ...form.first.map((field) => [field, { type: 'string' }] as const),
      ...questions.map((each) => [each.key, replyTo(each, form).schema] as const),
    ];
    // An object would put a key such as "7" first.
    return { ...objectSchema(Object.fromEntries(fields)), required: fields.map(([key]) => key) };
  }

  function askOf(questions: readonly Question[], variant?: string): Ask {
    const form = formOf(`${name}.txt`, templates.source(name, variant), style);
    const taken = questions.find(({ key }) => form.first.includes(key));
    if (taken) {
      throw new InputError(
        `The question "${taken.key}" has the name of a field that comes before the answers. Name another in ${name}.txt, with {{! First: NAME }}.`,
      );
    }
    const chances = form.chances && questions.some((each) => kindOf(each).stating);
    const asJson = style.ask === 'joint' || (!form.isFree && (chances || form.first.length > 0));
    const views = questions.map(valuesOf);
    const shared = {
      ...{ chances, reasoning: form.first.includes(REASONING), json: asJson },
      ...{
        anyBinary: questions.some(isRate),
        anyNumber: questions.some(isAmount),
        anyChoice: questions.some(isChoice),
      },
    };
    const text = templates.render(
      name,
      { ...(style.ask === 'each' ? views[0] : { questions: views }), ...shared },
      variant,
    );
    const schema = asJson && !form.isFree ? schemaOf(questions, form) : undefined;
    const thoughts = THOUGHT_TOKENS * Math.max(form.first.length, Number(form.isFree));
    return {
      ...{ questions, form, asJson },
      ending: { text, tokens: tokenizer.count(text) },
      schema: schema && { name: 'answers', schema },
      schemaTokens: schema ? tokenizer.count(JSON.stringify(schema)) : 0,
      replyTokens:
        form.tokens ?? SPARE_REPLY_TOKENS + thoughts + sumBy(questions, (each) => replyTo(each, form).tokens),
    };
  }

  const known = new Map<string, Ask[]>();
  return (questions) =>
    remembered(known, questions.map(({ key }) => key).join('\0'), () => {
      if (style.ask === 'each') return withoutFlags(questions).map((each) => askOf([each], each.key));
      return questions.length === 0 ? [] : [askOf(withoutFlags(questions))];
    });
}
