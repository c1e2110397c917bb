// From a command's flags to the options of its export, and from an option's fault back to its flag.
import type { Command } from 'commander';
import type { OptionError } from '../src/base/errors.js';
import { kebabCase } from '../src/base/strings.js';
import { withFeedback } from './feedback.js';
import { withEndpoints } from './model-flags.js';
import { commandLine } from './print.js';

/** Flags that the command itself acts on. */
const CLI_ONLY = ['json', 'details', 'save', 'figures', 'predictions', 'failInconclusive', 'guideFile'];

/** An option's name where its flag holds several values. */
const PLURALS: Readonly<Record<string, string>> = {
  app: 'apps',
  budget: 'budgets',
  conversion: 'conversions',
  environmentOption: 'environmentOptions',
  judge: 'judges',
  kind: 'kinds',
  memory: 'memories',
  memoryOption: 'memoryOptions',
  model: 'models',
  modelOption: 'modelOptions',
  pluginFile: 'pluginFiles',
  scenario: 'scenarios',
  tier: 'tiers',
};

/** `own` adds arguments, or replaces flags. The export checks the whole, so the type is whichever it takes. */
export function optionsOf<Options>(command: Command, own: object = {}): Options {
  const has = (flag: string): boolean => command.options.some(({ long }) => long === flag);
  const flags = command.opts();
  const entries = Object.entries(has('--base-url') ? withEndpoints(flags, has('--model')) : flags)
    .filter(([name]) => !CLI_ONLY.includes(name))
    .map(([name, value]) => [(typeof flags[name] === 'object' && PLURALS[name]) || name, value]);
  // Whatever can spend is a job, and records how to repeat it.
  return { ...Object.fromEntries(entries), ...(has('--max-cost') && { command: commandLine() }), ...own };
}

/** Calls an export that takes long with a command's options, and with progress and notices on stderr. */
export function withOptions<Options, Result>(
  command: Command,
  own: object,
  work: (options: Options) => Promise<Result>,
): Promise<Result> {
  return withFeedback((feedback) => work(optionsOf(command, { ...own, ...feedback })));
}

export function inFlagWords({ path: [option, inner], problem, message }: OptionError): string {
  const singular = Object.keys(PLURALS).find((name) => PLURALS[name] === option) ?? option;
  const names = inner === undefined ? [option, singular] : [`${singular}-${inner}`, inner];
  const flags = names.map((name = '') => `--${kebabCase(name)}`);
  const flag = flags.find((each) => process.argv.some((word) => word.split('=')[0] === each));
  return flag ? `${flag} ${problem}` : message;
}
