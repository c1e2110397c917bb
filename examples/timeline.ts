import { fileURLToPath } from 'node:url';
import { compare, evaluate } from 'omni-eval';

const models = { mine: fileURLToPath(new URL('simulator.js', import.meta.url)), average: 'baseline:population' };

for (const [out, model] of Object.entries(models)) {
  const { scores } = await evaluate({ data: 'sample:feed', model, split: 'test', targets: 5, report: false, out });
  console.log(`${out}: ${scores?.verdict?.headline}`);
}

const { standings } = await compare(Object.keys(models));
console.log(`First: ${standings[0]?.name}`);
