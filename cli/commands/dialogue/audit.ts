import type { Command, OptionValues } from 'commander';
import { withOptions } from '../../options.js';
import { printJson } from '../../print.js';

export function addAudit(dialogue: Command): void {
  dialogue
    .command('audit')
    .description('count early stops, empty turns, loops and slips out of role, and give pass^k, as JSON')
    .requiredOption('--simulated <file>', 'JSON Lines of {messages: [{role, content}]}')
    .action(async (_: OptionValues, command: Command) => {
      const { auditDialogues } = await import('../../../api/dialogue.js');
      printJson(await withOptions(command, {}, auditDialogues));
    });
}
