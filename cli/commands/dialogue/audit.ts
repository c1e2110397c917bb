import type { Command, OptionValues } from 'commander';
import { PROMPTS_HELP } from '../../help.js';
import { addJudgeFlags, addSpendingFlags, ownMetricOption } from '../../model-flags.js';
import { withOptions } from '../../options.js';
import { collect, positiveInteger } from '../../parse.js';
import { printRun } from '../../print.js';
import { NEEDS_ONE, workersOption } from '../../selection-flags.js';

export function addAudit(dialogue: Command): void {
  const command = dialogue
    .command('audit')
    .description('set simulated conversations against real ones; it needs no model')
    .requiredOption(
      '--simulated <file>',
      'chat messages as JSON Lines, tau-bench results, a table of turns, or a run (repeatable)',
      collect,
    )
    .option('--real <file>', "people's dialogues; without them, only lapses are judged (repeatable)", collect)
    .option('--by <field>', 'judge each value of this field alone (default: simulator)')
    .option('--all-systems', 'keep the dialogues with systems that only one side met')
    .option('--stop <pattern>', 'a regular expression for the stop signal, in place of the known ones')
    .option('--judge <model>', 'marks the sentiment of turns: a model, or local:CLASSIFIER')
    .option(
      '--sample <count>',
      'dialogues for the judge, of people and of each simulator (default: 200)',
      positiveInteger,
    )
    .option('--prompts <folder>', PROMPTS_HELP)
    .addOption(ownMetricOption())
    .option('--out <folder>', "the run's folder (default: in runs/, named from the file)")
    .addOption(workersOption(NEEDS_ONE))
    .option('--no-report', 'write no report.html')
    .option('--details', 'show every feature and every simulator')
    .option('--json', 'print scores.json')
    .optionsGroup('Fields or columns that have no usual name:')
    .option('--id <field>', "the dialogue's id")
    .option('--role <field>', 'who spoke; FIELD=VALUE says which value is the user')
    .option('--text <field>', 'what they said')
    .option('--person <field>', 'the person or persona')
    .option('--system <field>', 'the agent that they talked to')
    .option('--task <field>', 'the task')
    .option('--success <field>', 'the outcome; FIELD=VALUE says which value is a success')
    .optionsGroup('Options:');
  addSpendingFlags(addJudgeFlags(command)).action(async (flags: OptionValues) => {
    const { auditDialogues } = await import('../../../api/dialogue.js');
    await printRun(await withOptions(command, {}, auditDialogues), flags);
  });
}
