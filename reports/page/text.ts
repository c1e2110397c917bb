// What a page and the code that writes it both do with a case's texts.
import type { ShownExchange } from '../cases/types.js';

export function withTexts<From, To>(exchange: ShownExchange<From>, change: (text: From) => To): ShownExchange<To> {
  return { ...exchange, parts: exchange.parts.map(([kind, label, text]) => [kind, label, change(text)]) };
}

/** `stretches` is a start, an end, a start… */
export function joinedLines(lines: readonly string[], stretches: readonly number[]): string {
  return stretches.flatMap((start, place) => (place % 2 ? [] : lines.slice(start, stretches[place + 1]))).join('\n');
}

/** A JSON object or list, with a line for each field. Only spaces change, so a long id or a repeated key stays as it came. */
export function indented(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, 20))}`;
  // A list of bare numbers, or an empty one, keeps to one line.
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[[^"[\]{}]*\]|\{\s*\}|[[\]{},:]|\s+/g, (token) => {
    if (!token.trim()) return '';
    if (token.length > 1) return token;
    if (token === ':') return ': ';
    if (token === ',') return `,${newLine()}`;
    depth += '[{'.includes(token) ? 1 : -1;
    return '[{'.includes(token) ? token + newLine() : newLine() + token;
  });
}

export const countText = (count: number): string => count.toLocaleString('en-US');
