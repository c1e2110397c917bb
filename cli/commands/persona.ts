import { type Command, InvalidArgumentError, Option } from 'commander';
import type { PersonaBuildOptions } from '../../api/persona/build.js';
import type { PersonaOptions } from '../../api/persona/evaluate.js';
import { tell, withFeedback } from '../feedback.js';
import { PROMPTS_HELP } from '../help.js';
import { addEndpointFlags, addSpendingFlags, endpointOf } from '../model-flags.js';
import { collect, list, positiveInteger, share, wholeNumber } from '../parse.js';
import { commandLine, endJob, print, printEstimate, printJson } from '../print.js';

type Flags<Options> = Omit<Options, 'model' | 'embedder' | 'judges'> & { model: string; json?: boolean };
type SetFlags = { out: string; personas?: string; skipBad?: boolean; pairs?: number; seed?: number; json?: boolean };

function among(...names: readonly string[]): (text: string) => string[] {
  return (text) => {
    if (list(text).every((name) => names.includes(name))) return list(text);
    throw new InvalidArgumentError(`Use ${names.join(', ')}, or several with commas between them.`);
  };
}

function addDataFlags(command: Command): Command {
  return command
    .option('--personas <path>', 'a folder or a file of personas, if not beside the pairs')
    .option('--skip-bad', 'leave out rows that cannot be read, and count them')
    .option('--json', 'print JSON');
}

function addRunFlags(command: Command, role: string): Command {
  command
    .option('--seed <number>', 'seeds every draw (default: 42)', wholeNumber)
    .addOption(new Option('--language <code>', "the prompts' language (default: the data's)").choices(['en', 'zh']))
    .option('--prompts <folder>', PROMPTS_HELP)
    .option('--out <folder>', 'default: a folder in runs/, named from the settings');
  return addSpendingFlags(addEndpointFlags(addEndpointFlags(command), role));
}

function registerEval(persona: Command): void {
  const command = persona
    .command('eval')
    .description('ask a model which of two answers suits a persona, and score it')
    .argument('[data]', 'a published folder, a built set or a file of pairs (default: the sample)')
    .option(
      '--model <model>',
      'openai:NAME, anthropic:NAME, baseline:longer|shorter|first|random, or a scorer: exec:COMMAND or a module',
      'baseline:longer',
    )
    .addOption(
      new Option('--context <name>', 'what the model is told of the persona')
        .choices(['profile', 'rag', 'none', 'wrong-persona'])
        .default('profile'),
    )
    .option('--memories <count>', 'rag: how many to retrieve (default: 5)', positiveInteger)
    .option('--embedder <model>', 'rag: openai:NAME or local:NAME (default: BM25)')
    .option('--plugin-file <path>', "another file or folder that a scorer's marks rest on (repeatable)", collect)
    .option('--one-order', 'ask each pair once, at half the cost')
    .option('--tier <names>', 'keep only these tiers', among('easy', 'medium', 'hard'))
    .option('--kind <names>', 'keep only general or specific questions', among('general', 'specific'))
    .option('--pairs <count>', 'the most pairs, drawn at random', positiveInteger)
    .option('--no-report', 'write no report.html');
  addRunFlags(addDataFlags(command), 'embedder').action(
    async (data: string | undefined, flags: Flags<PersonaOptions> & { pluginFile?: string[] }) => {
      const { evaluatePersona } = await import('../../api/persona/evaluate.js');
      const models = { model: endpointOf(flags), embedder: endpointOf(flags, 'embedder') };
      const { scores, report, ...job } = await withFeedback((feedback) =>
        evaluatePersona({
          ...flags,
          data,
          pluginFiles: flags.pluginFile,
          ...models,
          ...feedback,
          command: commandLine(),
        }),
      );
      if (job.estimate) return printEstimate(flags.json, job.estimate);
      if (scores)
        await print(flags.json, scores, async () =>
          (await import('../../reports/persona/runs.js')).personaReport(scores),
        );
      if (report) tell(`Report: ${report}`);
      endJob(job);
    },
  );
}

function registerBuild(persona: Command): void {
  const command = persona
    .command('build')
    .description('make a new test set, labelled by models')
    .requiredOption('--model <model>', 'writes the personas, questions and answers')
    .requiredOption('--judge <models>', 'two or more, with commas between them', list)
    .option('--seeds <path>', "a folder or a file of seed personas (default: the sample's)")
    .option('--users-from [data]', "take the seeds from a behaviour dataset's users (default: the sample)")
    .option('--users <count>', 'with --users-from: how many (default: 20)', positiveInteger)
    .option(
      '--expand <count>',
      'new personas to write; 0 uses the seeds themselves (default: 20, or 0 with --users-from)',
      wholeNumber,
    )
    .option('--specific <count>', 'questions to write for each persona (default: 2)', wholeNumber)
    .option('--general <count>', 'questions to match from the pool (default: 2)', wholeNumber)
    .option('--pool <file>', 'general questions, one on each line')
    .option('--mask <share>', 'how much a masked persona lacks (default: 0.5)', share)
    .option('--json', 'print JSON');
  addRunFlags(command, 'judge').action(async (flags: Flags<PersonaBuildOptions> & { judge: string[] }) => {
    const { buildPersonaSet } = await import('../../api/persona/build.js');
    const model = endpointOf(flags) ?? { model: flags.model };
    const judges = flags.judge.flatMap((judge) => endpointOf({ ...flags, judge }, 'judge') ?? []);
    const { set, ...job } = await withFeedback((feedback) =>
      buildPersonaSet({ ...flags, model, judges, ...feedback, command: commandLine() }),
    );
    if (job.estimate) return printEstimate(flags.json, job.estimate);
    if (set)
      await print(flags.json, set, async () => (await import('../../reports/persona/set.js')).personaSetReport(set));
    endJob(job);
  });
}

function registerVoting(persona: Command): void {
  const ballot = persona
    .command('ballot')
    .description('write pairs out for people to label')
    .argument('[data]', 'a built set, or any pairs (default: the sample)')
    .requiredOption('--out <file>', 'a CSV file; give each person a copy')
    .option('--pairs <count>', 'the most pairs, drawn at random', positiveInteger)
    .option('--seed <number>', 'seeds the draw (default: 42)', wholeNumber);
  addDataFlags(ballot).action(async (data: string | undefined, flags: SetFlags) => {
    const { writeBallot } = await import('../../api/persona/votes.js');
    const pairs = await withFeedback((feedback) => writeBallot(data, { ...flags, ...feedback }));
    if (flags.json) printJson({ file: flags.out, pairs });
    else
      tell(
        `Pairs in ${flags.out}: ${pairs}. Give each person a copy, to put A, B or tie under "choice". Then run omni persona votes.`,
      );
  });
  const votes = persona
    .command('votes')
    .description("read people's ballots back, and write the set as they labelled it")
    .argument('[data]', 'the pairs that the ballot was made from (default: the sample)')
    .requiredOption('--ballots <files...>', 'one for each person, or one with a rater column')
    .requiredOption('--out <folder>', 'the new set');
  addDataFlags(votes).action(async (data: string | undefined, flags: SetFlags & { ballots: string[] }) => {
    const { countVotes } = await import('../../api/persona/votes.js');
    const set = await withFeedback((feedback) => countVotes(data, flags.ballots, { ...flags, ...feedback }));
    await print(flags.json, set, async () => (await import('../../reports/persona/set.js')).personaSetReport(set));
  });
}

export function register(program: Command): void {
  const persona = program
    .command('persona')
    .description('test whether a model can tell what suits a person (PersonaFeedback)');
  registerEval(persona);
  registerBuild(persona);
  registerVoting(persona);
}
