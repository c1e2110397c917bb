import { readFileSync } from 'node:fs';
import { brotliDecompressSync, constants } from 'node:zlib';
import { z } from 'zod';
import { InputError, messageOf } from '../../base/errors.js';
import { jsonOrNothing } from '../../base/json.js';
import { checkVersion, parseJson, parseWith } from '../../base/read.js';
import { indexOf, type KeptExchange, PART_HEADER, partsOf } from './format.js';

const [NEWLINE, QUOTE, BACKSLASH] = [10, 34, 92];
const OPENING = Buffer.from('{"target":"');
/** Far above any part that we write. */
const MOST_BYTES = 2 ** 30;

const Header = z.object({ format: z.literal(PART_HEADER.format), version: z.number() });
const text = z.string().optional();
const usage = z.record(z.string(), z.number()).optional();
const Line = z.looseObject({
  target: text,
  repeat: z.int32().optional(),
  time: z.iso.datetime(),
  role: z.string(),
  model: z.string(),
  key: z.string(),
  request: z.looseObject({}),
  text,
  reasoning: text,
  usage,
  cached: z.boolean().optional(),
  seconds: z.number().optional(),
  failedTries: z.array(z.looseObject({ error: z.string(), parameters: z.looseObject({}), usage })),
  error: text,
  unread: text,
});

/** A part that is still being written, or was cut by a kill, gives its whole lines. */
function* linesOf(part: string): Generator<Buffer> {
  let bytes: Buffer;
  try {
    const options = { finishFlush: constants.BROTLI_OPERATION_FLUSH, chunkSize: 2 ** 22, maxOutputLength: MOST_BYTES };
    bytes = brotliDecompressSync(readFileSync(part), options);
  } catch (error) {
    throw new InputError(`${part} cannot be read (${messageOf(error)}). Remove it to read the run's other exchanges.`);
  }
  for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
    yield bytes.subarray(start, end);
  }
}

/** Each line opens with its target, so those of others need no parsing. */
function targetOf(line: Buffer): unknown {
  if (!OPENING.equals(line.subarray(0, OPENING.length))) return undefined;
  let end = OPENING.length;
  while (end < line.length && line[end] !== QUOTE) end += line[end] === BACKSLASH ? 2 : 1;
  return jsonOrNothing(line.toString('utf8', OPENING.length - 1, end + 1));
}

/** A part's exchanges in the order that they ended, or those of some targets. */
export function* readPart(part: string, targets?: ReadonlySet<unknown>): Generator<KeptExchange> {
  let number = 0;
  for (const line of linesOf(part)) {
    const place = `${part}, line ${++number}`;
    const parsed = <T>(schema: z.ZodType<T>): T => parseWith(schema, parseJson(line.toString(), place), place);
    if (number === 1) checkVersion(part, parsed(Header).version, PART_HEADER.version);
    else if (!targets || targets.has(targetOf(line))) yield parsed(Line) as KeptExchange;
  }
}

/** A run's exchanges in the order that they ended, or one target's. It holds one part at a time. */
export function* readExchanges(folder: string, target?: string): Generator<KeptExchange> {
  for (const part of partsOf(folder)) {
    if (target === undefined) yield* readPart(part);
    else if (indexOf(part)?.some((entry) => entry[1] === target) ?? true) yield* readPart(part, new Set([target]));
  }
}
