import { type Command, Option } from 'commander';
import { PROMPTS_HELP } from '../../help.js';
import { collect, positiveNumber } from '../../parse.js';

export const appOption = (): Option =>
  new Option('--app <file>', 'a simulator from traverse, to join the built-in apps (repeatable)').argParser(collect);

export const serversOption = (): Option =>
  new Option('--servers <file>', "an mcpServers file, to run tasks in the authors' format on");

export const serverTimeoutOption = (): Option =>
  new Option('--server-timeout <seconds>', 'the wait for one answer of a server (default: 60)').argParser(
    positiveNumber,
  );

/** A command whose requests wait on one another takes the batch flags only to say why it cannot use them. */
export function hideBatchFlags(command: Command): void {
  for (const option of command.options)
    if (['--batch', '--no-wait', '--requests-out', '--results-in'].includes(option.long ?? '')) option.hideHelp();
}

export function addPromptFlags(command: Command): Command {
  return command
    .addOption(new Option('--language <code>', 'of the prompts (default: en)').choices(['en', 'zh']))
    .option('--prompts <folder>', PROMPTS_HELP);
}
