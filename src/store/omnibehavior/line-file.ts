import { appendFileSync, writeFileSync } from 'node:fs';

export interface LineFile {
  readonly path: string;
  write(...pieces: readonly (string | Buffer)[]): void;
  /** About how many bytes it has been given. */
  size(): number;
  flush(): void;
}

const BUFFER_BYTES = 2 ** 19;

/** A new file, written in many small pieces. It is open only while it is flushed, so a failure leaves nothing to close. */
export function lineFile(path: string): LineFile {
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  let [used, size] = [0, 0];
  writeFileSync(path, '');

  function flush(): void {
    appendFileSync(path, buffer.subarray(0, used));
    used = 0;
  }

  function write(...pieces: readonly (string | Buffer)[]): void {
    for (const piece of pieces) {
      const most = typeof piece === 'string' ? 3 * piece.length : piece.length;
      if (used + most > BUFFER_BYTES) flush();
      if (most > BUFFER_BYTES) appendFileSync(path, piece);
      else if (typeof piece === 'string') used += buffer.write(piece, used);
      else {
        buffer.set(piece, used);
        used += most;
      }
      size += piece.length;
    }
  }

  return { path, write, flush, size: () => size };
}
