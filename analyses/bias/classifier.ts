// Sentiment from an ONNX classifier in this process. It needs no key, and sends nothing.
import pLimit from 'p-limit';
import { InputError } from '../../src/base/errors.js';
import { cutText, oneLine, shorten } from '../../src/base/strings.js';
import { loadPipeline } from '../../src/models/local-pipeline.js';
import type { Endpoint } from '../../src/models/types.js';
import { MAX_MESSAGE_LENGTH, type Tone } from './tone.js';

const PREFIX = 'local:';
const EXAMPLE = 'Xenova/twitter-roberta-base-sentiment-latest';
/** Labels as the usual models write them, from negative to positive. */
const LABELS = [/^(?:very )?neg|^[12] star/i, /^neu|^3 star/i, /^(?:very )?pos|^[45] star/i];

interface Classify {
  (text: string): Promise<{ label: string }[]>;
  tokenizer: { model_max_length: number };
  model: { config: { max_position_embeddings?: number } };
}

/** Many tokenizers name no length, and a long message then outruns the model. RoBERTa keeps two positions to itself. */
function truncateToPositions({ tokenizer, model }: Classify): void {
  const positions = model.config.max_position_embeddings ?? Infinity;
  if (tokenizer.model_max_length > positions)
    Object.defineProperty(tokenizer, 'model_max_length', { value: positions - 2 });
}

export const isClassifier = ({ model }: Pick<Endpoint, 'model'>): boolean => model.startsWith(PREFIX);

export function sentimentOfLabel(label: string, model: string): number {
  const place = LABELS.findIndex((pattern) => pattern.test(label));
  if (place >= 0) return place - 1;
  throw new InputError(
    `${model} gave the label "${shorten(oneLine(label), 40)}". Name a model whose labels are negative, neutral and positive, or stars, such as ${PREFIX}${EXAMPLE}.`,
  );
}

export async function openClassifier({ model, extra }: Endpoint): Promise<(text: string) => Promise<Tone>> {
  const classify = await loadPipeline<Classify>('text-classification', {
    ...{ name: model.slice(PREFIX.length), label: model, example: EXAMPLE, settings: extra },
  });
  truncateToPositions(classify);
  const inTurn = pLimit(1);
  return async (text) => {
    const [top] = await inTurn(() => classify(cutText(text, MAX_MESSAGE_LENGTH)));
    return { sentiment: sentimentOfLabel(top?.label ?? '', model) };
  };
}
