import stringWidth from 'string-width';
import { graphemesOf } from '../../src/base/strings.js';

const PLAIN = /^[ -~]*$/;

/** The terminal columns that a text takes. */
export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth(text);
}

export function padded(text: string, width: number, side: 'left' | 'right' = 'left'): string {
  const space = ' '.repeat(Math.max(0, width - widthOf(text)));
  return side === 'left' ? text + space : space + text;
}

function broken(word: string, width: number): string[] {
  if (widthOf(word) <= width) return [word];
  const pieces: string[] = [];
  let piece = '';
  for (const { segment } of graphemesOf(word)) {
    if (piece && widthOf(piece + segment) > width) {
      pieces.push(piece);
      piece = '';
    }
    piece += segment;
  }
  return [...pieces, piece];
}

/** One line as lines of at most `width` columns. A word is broken only if it is wider than that, as Chinese text is. */
export function wrapped(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const lines: string[] = [];
  let line = '';
  for (const word of text.split(/ +/).flatMap((whole) => broken(whole, width))) {
    if (line && widthOf(line) + 1 + widthOf(word) > width) {
      lines.push(line);
      line = '';
    }
    line += line ? ` ${word}` : word;
  }
  return [...lines, line];
}

export interface Pen {
  width: number;
  bold(text: string): string;
  faint(text: string): string;
  warn(text: string): string;
}

export function penFor(width: number, color: boolean): Pen {
  const style =
    (on: number, off: number): Pen['bold'] =>
    (text) =>
      color && text.trim() ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  return { width, bold: style(1, 22), faint: style(2, 22), warn: style(33, 39) };
}
