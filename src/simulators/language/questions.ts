import { remembered, sumBy } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { oneLine } from '../../base/strings.js';
import type { Request } from '../../models/types.js';
import { type Question, wordsIn } from '../../trace/taxonomy.js';
import type { Piece, Wording } from './pieces.js';

const ASKING = ['joint', 'each'] as const;
export type Asking = (typeof ASKING)[number];

/** The end of one request: its questions, in words and as a schema. */
export interface Ask {
  readonly questions: readonly Question[];
  readonly piece: Piece;
  readonly schema?: Request['schema'];
  /** Providers put the schema in the prompt, so the budget keeps room for it. */
  readonly schemaTokens: number;
  readonly replyTokens: number;
}

const JSON_TYPES = { binary: 'boolean', number: 'number', text: 'string' } as const;
/** Several times what an answer needs, since a reply that is cut off is paid for and lost. */
const REPLY_TOKENS = { binary: 32, number: 32, text: 400 } as const;
const SPARE_REPLY_TOKENS = 32;

function schemaOf(questions: readonly Question[]): JsonObject {
  return {
    type: 'object',
    properties: Object.fromEntries(questions.map(({ key, kind }) => [key, { type: JSON_TYPES[kind] }])),
    required: questions.map(({ key }) => key),
    additionalProperties: false,
  };
}

/** Gives the requests' endings for a set of questions: one for them all, or one for each. */
export function createAsker(
  { language, templates, tokenizer }: Wording,
  asking: Asking,
): (questions: readonly Question[]) => Ask[] {
  function valuesOf(question: Question): object {
    const [text, label] = [question.text, question.label].map((words) => oneLine(wordsIn(words, language)));
    const number = question.kind === 'number' ? question : undefined;
    return {
      key: oneLine(question.key),
      question: templates.render('question', { key: question.key, text, label }, question.key),
      binary: question.kind === 'binary',
      free: question.kind === 'text',
      number: number !== undefined,
      seconds: number?.unit === 'seconds',
      range: number?.min !== undefined && number.max !== undefined,
      min: number?.min,
      max: number?.max,
    };
  }

  function askOf(questions: readonly Question[], text: string, schema?: JsonObject): Ask {
    return {
      questions,
      piece: { text, tokens: tokenizer.count(text) },
      schema: schema && { name: 'answers', schema },
      schemaTokens: schema ? tokenizer.count(JSON.stringify(schema)) : 0,
      replyTokens: SPARE_REPLY_TOKENS + sumBy(questions, ({ kind }) => REPLY_TOKENS[kind]),
    };
  }

  const known = new Map<string, Ask[]>();
  return (questions) =>
    remembered(known, questions.map(({ key }) => key).join('\0'), () => {
      if (asking === 'each')
        return questions.map((each) => askOf([each], templates.render('ask-each', valuesOf(each), each.key)));
      if (questions.length === 0) return [];
      return [
        askOf(questions, templates.render('ask-joint', { questions: questions.map(valuesOf) }), schemaOf(questions)),
      ];
    });
}
