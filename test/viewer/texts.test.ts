import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cardSection } from '../../reports/card.js';
import { packExchanges } from '../../reports/cases/pack-exchanges.js';
import type { Entry } from '../../reports/cases/types.js';
import { shownExchange } from '../../reports/exchanges.js';
import { indented, joinedLines, withTexts } from '../../reports/page/text.js';
import { cardHtml } from '../../reports/render/html-card.js';
import { withLeads } from '../../reports/render/html-leads.js';
import { packed } from '../../reports/render/html-parts.js';
import type { Table } from '../../reports/report.js';
import { hashOf } from '../../src/base/hash.js';
import { openKeeper } from '../../src/runs/exchanges/keeper.js';
import { readExchanges } from '../../src/runs/exchanges/read.js';
import { scratch } from '../support/omni.js';

test('indenting changes only the spaces of JSON, and no other text', () => {
  expect(indented('{"id":12345678901234567890,"a":[1,2],"b":[{"c":"x, {y}"}]}')).toBe(
    '{\n  "id": 12345678901234567890,\n  "a": [1,2],\n  "b": [\n    {\n      "c": "x, {y}"\n    }\n  ]\n}',
  );
  expect(indented('{"cut": "sho')).toBe('{"cut": "sho');
  fc.assert(fc.property(fc.json(), (text) => void expect(JSON.parse(indented(text))).toEqual(JSON.parse(text))));
});

test('a report holds whole exchanges, of as many cases as fit, and those that went wrong first', async () => {
  const folder = scratch();
  const keeper = openKeeper(folder, () => {});
  const entries = Array.from({ length: 60 }, (_, place): Entry => {
    const outcome = place === 50 ? 'unanswered' : place === 40 ? 'miss' : 'hit';
    return { title: `c${place}`, keys: [], scene: [], before: [], answers: [['q', '', '', outcome]] };
  });
  for (const [place, { title }] of entries.entries()) {
    const content = Array.from({ length: 50 }, (_, line) => (line % 7 ? hashOf(5 * place + line) : '')).join('\n');
    const request = { messages: [{ role: 'user', content }] };
    await keeper.about({ target: title }, () =>
      keeper.keep?.({ role: 'simulator', model: 'm', key: title, request, text: title, failedTries: [] }),
    );
  }
  await keeper.close();

  for (const bytes of [1e6, 12_000]) {
    const made = packExchanges(folder, entries, { bytes, characters: 1e6 });
    expect(made.cases.slice(0, 3).map(([title]) => title)).toEqual(['c50', 'c40', 'c0']);
    expect(packed(JSON.stringify(made)).length).toBeLessThanOrEqual(bytes);
    expect(made.cases.length === entries.length).toBe(bytes === 1e6);
    for (const [title, own] of made.cases) {
      const whole = own.map((exchange) => withTexts(exchange, (stretches) => joinedLines(made.lines, stretches)));
      expect(whole).toEqual([...readExchanges(folder, title)].map(shownExchange));
    }
  }
});

test('a fault that two simulators share links, on each one’s line, to that one’s cases', () => {
  const text = 'It says "<thanks>" 3 times (or more) too often.';
  const names = ['ann', 'bo'];
  const { blocks } = cardSection(names.map((finding) => ({ mark: 'bad', finding, why: text })));
  const card = cardHtml({ title: '', verdict: [], notices: [], sections: [] }, blocks[0] as Table, '');
  const linked = withLeads(
    card,
    names.map((of) => ({ id: `${of}-1`, of, text, note: '' })),
  );
  expect(linked.match(/(?<=<strong>)\w+|(?<=#fault=)[\w-]+/g)).toEqual(['ann', 'ann-1', 'bo', 'bo-1']);
});
