import { findDetails } from './details/find.js';
import { type DetailKind, nameSpans, replaceSpans, type Span } from './details/spans.js';
import { cleanTranscript } from './transcripts.js';

/** What models made of one text, after the rules. */
export interface Verdict {
  harmful?: boolean;
  /** A model gave no answer for it. */
  unchecked?: boolean;
  /** The text again, cleaned. */
  cleaned?: string;
  names?: string[];
}

export interface TextSteps {
  details: boolean;
  clean: boolean;
  isListed?: ((text: string) => boolean) | undefined;
  verdictOf?: ((text: string, isTranscript: boolean) => Verdict | undefined) | undefined;
}

/** What was found in the texts of one record. */
export interface Found {
  details: DetailKind[];
  /** Why the record must go. */
  harm?: 'byWords' | 'byModel' | 'unchecked';
}

/** One text through every step. Rules go first, so that a model is never sent a detail that they can find. */
export function curateText(given: string, isTranscript: boolean, steps: TextSteps, found: Found): string {
  const replace = (text: string, spans: readonly Span[]): string => {
    for (const { kind } of spans) found.details.push(kind);
    return spans.length ? replaceSpans(text, spans) : text;
  };
  const scrub = (text: string): string => (steps.details ? replace(text, findDetails(text)) : text);
  if (steps.isListed?.(given)) found.harm = 'byWords';
  let text = scrub(given);
  const cleaned = isTranscript && steps.clean ? cleanTranscript(text) : text;
  // Cleaning can join the halves of a detail.
  if (cleaned !== text) text = scrub(cleaned);
  const verdict = found.harm ? undefined : steps.verdictOf?.(text, isTranscript);
  if (!verdict) return text;
  if (verdict.harmful || verdict.unchecked) found.harm = verdict.harmful ? 'byModel' : 'unchecked';
  if (verdict.cleaned !== undefined) text = scrub(verdict.cleaned);
  return replace(text, nameSpans(text, verdict.names ?? []));
}
