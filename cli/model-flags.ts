import { type Command, Option } from 'commander';
import { InputError } from '../src/base/errors.js';
import { providerOf } from '../src/models/model-name.js';
import type { Endpoint } from '../src/models/types.js';
import { amount, collect, jsonObject, positiveInteger, positiveNumber, wholeNumber } from './parse.js';

type Flags = Readonly<Record<string, unknown>>;

const ENDPOINT_FLAGS = [
  ['baseUrl', 'base-url <url>', 'a compatible server'],
  ['keyEnv', 'key-env <name>', 'the variable that holds its key'],
  ['revision', 'revision <text>', 'tells apart models served under one name'],
  ['temperature', 'temperature <number>', 'sampling temperature', amount],
  ['topP', 'top-p <number>', 'nucleus sampling', amount],
  ['maxTokens', 'max-tokens <count>', 'the cap on a reply', positiveInteger],
  ['reasoning', 'reasoning <effort>', 'reasoning effort, such as low or high'],
  ['extra', 'extra <json>', 'fields to add to each request', jsonObject],
] as const;

/**
 * The flags that shape a model's replies. With no role they are the main model's (`--base-url`); with one they carry
 * its name (`--judge-base-url`), and only the server is listed in the help. Add `--model` or `--judge` itself apart.
 */
export function addEndpointFlags(command: Command, role?: string): Command {
  for (const [key, flag, about, parse] of ENDPOINT_FLAGS) {
    const option = role
      ? new Option(`--${role}-${flag}`, `the ${role}'s server; the other model flags take this prefix too`)
      : new Option(`--${flag}`, about);
    if (parse) option.argParser<unknown>(parse);
    command.addOption(option.hideHelp(role !== undefined && key !== 'baseUrl').helpGroup('Models:'));
  }
  return command;
}

const ROLES = ['model', 'agent', 'judge', 'summarizer', 'embedder'];

const flagKey = (role: string, key: string): string =>
  role === 'model' ? key : role + key.charAt(0).toUpperCase() + key.slice(1);

function settingsOf(flags: Flags, role: string): Omit<Endpoint, 'model'> {
  const entries = ENDPOINT_FLAGS.map(([key]) => [key, flags[flagKey(role, key)]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** A role with no server of its own uses `--base-url`, unless that serves another provider's model. */
function endpointOf(flags: Flags, role: string, model: string): Endpoint {
  const own = { model, ...settingsOf(flags, role) };
  const { baseUrl, keyEnv } = settingsOf(flags, 'model');
  const served = new Set([flags.model].flat().flatMap((name) => providerOf(String(name)) ?? []));
  const provider = providerOf(model);
  const shares = provider !== undefined && (served.size === 0 || served.has(provider));
  return shares && baseUrl !== undefined && own.baseUrl === undefined
    ? { ...(keyEnv && { keyEnv }), ...own, baseUrl }
    : own;
}

/** The flags with each role's own folded into its endpoint. With no `--model` to take them, the plain ones are the judge's. */
export function withEndpoints(flags: Flags, takesModel: boolean): Flags {
  const folded = { ...flags };
  const plain = takesModel ? {} : settingsOf(flags, 'model');
  for (const role of ROLES) {
    const named = flags[role] as string | string[] | undefined;
    const stray = ENDPOINT_FLAGS.find(([key]) => flags[flagKey(role, key)] !== undefined)?.[1].split(' ')[0];
    if (stray && named === undefined && role !== 'model')
      throw new InputError(`--${role}-${stray} needs --${role} MODEL. Add it, or leave the flag out.`);
    for (const [key] of ENDPOINT_FLAGS) delete folded[flagKey(role, key)];
    const endpoint = (model: string): Endpoint => ({ ...plain, ...endpointOf(flags, role, model) });
    if (named !== undefined) folded[role] = Array.isArray(named) ? named.map(endpoint) : endpoint(named);
  }
  return folded;
}

/** Where the judge is a command's only model, the plain model flags are its own too. */
export function addJudgeFlags(command: Command): Command {
  return addEndpointFlags(addEndpointFlags(command), 'judge');
}

export function addSpendingFlags(command: Command): Command {
  return command
    .optionsGroup('Cost and speed:')
    .option('--dry-run', 'send nothing; print the requests, tokens and cost')
    .option('--max-cost <dollars>', 'stop, resumable, before the whole run passes this', amount)
    .option('--share-limit', '--max-cost also covers the other runs beside --out')
    .option('--prices <file>', 'prices that override the built-in ones')
    .option('--concurrency <count>', 'requests in flight (default: 8)', positiveInteger)
    .option('--rpm <count>', 'requests a minute, for each server', positiveNumber)
    .option('--tpm <count>', 'tokens a minute, for each server', positiveNumber)
    .option('--timeout <seconds>', 'the wait for one reply', positiveNumber)
    .option('--retries <count>', 'further tries of a failed request', wholeNumber)
    .option('--no-cache', 'neither read nor write the shared cache')
    .option('--no-exchanges', 'do not keep requests and raw replies in the run')
    .option('--same-model', 'take each server to serve the model that it last did')
    .option('--batch', "use the provider's batch API, at its lower price")
    .option('--no-wait', 'with --batch: submit or collect, then exit')
    .option('--requests-out <file>', 'write the open requests as batch JSON Lines, and send none')
    .option('--results-in <file>', 'read batch results back (repeatable)', collect)
    .optionsGroup('Options:');
}

/** Where nothing is ranked, `--metric` adds one of the user's own. */
export function ownMetricOption(): Option {
  return new Option('--metric <module>', 'also score a metric of your own (repeatable)').argParser(collect);
}
