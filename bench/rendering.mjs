// What the compact rendering saves, and whether the baseline loses by it.
import { basename, join } from 'node:path';
import { compare, evaluate } from '../dist/api/index.js';
import { withDataset } from '../dist/src/runs/with-dataset.js';
import { createRenderCache } from '../dist/src/simulators/language/render-cache.js';
import { loadTemplates } from '../dist/src/text/templates.js';
import { loadTokenizer } from '../dist/src/text/tokenizer.js';
import { scratchFolder } from './tools.mjs';

const [mode, ...datasets] = process.argv.slice(2);
if (!['tokens', 'skill'].includes(mode) || datasets.length === 0)
  throw new Error('Usage: node bench/rendering.mjs tokens|skill DATA...   ("sample" is the default sample)');
const USERS = 100;
const scratch = scratchFolder();
const dataOf = (name) => (name === 'sample' ? undefined : name);

/** Over the whole timelines of the first users, each rendered as one history. */
function tokensOf(name) {
  return withDataset({ data: dataOf(name) }, async (dataset) => {
    const { taxonomy, language } = dataset.manifest;
    const wording = { taxonomy, language, templates: loadTemplates('simulator', language) };
    const tokenizer = await loadTokenizer();
    const caches = ['full', 'compact'].map((rendering) => createRenderCache({ ...wording, tokenizer, rendering }));
    const totals = [0, 0];
    let count = 0;
    for (const { id } of (await dataset.people()).slice(0, USERS)) {
      const events = await dataset.timeline(id);
      count += events.length;
      for (const [place, cache] of caches.entries()) totals[place] += cache.sizeOf({ events });
    }
    const [full, compact] = totals.map((total) => (total / count).toFixed(1));
    return [{ data: basename(name), events: count, full, compact, times: (totals[0] / totals[1]).toFixed(2) }];
  });
}

/** Under the first pair's budget each past fits whole, so its runs differ only in what each event shows. */
const PAIRS = {
  'the same events': [{ budget: 1_000_000 }, { budget: 1_000_000, rendering: 'full' }],
  'the same 2k budget': [{ budget: 2000 }, { budget: 2000, rendering: 'full' }],
  'ledger at 2k, whole past': [
    { budget: 2000, memory: 'ledger' },
    { budget: 1_000_000, rendering: 'full' },
  ],
};

async function skillOf(name) {
  const rows = [];
  for (const [pair, settings] of Object.entries(PAIRS)) {
    const runs = settings.map((options) => ({
      options,
      out: join(scratch, `${basename(name)}-${Object.values(options).join('-')}`.replace(/[^\w/-]/g, '-')),
    }));
    const events = [];
    for (const { options, out } of runs) {
      const { scores } = await evaluate({ data: dataOf(name), users: USERS, ...options, out, report: false });
      events.push(Math.round(scores.context.meanEvents));
    }
    const { pairs, standings, clusters } = await compare(
      runs.map(({ out }) => out),
      { metric: 'skill' },
    );
    const sign = pairs[0].first === basename(runs[0].out) ? 1 : -1;
    const [compact, full] = runs.map(({ out }) => standings.find((each) => each.name === basename(out)).value);
    const interval = pairs[0].interval?.map((end) => sign * end).sort((a, b) => a - b);
    const shown = (value) => value?.toPrecision(3);
    rows.push({
      ...{ data: basename(name), pair, users: clusters, events: events.join(' / ') },
      ...{ compact: shown(compact), full: shown(full), gap: shown(sign * pairs[0].difference) },
      interval: interval?.map(shown).join(' to '),
    });
  }
  return rows;
}

for (const name of datasets) console.table(await (mode === 'tokens' ? tokensOf(name) : skillOf(name)));
