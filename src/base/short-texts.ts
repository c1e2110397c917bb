// Scanning text for its words with no string made: most of a long timeline's time would go to making and hashing them.

/** Follows a text's last code, and is no character. */
const END_MARK = 0xffff;
const KEPT_CODES = 2 ** 15;

/** Gives a text's UTF-16 codes as an array, which is about twice as quick to scan. Each call reuses the last one's. */
export function codeReader(): (text: string) => Uint16Array {
  const room = (length: number): { codes: Uint16Array; bytes: Buffer } => {
    const codes = new Uint16Array(length + 1);
    return { codes, bytes: Buffer.from(codes.buffer) };
  };
  const kept = room(KEPT_CODES);
  return (text) => {
    const { codes, bytes } = text.length <= KEPT_CODES ? kept : room(text.length);
    bytes.write(text, 'utf16le');
    codes[text.length] = END_MARK;
    return codes;
  };
}

/** Four characters of seven bits fit each of three integers. */
export const LONGEST_SHORT_TEXT = 12;
const SLOT_BITS = 16;

/** Values for the short texts met lately. A text is given as three integers, not all 0, that no other text has. */
export class ShortTexts<T> {
  private readonly keys = new Int32Array(3 << SLOT_BITS);
  private readonly values = new Array<T | undefined>(1 << SLOT_BITS).fill(undefined);
  private slot = 0;

  /** Where it gives undefined, `keep` must come next. */
  find(high: number, middle: number, low: number): T | undefined {
    const { keys } = this;
    const slot = Math.imul(low ^ Math.imul(middle ^ Math.imul(high, 31), 0x85ebca6b), 0x9e3779b1) >>> (32 - SLOT_BITS);
    if (keys[3 * slot] === low && keys[3 * slot + 1] === middle && keys[3 * slot + 2] === high)
      return this.values[slot];
    keys[3 * slot] = low;
    keys[3 * slot + 1] = middle;
    keys[3 * slot + 2] = high;
    this.slot = slot;
    return undefined;
  }

  keep(value: T): T {
    this.values[this.slot] = value;
    return value;
  }
}
