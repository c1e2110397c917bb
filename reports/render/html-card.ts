import type { CardLine, Report, Table } from '../report.js';
import { plain, prose } from './html-parts.js';

/** The end of a sentence or of its opening clause, outside quotes and brackets, where a name may hold any sign. */
const outside = (ending: string): RegExp => new RegExp(`(?<=${ending}) (?![^“]*”)(?![^(]*\\))`);
const SENTENCE_END = outside('[.?]');
const CLAUSE_END = outside('[.?:]');
const ADVICE = /(?:^|[ (])(?:--[a-z]|omni [a-z])/;
const INTERVAL = /\(95% interval [^)]*\)/g;

/** Faults come first, so that a phone shows them with no scrolling. */
const MARKS: readonly CardLine['mark'][] = ['bad', 'good', 'open'];

/** A sentence with a flag or a command is advice for whoever runs it again, and is folded away. */
function withAdviceFolded(text: string): string {
  const sentences = text.split(SENTENCE_END);
  const advice = sentences.filter((sentence) => ADVICE.test(sentence));
  const told = prose(sentences.filter((sentence) => !advice.includes(sentence)).join(' '));
  if (advice.length === 0) return told;
  return `${told} <details class="advice"><summary>What to do</summary>${prose(advice.join(' '))}</details>`;
}

/** Its opening clause is the conclusion. The reason is left out where a line below gives it. */
function headlineHtml(sentence: string, lines: readonly CardLine[]): string {
  const [conclusion = ''] = sentence.split(CLAUSE_END);
  const reason = sentence.slice(conclusion.length);
  const isRepeated = reason !== '' && lines.some(({ why }) => ` ${why}`.toLowerCase().includes(reason.toLowerCase()));
  const lead = prose(isRepeated ? conclusion.replace(/:$/, '.') : conclusion).replace(INTERVAL, '<small>$&</small>');
  return `<div class="headline"><strong>${lead}</strong>${isRepeated ? '' : prose(reason)}</div>`;
}

function linesHtml(lines: readonly CardLine[]): string {
  const items = MARKS.flatMap((mark) => lines.filter((line) => line.mark === mark)).map(
    ({ mark, finding, why, checks }) =>
      `<li class="${mark}"${checks ? ` data-checks="${plain(checks.join(' '))}"` : ''}><strong>${plain(finding)}</strong> <div>${withAdviceFolded(why)}</div></li>`,
  );
  return items.length > 0 ? `<ul class="findings">${items.join('\n')}</ul>` : '';
}

function lineOf(sentences: string, mark: CardLine['mark'] = 'open'): CardLine {
  const [finding = ''] = sentences.split(CLAUSE_END);
  const why = sentences.slice(finding.length).trim();
  return {
    mark,
    finding: finding.replace(/[.:]$/, ''),
    why: why.replace(/^[a-z]+[ ,]/, (word) => word[0]?.toUpperCase() + word.slice(1)),
  };
}

/** The conclusion, then the findings and figures behind it, then what limits it. `more` is HTML. */
export function cardHtml({ verdict, tally, notices }: Report, card: Table | undefined, more: string): string {
  const [opening = '', ...others] = tally ? [tally.headline] : verdict;
  const [headline, ...following] = opening.split(SENTENCE_END);
  const lines = tally ? verdict.map((sentences, place) => lineOf(sentences, tally.marks[place])) : (card?.lines ?? []);
  const parts = [
    headline && headlineHtml(headline, lines),
    linesHtml(lines),
    ...[...following, ...others, card?.note].map(
      (text) => text && `<div class="figure">${withAdviceFolded(text)}</div>`,
    ),
    more,
    notices.length > 0 &&
      `<ul class="notices">${notices.map((text) => `<li>${withAdviceFolded(text)}</li>`).join('\n')}</ul>`,
  ].filter(Boolean);
  return parts.length > 0 ? `<div class="card">${parts.join('\n')}</div>` : '';
}
