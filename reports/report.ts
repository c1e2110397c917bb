import type { TopLevelSpec } from 'vega-lite';
import type { Entry, Guide, PackedExchanges } from './cases/types.js';

/** A number with how to show it. A null value is shown as missing, never as zero. */
export interface Statistic {
  value: number | null;
  interval?: readonly [number, number] | null;
  /** Decimals; 2 unless given. */
  digits?: number;
  /** `percent` shows a value from 0 to 100 with its sign, and `signed` adds a plus to a difference. */
  style?: 'percent' | 'dollars' | 'signed';
  strong?: boolean;
  /** A sign after the number, which the table's note explains. */
  mark?: string;
}

/** A bare number is a count. A string is always plain text. */
export type Cell = string | number | null | Statistic;

/** A table or a figure travels without its report. The innermost of these names its file and stands in its caption. */
export interface Attributed {
  /** Whose figures they are: the model, or the data where no model took part. */
  subject?: string;
  /** They are the paper's, so nothing that is said of our data holds for them. With `partly`, ours stand beside them. */
  published?: boolean | 'partly';
}

interface BlockBase extends Attributed {
  /** It holds users' own text or ids, so a report for sharing leaves it out. */
  private?: boolean;
  /** Too long for a terminal: only files show it. */
  detail?: boolean;
}

interface Paragraph extends BlockBase {
  kind: 'text';
  text: string;
}

export interface Table extends BlockBase {
  kind: 'table';
  /** Names its label and its file in LaTeX, in place of its title. */
  id?: string;
  title?: string;
  columns: readonly string[];
  /** Among several columns, a row of one text is a heading for the rows under it. */
  rows: readonly (readonly Cell[])[];
  note?: string;
  /** It is the report's card, and a page shows these under its headline in place of the rows. */
  lines?: readonly CardLine[];
}

/** One finding of a report's card, in plain words. */
export interface CardLine {
  mark: 'bad' | 'good' | 'open';
  finding: string;
  why: string;
  /** The checks that found it, by the names that commands and JSON use. */
  checks?: readonly string[];
}

export interface Chart extends BlockBase {
  kind: 'chart';
  /** Names its SVG file. */
  id: string;
  title: string;
  /** What it shows, in a sentence: the caption and the text for a screen reader. */
  caption: string;
  /** With its data inline. The report supplies the theme and the colours. */
  spec: TopLevelSpec;
  /** What a terminal draws in its place. Without it, a terminal leaves the chart out. */
  sketch?: readonly { label: string; figure: Statistic }[];
}

/** Text kept as it is, such as a command or a tool's output. */
interface Code extends BlockBase {
  kind: 'code';
  text: string;
}

/** Blocks folded under a line, such as one transcript. */
export interface Folded extends BlockBase {
  kind: 'folded';
  summary: string;
  blocks: readonly Block[];
}

/** Entries to filter and search. It is always private. */
export interface Explorer extends BlockBase, Guide {
  kind: 'explorer';
  entries: readonly Entry[];
  /** Those of as many entries as a page has room for. Undefined where the run has none. */
  exchanges?(): PackedExchanges | undefined;
}

export type Block = Paragraph | Table | Chart | Code | Folded | Explorer;

export interface Section extends Attributed {
  title: string;
  blocks: readonly Block[];
}

/** What every study is turned into. One renderer for each format takes it from there. */
export interface Report extends Attributed {
  title: string;
  /** One line on what was studied. Like the title, the verdict and the notices, it holds no user's text or id. */
  subtitle?: string;
  /** A few plain sentences, computed from the figures. */
  verdict: readonly string[];
  /** Where each of those is one of several equal findings: a page marks each, under this headline. */
  tally?: { headline: string; marks: readonly CardLine['mark'][] };
  /** What a reader must know before trusting it, such as that the data is synthetic. */
  notices: readonly string[];
  sections: readonly Section[];
}
