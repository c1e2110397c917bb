import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { InputError } from '../../base/errors.js';
import { MAX_ROW_LENGTH } from './table.js';

export interface TextFile {
  /** As the user named it. */
  path: string;
  /** Its text in UTF-8. */
  plain: string;
  signal?: AbortSignal | undefined;
}

function tidy(text: string): string {
  const lines = (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text).replaceAll('\0', '');
  return Buffer.byteLength(lines) === lines.length ? lines : lines.replaceAll('\u00a0', ' ').normalize('NFC');
}

/** A file's text in pieces that each end a line, with `\n` for every kind of line end. */
export async function* lineChunks({ path, plain, signal }: TextFile): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  // Only the decoder knows what to do with the first bytes, and with a character that a chunk has cut.
  let isBetweenCharacters = false;
  const decode = (bytes?: Buffer): string => {
    // The decoder's strings take two bytes for each character, which slows every later step.
    if (isBetweenCharacters && bytes && isAscii(bytes)) return bytes.toString('latin1');
    isBetweenCharacters = isAscii(bytes?.subarray(-1) ?? Buffer.of());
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
