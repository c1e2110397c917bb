import { expect, it } from 'vitest';
import { cardSection } from '../../reports/card.js';
import { renderHtml } from '../../reports/render/html.js';
import type { Report } from '../../reports/report.js';
import { HOSTILE } from './example.js';

const cardOf = (report: Partial<Report>): string =>
  /<div class="card">.*?<\/header>/s.exec(
    renderHtml({ title: 'A', verdict: [], notices: [], sections: [], ...report }),
  )![0];
const wordsOf = (html: string): string =>
  html
    .replace(/<details.*?<\/details>/g, '')
    .replace(/<[^>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();

it('puts faults first, and says a reason once', () => {
  const lines = [
    { mark: 'good', finding: 'Fit for totals', why: 'No gap.' },
    { mark: 'bad', finding: 'Not fit for tests', why: 'It reverses “a: b. c”.' },
  ] as const;
  const card = cardOf({ verdict: ['It is not fit: it reverses “a: b. c”.'], sections: [cardSection(lines)] });
  expect(wordsOf(card)).toBe('It is not fit. Not fit for tests It reverses “a: b. c”. Fit for totals No gap.');
});

it('folds away advice with a flag, and nothing around it', () => {
  const card = cardOf({ notices: ['Two are open. Give --judge MODEL. They are in no score.'] });
  expect(wordsOf(card)).toBe('Two are open. They are in no score.');
  expect(card).toContain('Give <code>--judge</code> MODEL.</details>');
});

it('shows markup as text', () => {
  const lines = [{ mark: 'bad', finding: HOSTILE, why: HOSTILE, checks: [`">${HOSTILE}`] }] as const;
  const texts = [`${HOSTILE}: ${HOSTILE}`, `${HOSTILE} --flag`];
  const tally = { headline: HOSTILE, marks: ['bad', 'good'] } as const;
  expect(cardOf({ verdict: texts, notices: texts, sections: [cardSection(lines)] })).not.toContain('<img');
  expect(cardOf({ verdict: texts, tally })).not.toContain('<img');
});
