import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { codeOf, InputError, messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { cachePath } from '../../base/paths.js';
import { cutText, oneLine } from '../../base/strings.js';
import type { Halt } from '../halt.js';
import type { EmbedCall } from './embedder.js';

// A name in a variable keeps the compiler from asking for a package that is optional.
const PACKAGE: string = '@huggingface/transformers';
/** Far past any small model's context, and it spares the tokenizer a huge text. */
const MOST_CHARACTERS = 32_000;

type Extractor = (text: string, options: JsonObject) => Promise<{ data: Float32Array }>;
interface Transformers {
  pipeline(task: 'feature-extraction', model: string, options: JsonObject): Promise<Extractor>;
}

/** It may be installed beside this package or, where that is global or run by npx, in the user's own project. */
function importTransformers(): Promise<Transformers> {
  return import(PACKAGE).catch((error: unknown) => {
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    return createRequire(resolve('package.json'))(PACKAGE);
  });
}

/** Vectors from an ONNX model in this process, by its name on the Hugging Face hub or its folder. */
export function localVectors(
  name: string,
  extra: JsonObject | undefined,
  halt: Halt,
): (call: EmbedCall) => Promise<Float32Array[]> {
  const { pooling = 'mean', ...settings } = extra ?? {};
  async function load(): Promise<Extractor> {
    const { pipeline } = await importTransformers().catch((error: unknown) => {
      const why = codeOf(error)?.endsWith('MODULE_NOT_FOUND')
        ? 'is not installed'
        : `did not load (${oneLine(messageOf(error))})`;
      throw new InputError(
        `local:${name} needs ${PACKAGE}, which ${why}. Run: npm install --ignore-scripts ${PACKAGE}`,
      );
    });
    const source = existsSync(join(name, 'config.json')) ? resolve(name) : name;
    return pipeline('feature-extraction', source, { dtype: 'fp32', cache_dir: cachePath('models'), ...settings }).catch(
      (error: unknown) => {
        throw new InputError(
          `local:${name} did not load (${oneLine(messageOf(error))}). Name a model with ONNX weights, such as Xenova/all-MiniLM-L6-v2.`,
        );
      },
    );
  }
  let loaded: Promise<Extractor> | undefined;
  const inTurn = pLimit(1);

  return ({ texts }) =>
    inTurn(async () => {
      loaded ??= load();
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
