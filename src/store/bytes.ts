import { randomUUID } from 'node:crypto';
import { closeSync, createReadStream, createWriteStream, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { codeOf, InputError } from '../base/errors.js';
import { fileError } from '../base/files.js';
import { damagedGzip, encodingOf, isGzip } from '../base/read.js';

export function firstBytes(path: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  try {
    const file = openSync(path, 'r');
    try {
      return bytes.subarray(0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw fileError(error, path);
  }
}

const isMarked = (head: Buffer): boolean => head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf;

/** UTF-8 with no byte-order mark. Bytes taken for UTF-8 pass as they are, for their reader to check. */
async function* toUtf8(chunks: AsyncIterable<Buffer>, given?: string): AsyncIterable<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for await (let chunk of chunks) {
    if (!convert) {
      const encoding = given ?? encodingOf(chunk);
      const decoder = new TextDecoder(encoding, { fatal: true });
      convert =
        encoding === 'utf-8' ? (bytes) => bytes : (bytes) => Buffer.from(decoder.decode(bytes, { stream: true }));
      if (isMarked(chunk)) chunk = chunk.subarray(3);
    }
    yield convert(chunk);
  }
}

/**
 * The file itself if it is plain UTF-8. Else a copy in `scratch`: unzipped, in UTF-8, with no byte-order mark.
 * `encoding` is a TextDecoder's label, for those that the bytes cannot show.
 */
export async function plainFile(path: string, scratch: string, encoding?: string): Promise<string> {
  const convert = (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> => toUtf8(chunks, encoding);
  const copy = join(scratch, randomUUID());
  try {
    const head = firstBytes(path, 3);
    if (isGzip(head)) await pipeline(createReadStream(path), createGunzip(), convert, createWriteStream(copy));
    else if (head.length < 2 || ((encoding ?? encodingOf(head)) === 'utf-8' && !isMarked(head))) return path;
    else await pipeline(createReadStream(path), convert, createWriteStream(copy));
    return copy;
  } catch (error) {
    const code = codeOf(error);
    if (code?.startsWith('Z_')) {
      throw damagedGzip(path, error);
    }
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new InputError(
        `${path} is ${encoding ? `not ${encoding}` : 'neither UTF-8 nor UTF-16'} text. Save it as UTF-8.`,
      );
    }
    throw fileError(error, code === 'ENOSPC' ? copy : path);
  }
}
