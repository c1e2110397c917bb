/** A line may end after any of these, which part the pieces of a model's name. */
const BREAK = /(?<=[\s/:_,-])(?=\S)/;

/** A label as lines no wider than `room`. Nothing is cut, since two long names may differ in any one place. */
export function wrapLabel(label: string, room: number, widthOf: (text: string) => number): string[] {
  const pieces = label.split(BREAK).flatMap((piece) => (widthOf(piece.trimEnd()) > room ? [...piece] : [piece]));
  const lines = [''];
  for (const piece of pieces) {
    const line = lines.pop() ?? '';
    lines.push(...(line === '' || widthOf((line + piece).trimEnd()) <= room ? [line + piece] : [line, piece]));
  }
  return lines.map((line) => line.trimEnd());
}
