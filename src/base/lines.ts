/**
 * Splits text that arrives in pieces, and holds little more than `most` characters of it. A longer line is given at
 * once, cut to one character more, and its rest is dropped. Blank lines are passed over. A last `\n` ends the text.
 */
export function lineSplitter(most: number): (piece: string) => string[] {
  let open = '';
  let isCut = false;
  return (piece) => {
    const lines: string[] = [];
    for (const [place, part] of piece.split('\n').entries()) {
      if (place > 0) {
        if (open.trim()) lines.push(open);
        [open, isCut] = ['', false];
      }
      if (!isCut) open += part;
      if (open.length > most) {
        lines.push(open.slice(0, most + 1));
        [open, isCut] = ['', true];
      }
    }
    return lines;
  };
}
