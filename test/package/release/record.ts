import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { remembered } from '../../../src/base/collections.js';
import { writeJson } from '../../../src/base/files.js';
import { jsonLines } from '../../../src/base/json.js';
import { readLines } from '../../support/omni.js';
import type { TestServer } from '../../support/server.js';
import { script, writeInputs } from './inputs.js';
import { runIn, type Step, serve } from './running.js';
import { briefly, fieldsOf, printed, surface } from './surface.js';

const MODEL = '--model openai:m --base-url URL';
const JUDGE = '--judge openai:j --judge-base-url URL';
const FEW = '--users 2 --targets 1 --no-report';
const RAG = `eval described ${MODEL} --memory rag --embedder openai:e --embedder-base-url URL ${JUDGE} ${FEW}`;
const SUMMARY = `eval log ${MODEL} --memory summary --memory-option chunk=200 --ask each ${FEW}`;
const OFFLINE = `eval log ${MODEL} --revision by-file ${FEW} --out offline`;
const BATCH = `eval log ${MODEL} --revision in-batch ${FEW} --batch --out batch`;

/** Between them they write every stored format, and read it again. Each is given `--json`. */
const COMMANDS = [
  'import in/traces --synthetic --out +dataset',
  'import in/log.csv --user user --time time --item item --flags clicked,bought --amounts seconds --texts remark --synthetic --write-taxonomy +taxonomy.json --out +log',
  'import in/log.csv --user user --time time --item item --taxonomy taxonomy.json --synthetic --out +described',
  'targets dataset --protocol strict --targets 2',
  ...['users', 'events', 'outcomes', 'actions'].map((view) => `sql dataset "FROM ${view}"`),
  'export dataset --format omnibehavior --out +exported.json',
  'eval in/videos.json --targets 3 --memory ledger --no-report --out official',
  'prompt log',
  `eval log ${MODEL} --dry-run`,
  'eval log --targets 3 --calibrate --calibrate-targets 4 --memory ledger --no-report --out run',
  'eval log --targets 3 --no-report --out halted',
  `${RAG} --out rag`,
  `${RAG} --out +rag-cached`,
  `${SUMMARY} --out summary`,
  `eval log --model "exec:node in/program.mjs" --memory "exec:node in/program.mjs" ${FEW} --out +program`,
  `eval log --model ./in/module.mjs --memory ./in/module.mjs ${FEW} --out +module`,
  `eval log ${FEW} --shard 1/2 --out shard-1`,
  `eval log ${FEW} --shard 2/2 --out shard-2`,
  'merge shard-1 shard-2 --no-report --out +merged',
  `sweep log --budget 2k,4k ${FEW} --out sweep`,
  'predict log --scenes in/scenes.csv --no-report --out forecast',
  'score run',
  'score official',
  'score rag',
  `score described --predictions rag/predictions.jsonl --users 2 --targets 1 ${JUDGE} --out judged`,
  'compare run halted',
  'check run --save +reference.json',
  'check run --against reference.json',
  'rank run --min-users 1',
  'estimate forecast --truth in/pilot.csv',
  'estimate run --real-users 4',
  ...['answers', 'targets', 'baselines', 'questions', 'run'].map((view) => `sql run "FROM ${view}"`),
  `judge check in/labels.csv --sample 12 ${JUDGE} --out tone`,
  `bias rag ${JUDGE} --no-report`,
  'bias rag run --no-report',
  'report sweep --out +sweep.md',
  'analyze stats log --out stats',
  'analyze coverage log --no-report',
  `analyze drift log ${MODEL} --users 2 --out drift`,
  `analyze chains log ${MODEL} --users 1 --memory truncate --out chains`,
  `curate log ${MODEL} --model-for harm --skip ids --out +curated`,
  'sql curated "SELECT count(*) AS events FROM events"',
  'persona build --model openai:writer --judge openai:voter1,openai:voter2 --base-url URL --seeds in/seeds.jsonl --expand 0 --specific 1 --general 0 --out set',
  'persona eval set --model openai:voter1 --base-url URL --no-report --out personas',
  'persona ballot set --out +ballot.csv',
  'persona votes set --ballots in/ann.csv in/bo.csv --out +voted',
  'agent generate --count 1 --out +tasks.jsonl',
  `agent generate --count 1 ${MODEL} --out +reworded.jsonl`,
  'agent traverse --passes 2 --model openai:coder --base-url URL --out traversal -- node in/server.mjs',
  'agent eval tasks.jsonl --app traversal/app.json --no-report --out errands',
  'agent score in/their-tasks.json in/their-results.json --judge openai:marker --base-url URL --out agent-score',
  'score personas',
  'score errands',
  'audit in/twins.csv --user user --real real --simulated twin --arm offer --no-report --out +twins',
  'import in/pages.csv --user user --time time --slate page --item story --choice clicked --synthetic --out +pages',
  `eval pages ${FEW} --out picks`,
  'import in/log.csv --user user --time time --flags clicked --session-gap 1h --synthetic --out +visits',
  'rollout visits --users 2 --sessions 1 --no-report --out sessions',
  `experiment run log --arms in/arms.json ${FEW} --out arms`,
  'experiment backtest in/effects.csv --study study --real effect --se se --predicted guess --no-report --out +record',
  'dialogue run --limit 2 --agent openai:m --agent-base-url URL --turns 2 --no-report --out talks',
  'dialogue audit --real talks/dialogues.jsonl --simulated talks/dialogues.jsonl --no-report --out +talk-audit',
  'sql rag "FROM exchanges"',
  'cache',
];

async function answerByFile(folder: string, server: TestServer): Promise<void> {
  const results = [];
  for (const { custom_id, body } of readLines(join(folder, 'requests.jsonl'))) {
    const reply = await fetch(`${server.url}/chat/completions`, { method: 'POST', body: JSON.stringify(body) });
    results.push({ custom_id, response: { status_code: 200, body: await reply.json() }, error: null });
  }
  writeFileSync(join(folder, 'results.jsonl'), jsonLines(results));
}

function askForJudging(folder: string): void {
  const file = join(folder, 'taxonomy.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('"overlap"', '"judge"'));
}

function vote(folder: string): void {
  const [head, ...rows] = readFileSync(join(folder, 'ballot.csv'), 'utf8').trimEnd().split(/\r?\n/);
  const filled = [head, ...rows.map((row) => row.replace(/,("")?$/, ',A'))].join('\n');
  for (const name of ['ann', 'bo']) writeFileSync(join(folder, `in/${name}.csv`), `${filled}\n`);
}

/** Runs the commands in a new folder, and keeps what they store, what they print, and the names that the release has. */
export async function recordRelease(folder: string): Promise<void> {
  writeInputs(folder);
  const server = await serve(script);
  const steps: Step[] = [];
  const fieldsBy = new Map<string | undefined, Set<string>>();
  async function run(command: string, exit = 0): Promise<string> {
    const { code, stdout, stderr } = await runIn(folder, command, { again: false });
    if (code !== exit) throw new Error(`omni ${command} exited with ${code}:\n${stderr}`);
    return stdout;
  }
  try {
    for (const command of COMMANDS.map((each) => each.replace(/ -- |$/, ' --json$&'))) {
      const known = remembered(fieldsBy, command.split(' ')[0], () => new Set<string>());
      // A chart's spec is Vega-Lite's format, and the docs promise only that it is one.
      const fields = fieldsOf(printed(await run(command))).filter((field) => !field.includes('.spec.'));
      const fresh = briefly(fields).filter((field) => known.size < known.add(field).size);
      steps.push({ command, fields: fresh.join(' ') });
      if (command.includes('--write-taxonomy')) askForJudging(folder);
      if (command.startsWith('persona ballot')) vote(folder);
    }
    // Three runs are left open, for a later release to finish.
    await run(`${OFFLINE} --requests-out requests.jsonl`, 1);
    await answerByFile(folder, server);
    server.holdBatches = true;
    await run(`${BATCH} --no-wait`, 1);
    for (const command of [`${OFFLINE} --results-in results.jsonl`, BATCH]) steps.push({ command, fields: '' });
    const journal = join(folder, 'halted/journal.jsonl');
    writeFileSync(journal, jsonLines(readLines(journal).slice(0, -20)));
  } finally {
    await server.close();
  }
  const names = Object.entries(await surface()).map(([owner, each]) => [owner, each.join(' ')]);
  writeJson(join(folder, 'release.json'), { names: Object.fromEntries(names), steps, batches: server.batches });

  const pages = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.(html|md)$/.test(name));
  const spare = ['sweep-figures', 'cache/datasets', 'rag-cached', 'merged', 'offline/scores.json', 'batch/scores.json'];
  for (const name of [...pages, ...spare]) rmSync(join(folder, name), { recursive: true });
}
