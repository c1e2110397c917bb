// A run's cases as a reader meets them, in the viewer and in a report. Every string is plain text.

/** `ungraded` has a truth but no grade, as a message that no judge marked. `open` is neither right nor wrong. */
export type Outcome = 'hit' | 'miss' | 'unanswered' | 'ungraded' | 'open';

/** `gap` is the answer less the truth, in any unit that one question keeps to. It orders the cases behind a fault. */
export type AnswerRow = readonly [question: string, answer: string, truth: string, outcome: Outcome, gap?: number];

/** One move in a dialogue or a session. */
export interface Turn {
  /** The `subject` is who the run tests, and the `other` is whom or what it meets. */
  side: 'subject' | 'other' | 'tool';
  who: string;
  text: string;
  /** What a tool gave back. */
  result?: string;
  note?: string;
  isFault?: boolean;
}

/** One thing that was asked about, such as a target. */
export interface Entry {
  /** No other entry of its run has it, and the same case has it in another run. */
  title: string;
  /** Its value for each filter. */
  keys: readonly string[];
  /** Each a name and a text. The first stands for the entry in the list. */
  scene: readonly (readonly [string, string])[];
  answers: readonly AnswerRow[];
  before: readonly string[];
  /** What the subject wrote before it answered. */
  reasoning?: string;
  turns?: readonly Turn[];
  /** How it went, where its answers do not tell. The list shows them, and each is a result to filter by. */
  tags?: readonly (readonly [text: string, outcome: Outcome])[];
  /** The ids that its exchanges are kept under, if not its title. `repeat` counts from 1. */
  asked?: { ids: readonly string[]; repeat?: number };
}

/** A fault, with the way to the cases behind it. */
export interface Lead {
  /** It stands in links. */
  id: string;
  /** As the card words it. */
  text: string;
  /** Where a run has several subjects: the one whose line of the card tells it. */
  of?: string;
  /** Which cases those are. */
  note: string;
  /** Those with a gap on one of these, the largest first. With `sign`, only gaps of that sign. */
  questions?: readonly string[];
  sign?: number;
  /** Those who err most in one direction come first, each with all of their cases. */
  isByPerson?: boolean;
  /** Those with this result, and with these values of filters. */
  result?: string;
  keys?: Readonly<Record<string, string>>;
}

/** How to read a run's entries. */
export interface Guide {
  about: string;
  /** The first is the person, where there is one. */
  filters: readonly string[];
  /** Over the first three columns of the answers, if not Question, Answer and Truth. */
  headings?: readonly [string, string, string];
  /** For a hit and a miss, if not those words. */
  words?: readonly [hit: string, miss: string];
  /** By key: the questions that many entries share. */
  labels?: Readonly<Record<string, string>>;
  /** One person's entries follow each other in time. */
  isTimeline?: boolean;
  /** Markdown lists them too. */
  isPrinted?: boolean;
  leads?: readonly Lead[];
}

/** Each entry is made when it is read, so a large run's are never all held. */
export interface Casebook extends Guide {
  /** What the entries are called, such as `Targets`. */
  title: string;
  size: number;
  entryAt(place: number): Entry;
}

export type Part<Text = string> = readonly [
  kind: 'prompt' | 'reasoning' | 'reply' | 'response' | 'raw',
  label: string,
  text: Text,
];

/** A request and what came of it. */
export interface ShownExchange<Text = string> {
  title: string;
  parts: readonly Part<Text>[];
  /** Why it gave no answer. */
  problem?: string;
  cost?: string;
}

/** Prompts share most of their lines, so a text is kept as stretches of one list: a start, an end, a start… */
export interface PackedExchanges {
  lines: readonly string[];
  cases: readonly (readonly [title: string, exchanges: readonly ShownExchange<readonly number[]>[]])[];
}
