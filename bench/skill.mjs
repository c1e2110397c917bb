import { basename, join } from 'node:path';
import { compare, evaluate } from '../dist/api/index.js';
import { scratchFolder } from './tools.mjs';
import { writeTraces } from './traces.mjs';

const scratch = scratchFolder();
process.env.OMNI_CACHE_DIR = join(scratch, 'cache');

async function show(name, base, first, second, measures) {
  const run = async (options) => {
    const out = join(scratch, `${name}-${Object.values(options).join('-')}`.replace(/[^\w/-]/g, ''));
    await evaluate({ ...base, ...options, protocol: 'official', out, report: false });
    return { folder: out, name: basename(out) };
  };
  const runs = [await run(first), await run(second)];
  for (const measure of measures) {
    const { pairs, standings, clusters } = await compare(
      runs.map(({ folder }) => folder),
      measure,
    );
    const sign = pairs[0].first === runs[0].name ? 1 : -1;
    const values = runs.map((each) => standings.find((standing) => standing.name === each.name).value);
    const interval = pairs[0].interval?.map((end) => sign * end).sort((a, b) => a - b);
    console.log(
      name,
      runs.map((each) => each.name),
      measure,
      { users: clusters, values, gap: sign * pairs[0].difference, interval },
    );
  }
}

const LEDGER = { memory: 'ledger', budget: 4000 };
const LONG = { memory: 'truncate', budget: 128_000 };
const BEHAVIOR = { metric: 'behavior' };

for (const memory of ['wrong-user', 'none']) await show('sample', {}, { memory: 'truncate' }, { memory }, [BEHAVIOR]);
await show('sample', {}, LEDGER, LONG, [BEHAVIOR, { metric: 'auc' }]);
await show('traces', { data: writeTraces(join(scratch, 'traces'), 30, 3000) }, LEDGER, LONG, [
  BEHAVIOR,
  { metric: 'auc' },
]);
