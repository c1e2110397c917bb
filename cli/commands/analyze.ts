import { type Command, Option, type OptionValues } from 'commander';
import type { Report } from '../../reports/report.js';
import type { Studied } from '../../suites/omnibehavior/studies/study.js';
import { tell } from '../feedback.js';
import { DATA_HELP, PROMPTS_HELP, SKIP_BAD_HELP } from '../help.js';
import { addEndpointFlags, addSpendingFlags } from '../model-flags.js';
import { withOptions } from '../options.js';
import { list, positiveInteger, positiveNumber, share, tokens, wholeNumber } from '../parse.js';
import { endJob, print, printEstimate } from '../print.js';

type Api = typeof import('../../api/studies.js');

function study(parent: Command, name: string, about: string): Command {
  return parent
    .command(name)
    .description(about)
    .argument('[data]', DATA_HELP)
    .option('--out <folder>', `where ${name}.html and ${name}.json go (default: a folder in runs/)`)
    .addOption(new Option('--format <name>', 'of the report (default: html)').choices(['html', 'md', 'tex']))
    .option('--json', 'print JSON')
    .option('--no-report', 'write no files')
    .option('--no-text', "leave users' text and ids out of the report")
    .option('--skip-bad', SKIP_BAD_HELP);
}

function withModel(command: Command, task: string): Command {
  command
    .option('--users <count>', 'at most this many users', positiveInteger)
    .option('--seed <number>', 'seeds every draw (default: 42)', wholeNumber)
    .option('--model <model>', `openai:NAME or anthropic:NAME, to ${task}`)
    .option('--prompts <folder>', PROMPTS_HELP);
  return addSpendingFlags(addEndpointFlags(command));
}

function action<T extends object>(
  exportOf: (api: Api) => (options: object) => Promise<Studied<T>>,
  view: (study: T) => Promise<Report>,
): (data: string | undefined, flags: OptionValues, command: Command) => Promise<void> {
  return async (data, flags, command) => {
    const analyze = exportOf(await import('../../api/studies.js'));
    const own = { data, ...(flags.memory === false && { memory: undefined, memories: [] }) };
    const { study: found, job, files } = await withOptions(command, own, analyze);
    if (job?.estimate) return printEstimate(flags.json, job.estimate);
    if (found) await print(flags.json, found, () => view(found));
    if (files.length > 0) tell(`Wrote ${files.join(', ')}`);
    if (job) endJob(job);
  };
}

export function register(program: Command): void {
  const analyze = program.command('analyze').description('study the data itself: stats, coverage, drift or chains');
  const labelling = "name each item's category and keywords";

  study(analyze, 'stats', 'count users, scenarios, actions, history lengths and faults')
    .option('--user <id>', 'whose timeline to draw')
    .option('--tokenizer <name>', 'what counts the tokens (default: o200k_base)')
    .action(
      action(
        (api) => api.analyzeStats,
        async (found) => (await import('../../reports/data/stats.js')).statsReport(found),
      ),
    );

  const coverage = study(
    analyze,
    'coverage',
    "measure how much of a user's interests each added scenario reveals",
  ).option('--order <names>', "the scenarios to add, with commas (default: the paper's, or the smallest first)", list);
  withModel(coverage, labelling).action(
    action(
      (api) => api.analyzeCoverage,
      async (found) => (await import('../../reports/data/coverage.js')).coverageReport(found),
    ),
  );

  const drift = study(analyze, 'drift', 'measure how far interests move from one active day to the next')
    .option('--against <data>', 'a second dataset to compare with')
    .option(
      '--size <events>',
      'events from each day, for the comparison at matched sizes (default: 5)',
      positiveInteger,
    )
    .option('--scenario <names>', 'keep only these, with commas', list);
  withModel(drift, labelling).action(
    action(
      (api) => api.analyzeDrift,
      async (found) => (await import('../../reports/data/drift.js')).driftReport(found),
    ),
  );

  const chains = study(
    analyze,
    'chains',
    'find the earlier events behind each conversion, and what each memory recalls of them',
  )
    .option(
      '--conversion <questions>',
      'the yes-or-no questions that mark one (default: those the taxonomy marks)',
      list,
    )
    .option('--window <days>', 'how far back to look (default: 30)', positiveNumber)
    .option('--min-similarity <share>', 'the least likeness of a link (default: 0.2, or 0.1 with --model)', share)
    .option('--memory <names>', 'those to replay, with commas (default: truncate, rag, summary, ledger)', list)
    .option('--no-memory', 'replay none')
    .option('--budget <tokens>', 'tokens for the whole prompt, as in eval (default: 32k)', tokens)
    .option('--replay-users <count>', 'the users that memories are replayed on (default: 10 to 30)', positiveInteger)
    .option('--summarizer <model>', "writes the summary memory's notes")
    .option('--embedder <model>', 'openai:NAME or local:NAME, for the rag memory');
  addEndpointFlags(
    addEndpointFlags(withModel(chains, 'confirm each link and give its role'), 'summarizer'),
    'embedder',
  ).action(
    action(
      (api) => api.analyzeChains,
      async (found) => (await import('../../reports/data/chains.js')).chainsReport(found),
    ),
  );
}
