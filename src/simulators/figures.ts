/** How often a yes-or-no question was a yes, or the mean of a number question, over some events. */
export interface RateFigure {
  readonly kind: 'rate';
  readonly question: string;
  /** `lifetime` is the whole past, the recall's own events included. */
  readonly scope: 'lifetime';
  readonly count: number;
  readonly mean: number;
}

/** A topic that the user keeps engaging with. */
export interface InterestFigure {
  readonly kind: 'interest';
  readonly term: string;
  readonly scope: 'lifetime';
  /** The events that had the term, and how many of them the user acted on. */
  readonly count: number;
  readonly engaged: number;
}

/** A fact counted from a past. A baseline reads its fields, and a model reads the template `figure-<kind>`. */
export type Figure = RateFigure | InterestFigure;
