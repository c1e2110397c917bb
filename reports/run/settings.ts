import { canonicalJson } from '../../src/base/json.js';
import { counted } from '../../src/base/strings.js';
import type { Endpoint } from '../../src/models/types.js';
import type { EvalRun, RunSettings } from '../../src/runs/eval-run.js';
import type { Periods } from '../../src/tasks/selection.js';
import { formatBudget } from '../format.js';
import type { Block, Section, Table } from '../report.js';

const short = (hash: string): string => hash.slice(0, 12);

function withOptions(name: string, options: object = {}): string {
  const parts = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key} ${typeof value === 'string' ? value : canonicalJson(value)}`);
  return parts.length > 0 ? `${name} (${parts.join(', ')})` : name;
}

/** A server's address is left to the command line, which a report for sharing does not hold. */
function endpointText({ model, baseUrl: _url, keyEnv: _key, ...rest }: Endpoint, options?: object): string {
  return withOptions(model, { ...rest, ...options });
}

function periodsText(periods: Periods): string {
  if ('historyShare' in periods)
    return `the first ${Math.round(periods.historyShare * 100)}% of each timeline is history`;
  return `history ${periods.history.join(' to ')}, test ${periods.test.join(' to ')}`;
}

function selectionText({ users, targets, scenarios, split, minHistory, shard }: RunSettings): string {
  const parts = [
    targets === 'all' ? 'every test event' : `up to ${targets} for each user`,
    users && `at most ${counted(users, 'user')}`,
    scenarios && `only ${scenarios.join(', ')}`,
    split && `the ${split} split`,
    minHistory && `users with ${formatBudget(minHistory)} tokens of history`,
    shard && `shard ${shard.index} of ${shard.count}`,
  ];
  return parts.filter(Boolean).join('; ');
}

/** Each setting that shaped a run, by its name. */
function settingsOf({ settings, judge, release }: EvalRun): Map<string, string> {
  const { data, plugins, summarizer, embedder, calibrate } = settings;
  const rows: [string, string | false | undefined][] = [
    ['Data', `${data.name} (${data.synthetic ? 'synthetic, ' : ''}${data.language}, hash ${short(data.hash)})`],
    ['Protocol', `${settings.protocol}${settings.paper ? ", with the paper's method" : ''}`],
    ['Periods', periodsText(settings.periods)],
    ['Targets', selectionText(settings)],
    ['Simulator', endpointText(settings.simulator, settings.modelOptions)],
    ['Simulator file', plugins?.model && `hash ${short(plugins.model)}`],
    [
      'Memory',
      withOptions(settings.memory, settings.memoryOptions) + (settings.sameScenario ? ', own scenario only' : ''),
    ],
    ['Memory file', plugins?.memory && `hash ${short(plugins.memory)}`],
    ['Budget', `${formatBudget(settings.budget)} tokens`],
    ['Tokenizer', settings.tokenizer],
    ['Requests', settings.ask === 'joint' ? 'one for each target' : 'one for each question'],
    ['Repeats', settings.repeats > 1 && String(settings.repeats)],
    ['Summarizer', summarizer && endpointText(summarizer)],
    ['Embedder', embedder && endpointText(embedder)],
    ['Judge', judge ? endpointText(judge) : 'none'],
    ['Calibration', calibrate && withOptions('on', calibrate)],
    ['Prompts', `hash ${short(settings.prompts)}`],
    ['Seed', String(settings.seed)],
    ['Release', `omni-eval ${release}`],
  ];
  // Of answers that were made elsewhere, nothing is known but their file.
  const unknown = settings.answers
    ? [
        'Memory',
        'Budget',
        'Tokenizer',
        'Requests',
        'Prompts',
        ...(settings.table ? ['Protocol', 'Periods', 'Targets'] : []),
      ]
    : [];
  return new Map(
    rows
      .filter(([name]) => !unknown.includes(name))
      .flatMap(([name, value]) => (value ? [[name, value] as const] : [])),
  );
}

/** The settings that all the runs share, then those in which they differ. */
function settingsTables(runs: readonly EvalRun[], names: readonly string[]): Table[] {
  const all = runs.map(settingsOf);
  const keys = [...new Set(all.flatMap((settings) => [...settings.keys()]))];
  const varied = keys.filter((key) => new Set(all.map((settings) => settings.get(key))).size > 1);
  const shared = keys.filter((key) => !varied.includes(key)).map((key) => [key, all[0]?.get(key) ?? '']);
  const rows = all.map((settings, index) => [names[index] ?? '', ...varied.map((key) => settings.get(key) ?? '')]);
  const tables: Table[] = [
    { kind: 'table', columns: ['Setting', 'Value'], rows: shared },
    { kind: 'table', title: 'Settings that differ', columns: ['Run', ...varied], rows },
  ];
  return tables.slice(0, varied.length > 0 ? 2 : 1).map((table) => ({ ...table, detail: true }));
}

/** Commands are private, since a path to data can name a user. */
export function settingsSection(
  runs: readonly EvalRun[],
  names: readonly string[] = [],
  commands = runs.map((run) => run.command),
): Section {
  const text = [...new Set(commands)].filter(Boolean).join('\n');
  const blocks: Block[] = text ? [{ kind: 'code', text, private: true, detail: true }] : [];
  return { title: 'Reproduce', blocks: [...blocks, ...settingsTables(runs, names)] };
}

type Remarked = Pick<EvalRun, 'notes' | 'warnings'>;

/** Warnings may quote a server or a plug-in, which may quote a user, so they are private. */
export function notesSection(runs: readonly Remarked[]): Section {
  const texts = (pick: (run: Remarked) => readonly string[]): string[] => [...new Set(runs.flatMap(pick))];
  const all = [...texts((run) => run.warnings).map((text) => `Warning: ${text}`), ...texts((run) => run.notes)];
  return { title: 'Notes', blocks: all.map((text) => ({ kind: 'text', text, private: true, detail: true })) };
}

/** A report for sharing holds no warning, so this says that there were some. */
export function warningsNotice(runs: readonly EvalRun[]): string[] {
  const count = new Set(runs.flatMap((run) => run.warnings)).size;
  return count > 0
    ? [`${counted(count, 'warning')} came up while running. The full report lists each near its end.`]
    : [];
}
