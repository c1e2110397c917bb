import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { InputError } from '../../base/errors.js';
import { fileError } from '../../base/files.js';
import { MAX_ROW_LENGTH } from './table.js';

export interface TextFile {
  /** As the user named it. */
  path: string;
  /** Its text in UTF-8. */
  plain: string;
  signal?: AbortSignal | undefined;
}

/** A file's text in pieces that each end a line, with `\n` for every kind of line end. */
export async function* lineChunks({ path, plain, signal }: TextFile): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const tidy = (text: string): string =>
    text.replace(/\r\n?/g, '\n').replaceAll('\0', '').replaceAll('\u00a0', ' ').normalize('NFC');
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new InputError(
        `${path} is neither UTF-8 nor UTF-16 text. Save it as UTF-8, or import it with --encoding, such as windows-1252 or gbk.`,
      );
    }
  };
  let rest = '';
  for await (const bytes of createReadStream(plain, { highWaterMark: 256 * 1024 })) {
    signal?.throwIfAborted();
    rest += decode(bytes);
    // A last \r may be half of a \r\n.
    const end =
      Math.max(rest.lastIndexOf('\n'), rest.includes('\r') ? rest.lastIndexOf('\r', rest.length - 2) : -1) + 1;
    if (end > 0 && (end < rest.length || rest.endsWith('\n'))) {
      yield tidy(rest.slice(0, end));
      rest = rest.slice(end);
    }
    if (rest.length > MAX_ROW_LENGTH) throw rowTooLong(path);
  }
  rest += decode();
  if (rest) yield tidy(rest.endsWith('\r') ? rest : `${rest}\n`);
}

export function rowTooLong(place: string): InputError {
  return new InputError(`${place} has a row over the limit of 4 MB. Shorten it, or close its open quote.`);
}

/** The first lines of a file: at least `length` characters, if it has them. */
export async function headOf(file: TextFile, length: number): Promise<string> {
  let head = '';
  for await (const chunk of lineChunks(file)) {
    head += chunk;
    if (head.length >= length) break;
  }
  return head;
}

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
