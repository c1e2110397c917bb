interface TextRecord {
  cells: string[];
  /** Where the next record starts. */
  end: number;
}

export function patternOf(delimiter: string): string {
  return `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/**
 * Makes a reader of the record at a place in text that ends with a line end. It gives undefined while a quote is
 * open. Quotes may be doubled or, as Spark writes them, follow a backslash. A cell that only starts with a quote, as in
 * `"Hi" she said`, is taken as it stands.
 */
export function recordReader(
  delimiter: string,
): (text: string, start: number, isLast: boolean) => TextRecord | undefined {
  const mark = patternOf(delimiter);
  const pad = `[^\\S\\n${mark}]*`;
  const doubled = new RegExp(`${pad}"([^"]*(?:""[^"]*)*)(?:"${pad}(?=[${mark}\\n])|($))`, 'y');
  const escaped = new RegExp(`${pad}"([^"\\\\\\n]*(?:\\\\.[^"\\\\\\n]*)*)"${pad}(?=[${mark}\\n])`, 'y');
  const bare = new RegExp(`[^${mark}\\n]*`, 'y');
  const matchAt = (pattern: RegExp, text: string, at: number): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  return (text, start, isLast) => {
    const cells: string[] = [];
    for (let at = start; ; at++) {
      let raw = matchAt(bare, text, at)?.[0] ?? '';
      let cell = raw.trim();
      if (cell.startsWith('"')) {
        const usual = matchAt(doubled, text, at);
        const isOpen = usual?.[2] !== undefined;
        const slashed = !usual || isOpen || usual[0].trimEnd().endsWith('\\"') ? matchAt(escaped, text, at) : null;
        if (slashed && (!usual || isOpen || slashed[0].length > usual[0].length)) {
          [raw, cell] = [slashed[0], (slashed[1] ?? '').replace(/\\(["\\])/g, '$1')];
        } else if (usual && !isOpen) [raw, cell] = [usual[0], (usual[1] ?? '').replaceAll('""', '"')];
        else if (isOpen && !isLast) return undefined;
      }
      // ="007" is how exports keep a spreadsheet from dropping the zeros.
      cells.push((cell.startsWith('="') ? cell.replace(/^="([^"]*)"$/, '$1') : cell).trim());
      at += raw.length;
      if (text[at] !== delimiter) return { cells, end: at + 1 };
    }
  };
}

export function countLines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf('\n', start); at !== -1 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
