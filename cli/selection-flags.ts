import { type Command, InvalidArgumentError, Option } from 'commander';
import { PROTOCOLS, SPLITS } from '../src/tasks/selection.js';
import { SKIP_BAD_HELP } from './help.js';
import { list, positiveInteger, share, tokens, wholeNumber } from './parse.js';

function days(text: string): [string, string] {
  const [, first, last] = /^(\d{4}-\d\d-\d\d)(?:\.\.|,|:)(\d{4}-\d\d-\d\d)$/.exec(text.trim()) ?? [];
  if (first && last) return [first, last];
  throw new InvalidArgumentError('Use a first and a last day, such as 2025-09-01..2025-09-30.');
}

export function shardOption(clusters: string): Option {
  return new Option('--shard <i/n>', `take one part of the ${clusters}`).argParser(shard);
}

export const NEEDS_ONE = 'as for any run; answers that are already given need only one';

export function workersOption(
  help = "processes that answer (default: the machine's cores, where that gains time)",
): Option {
  return new Option('--workers <count>', help).argParser(positiveInteger);
}

function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Use I/N, with I from 1 to N, such as 2/8.');
}

export function countOrAll(text: string): number | 'all' {
  return text === 'all' ? text : positiveInteger(text);
}

/** The flags that decide which users take part. */
export function addUserFlags(command: Command): Command {
  return command
    .optionsGroup('Targets:')
    .option('--users <count>', 'the most users', positiveInteger)
    .addOption(new Option('--split <name>', 'a fixed part of the users').choices(SPLITS))
    .option('--seed <number>', 'seeds every draw (default: 42)', wholeNumber)
    .option('--skip-bad', SKIP_BAD_HELP)
    .optionsGroup('Options:');
}

/** The flags that pick among each user's logged events. */
export function addTargetFlags(command: Command): Command {
  return command
    .optionsGroup('Targets:')
    .option('--targets <count>', 'for each user, or "all" (default: 30)', countOrAll)
    .option('--scenario <names>', "keep only these scenarios' targets", list)
    .option('--history <days>', 'the history period, as FIRST..LAST', days)
    .option('--test <days>', 'the test period, as FIRST..LAST', days)
    .option('--history-share <share>', "strict: the share of each user's timeline that is history", share)
    .optionsGroup('Options:');
}

/** The flags that decide which events are targets. */
export function addSelectionFlags(command: Command): Command {
  const protocol = new Option(
    '--protocol <name>',
    "official is the paper's sample, which can show no bias (default: strict)",
  ).choices(PROTOCOLS);
  return addTargetFlags(addUserFlags(command).optionsGroup('Targets:').addOption(protocol))
    .optionsGroup('Targets:')
    .option('--min-history <tokens>', 'keep only users with this much past before their first target', tokens)
    .addOption(shardOption('users'))
    .optionsGroup('Options:');
}
