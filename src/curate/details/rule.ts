import type { DetailKind } from './spans.js';

export interface Rule {
  kind: DetailKind;
  /** The detail is the group `it`, or else the whole match. Every repeat is bounded, so that time stays linear. */
  pattern: RegExp;
  /** A cheap test that must pass before the pattern is tried. */
  needs: RegExp;
  accepts?: (found: string) => boolean;
  /** Its shape is also that of an order's number, so a label such as "order no." before it rules it out. */
  isBare?: boolean;
}

export function rule(
  kind: DetailKind,
  needs: RegExp,
  source: string,
  more: Partial<Rule> & { exactCase?: boolean } = {},
): Rule {
  return { kind, needs, pattern: new RegExp(source, more.exactCase ? 'dg' : 'dgi'), ...more };
}
