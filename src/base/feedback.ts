export interface Progress {
  /** What is being counted, such as `targets`. */
  label: string;
  done: number;
  total: number;
  failed?: number;
  /** US dollars so far; null where a price is unknown. */
  cost?: number | null;
}

/** How long work talks to its caller. The library itself never prints. */
export interface Feedback {
  onProgress?: (progress: Progress) => void;
  /** A warning or a step worth telling, in one line. */
  onNotice?: (message: string) => void;
  signal?: AbortSignal;
}
