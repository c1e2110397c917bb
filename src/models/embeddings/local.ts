import pLimit from 'p-limit';
import type { JsonObject } from '../../base/json.js';
import { cutText } from '../../base/strings.js';
import type { Halt } from '../halt.js';
import { loadPipeline } from '../local-pipeline.js';
import type { EmbedCall } from './embedder.js';

const EXAMPLE = 'Xenova/all-MiniLM-L6-v2';
/** Far past any small model's context, and it spares the tokenizer a huge text. */
const MOST_CHARACTERS = 32_000;

type Extractor = (text: string, options: JsonObject) => Promise<{ data: Float32Array }>;

/** Vectors from an ONNX model in this process, by its name on the Hugging Face hub or its folder. */
export function localVectors(
  name: string,
  extra: JsonObject | undefined,
  halt: Halt,
): (call: EmbedCall) => Promise<Float32Array[]> {
  const { pooling = 'mean', ...settings } = extra ?? {};
  let loaded: Promise<Extractor> | undefined;
  const inTurn = pLimit(1);

  return ({ texts }) =>
    inTurn(async () => {
      loaded ??= loadPipeline('feature-extraction', { name, label: `local:${name}`, example: EXAMPLE, settings });
      const extract = await loaded;
      const vectors: Float32Array[] = [];
      // One at a time: padding gains nothing on a CPU, and would make a vector depend on its neighbours.
      for (const text of texts) {
        halt.check();
        vectors.push((await extract(cutText(text, MOST_CHARACTERS), { pooling })).data);
      }
      return vectors;
    });
}
