/** The paper's four kinds of bad call. */
export const BAD_CALLS = ['wrong_type', 'missing_field', 'out_of_range', 'contradictory'] as const;

type ErrorKind = (typeof BAD_CALLS)[number] | 'not_found';

/** A call that an app refuses. The agent reads the message, and may try again. */
export class ToolError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function contradictoryIf(condition: boolean, message: string): void {
  if (condition) throw new ToolError('contradictory', message);
}
