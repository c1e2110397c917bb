import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../base/errors.js';
import { withoutNonNumbers } from '../../base/json.js';
import { oneLine, shorten } from '../../base/strings.js';
import { MAX_DEPTH, MAX_RECORD_BYTES, type Slice } from './cursor.js';

/** What is wrong with a record. `reason` is what `--skip-bad` counts it under, and the message gives cause and fix. */
export class Fault extends Error {
  constructor(
    readonly reason: string,
    readonly offset: number,
    message: string,
    readonly count = 1,
  ) {
    super(message);
  }
}

/** A value from the data, fit for a message. */
export function shown(value: unknown): string {
  return oneLine(shorten(JSON.stringify(value) ?? 'nothing', 60));
}

export function malformed(offset: number, cause: string): Fault {
  return new Fault('malformed JSON', offset, `this is not valid JSON (${oneLine(cause)}). Mend it there`);
}

export function cutShort(offset: number): Fault {
  return new Fault('file cut short', offset, 'the JSON ends before it is complete. Download or write the file again');
}

export function unreadableTime({
  offset,
  timeText,
  count,
}: {
  offset: number;
  timeText: string;
  count: number;
}): Fault {
  const fix = /^\d\d?[./-]\d\d?[./-]\d/.test(timeText)
    ? 'has no clear day and month. Settle them with `omni import --date-order dmy` or `mdy`'
    : 'cannot be read. Write it as 2025-09-01 13:45:00';
  return new Fault('unreadable time', offset, `the time ${shown(timeText)} ${fix}`, count);
}

function faultIn({ offset, bytes, problem }: Slice, text: string, cause: string): Fault {
  const position = /at position (\d+)/.exec(cause)?.[1];
  const atEnd = cause.includes('end of JSON') || Number(position) >= text.length - 1;
  if (problem === 'too large' && atEnd) {
    return new Fault(problem, offset, `the record is over the limit of ${MAX_RECORD_BYTES / 2 ** 20} MiB. Shorten it`);
  }
  if (problem === 'cut short' && atEnd) return cutShort(offset + bytes.length);
  const within = Buffer.byteLength(text.slice(0, Number(position ?? 0)));
  return malformed(offset + within, cause.replace(/( in JSON)? at position.*| is not valid JSON$/s, ''));
}

/** A slice's value, with text that is strict JSON. `mended` says that this text differs from the bytes. */
export function parseSlice(slice: Slice): { value: unknown; text: string; mended: boolean } {
  const { offset, bytes, problem } = slice;
  if (problem === 'too deep') {
    throw new Fault(problem, offset, `the record is nested over the limit of ${MAX_DEPTH} levels. Flatten it`);
  }
  const text = bytes.toString();
  if (problem === 'too large' || problem === 'cut short') {
    try {
      JSON.parse(withoutNonNumbers(text));
    } catch (error) {
      throw faultIn(slice, text, messageOf(error));
    }
    throw faultIn(slice, text, 'end of JSON');
  }
  if (text.includes('\ufffd') && !isUtf8(bytes))
    throw new Fault('not UTF-8', offset, 'the text is neither UTF-8 nor UTF-16. Save the file as UTF-8');
  try {
    return { value: JSON.parse(text), text, mended: false };
  } catch {
    const strict = withoutNonNumbers(text);
    try {
      return { value: JSON.parse(strict), text: strict, mended: true };
    } catch (error) {
      throw faultIn(slice, strict, messageOf(error));
    }
  }
}
