// The share of values, in formats that Faker chose, that the rules remove whole from a sentence which gives no hint.
//
//     pip install faker; node bench/personal-details.mjs [PYTHON]
import { execFileSync } from 'node:child_process';
import { findDetails } from '../dist/src/curate/details.js';

const MAKE = `
import json, faker
kinds = ["phone_number", "email", "ssn", "credit_card_number", "url", "street_address", "address"]
faker.Faker.seed(1)
fakes = {locale: faker.Faker(locale) for locale in ["en_US", "en_GB", "zh_CN"]}
print(json.dumps({l: {k: [getattr(f, k)() for _ in range(300)] for k in kinds} for l, f in fakes.items()}))`;

const made = JSON.parse(execFileSync(process.argv[2] ?? 'python3', ['-c', MAKE], { encoding: 'utf8' }));
const table = {};
for (const [locale, kinds] of Object.entries(made)) {
  const [before, after] = locale === 'zh_CN' ? ['好的，', '，谢谢'] : ['ok, ', ' then'];
  for (const [kind, values] of Object.entries(kinds)) {
    const found = values.map((value) => ({ value, spans: findDetails(before + value.replaceAll('\n', ', ') + after) }));
    const isWhole = ({ value, spans }) =>
      spans.some(
        ({ start, end }) => start <= before.length && end >= before.length + value.replaceAll('\n', ', ').length,
      );
    const share = (passes) => `${Math.round((100 * found.filter(passes).length) / found.length)}%`;
    table[kind] = { ...table[kind], [locale]: `${share(isWhole)} (${share(({ spans }) => spans.length > 0)} in part)` };
  }
}
console.table(table);
