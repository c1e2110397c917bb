// What a reply is to hold. The flags say, unless the template that asks for it says otherwise.
import { InputError } from '../../base/errors.js';

export const REPLIES = ['chances', 'plain'] as const;

export interface ReplyOptions {
  reply?: (typeof REPLIES)[number];
  reasonFirst?: boolean;
}

export interface ReplyForm {
  /** Each yes or no comes with its chance, and each amount as quantiles. */
  chances: boolean;
  /** The fields of free text that come before the answers. */
  first: readonly string[];
  /** No schema holds it, so prose may come before the answers. */
  isFree: boolean;
  /** The output cap, where the template sets it. */
  tokens?: number;
}

export const REASONING = 'reasoning';

const DECLARATION = /\{\{!\s*(Reply|First|Schema|Tokens)\s*:(.*?)\}\}/gis;
const VALUES: Readonly<Record<string, { pattern: RegExp; use: string }>> = {
  reply: { pattern: /^(chances|plain)$/, use: 'chances or plain' },
  first: {
    pattern: /^[\p{L}_][\p{L}\p{N}_]*(\s*,\s*[\p{L}_][\p{L}\p{N}_]*)*$/u,
    use: 'names with commas between them',
  },
  schema: { pattern: /^none$/, use: 'none, or leave it out' },
  tokens: { pattern: /^[1-9]\d{0,5}$/, use: 'a whole number, such as 2000' },
};

/** Reads comments such as `{{! Reply: chances }}`. `file` names the template. */
export function formOf(file: string, template: string, { reply = 'chances', reasonFirst }: ReplyOptions): ReplyForm {
  const declared: Record<string, string> = {};
  for (const [, name = '', text = ''] of template.matchAll(DECLARATION)) {
    const { pattern, use } = VALUES[name.toLowerCase()] as (typeof VALUES)[string];
    if (!pattern.test(text.trim())) throw new InputError(`${file} declares "${name}: ${text.trim()}". Use ${use}.`);
    declared[name.toLowerCase()] = text.trim();
  }
  // A template follows a flag only if it has words for it. Otherwise the schema would want what the prompt never asks.
  const follows = (value: string): boolean => new RegExp(String.raw`\{\{\s*#\s*${value}\s*\}\}`).test(template);
  const isFree = declared.schema === 'none';
  const first = declared.first?.split(',').map((name) => name.trim());
  if (reasonFirst && !first && !isFree && !follows(REASONING)) {
    throw new InputError(
      `--reason-first needs words in ${file} that ask for it. Add a section {{#reasoning}}…{{/reasoning}}, or leave the flag out.`,
    );
  }
  return {
    chances: (declared.reply ?? (follows('chances') ? reply : 'plain')) === 'chances',
    first: [...new Set(first ?? (reasonFirst ? [REASONING] : []))],
    isFree,
    tokens: declared.tokens === undefined ? undefined : Number(declared.tokens),
  };
}
