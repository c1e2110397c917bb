import pLimit from 'p-limit';
import { InputError } from '../../base/errors.js';
import { loadPipeline } from '../../models/local-pipeline.js';

interface Token {
  /** Such as `B-PER`, `I-PER` or `O`. */
  entity: string;
  word: string;
}

interface Tagger {
  (text: string, options: { ignore_labels: string[] }): Promise<Token[]>;
  model: { config: { id2label?: Record<string, string> } };
}

const PERSON = /^(?:[BIESLU]-)?(?:PER|PERSON|NAME|(?:FIRST|LAST|GIVEN|SUR)_?NAME)$/i;
/** A Chinese character is a token, and a small model reads 512. Windows overlap, so that no name is cut in two. */
const WINDOW = 400;
const OVERLAP = 40;
const LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{M}]/u;
const bare = (text: string): string =>
  text
    .replace(/[^\0-\x7f]/g, (letter) => letter.normalize('NFD')[0] ?? letter)
    .replace(/[A-Z]|\p{Lu}/gu, (letter) => letter.toLowerCase()[0] ?? letter);

/** The names that tagged tokens spell. The pipeline gives no places, so each token is found again in the text. */
export function namesIn(text: string, tokens: readonly Token[]): string[] {
  const plain = bare(text);
  const spans: { start: number; end: number }[] = [];
  let at = 0;
  for (const { entity, word } of tokens) {
    const piece = bare(word.replace(/^##|^[▁Ġ]/, '').trim());
    let start = piece ? plain.indexOf(piece, at) : -1;
    if (start < 0) continue;
    at = start + piece.length;
    if (!PERSON.test(entity)) continue;
    let end = at;
    while (LETTER.test(piece) && LETTER.test(text[start - 1] ?? '')) start--;
    while (LETTER.test(piece) && LETTER.test(text[end] ?? '')) end++;
    const last = spans.at(-1);
    if (last && /^[ .'·-]{0,2}$/.test(text.slice(last.end, Math.max(start, last.end)))) last.end = end;
    else spans.push({ start, end });
  }
  return spans
    .filter(({ start, end }) => end - start > 1 && text[start - 1] !== '<')
    .map(({ start, end }) => text.slice(start, end));
}

/** Finds people's names with an ONNX token classifier in this process, by its name on the Hugging Face hub or its folder. */
export async function nameFinder(name: string): Promise<(text: string) => Promise<string[]>> {
  const tag = await loadPipeline<Tagger>('token-classification', {
    name,
    label: `--ner ${name}`,
    example: 'Xenova/bert-base-multilingual-cased-ner-hrl',
  });
  if (!Object.values(tag.model.config.id2label ?? {}).some((label) => PERSON.test(label))) {
    throw new InputError(`--ner ${name} has no label for people, such as B-PER. Name a model trained to find names.`);
  }
  const inTurn = pLimit(1);
  return (text) =>
    inTurn(async () => {
      const names = new Set<string>();
      for (let at = 0; at === 0 || at + OVERLAP < text.length; at += WINDOW - OVERLAP) {
        const window = text.slice(at, at + WINDOW);
        for (const found of namesIn(window, await tag(window, { ignore_labels: [] }))) names.add(found);
      }
      return [...names];
    });
}
