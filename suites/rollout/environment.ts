// A user's own recommender as the environment, from a module or a program.

import { z } from 'zod';
import { Stop } from '../../src/base/errors.js';
import { drawFor } from '../../src/base/hash.js';
import type { JsonObject } from '../../src/base/json.js';
import { Fields } from '../../src/base/options.js';
import { faultIn } from '../../src/base/read.js';
import { oneLine, shorten } from '../../src/base/strings.js';
import { openChannel, type PluginOptions } from '../../src/simulators/plugins/channel.js';
import { guarded, loadModule } from '../../src/simulators/plugins/module.js';
import { matchesField } from '../../src/trace/content.js';
import type { Event, Language, Person, Scene } from '../../src/trace/event.js';
import { appliesTo } from '../../src/trace/scene.js';
import { isLeaving } from '../../src/trace/sessions.js';
import type { Taxonomy } from '../../src/trace/taxonomy.js';

/** What an environment is told before each step. */
export interface Visit {
  /** The session's id. */
  readonly session: string;
  readonly person: Person;
  /** The user's real events before the session. */
  readonly past: readonly Event[];
  /** What was shown in this session so far, and what the simulator did. */
  readonly steps: readonly Event[];
  /** What the default environment would show now. */
  readonly logged: Scene;
  /** A number in [0, 1) that is fixed by the run's seed, the session and the step. */
  readonly draw: number;
}

export interface Environment {
  /** The next scene, or null to end the session. Its scenario is that of `logged` unless it is given. */
  show(visit: Visit): Shown | null | Promise<Shown | null>;
  close?(): void | Promise<void>;
}

type Shown = { readonly scenario?: string; readonly item?: string | number; readonly context?: JsonObject };

export interface EnvironmentTools {
  readonly options: JsonObject;
  readonly taxonomy: Taxonomy;
  readonly language: Language;
  readonly seed: number;
}

export interface OpenEnvironment {
  show(visit: Omit<Visit, 'draw'>): Promise<Scene | undefined>;
  close(): Promise<void>;
}

/** The fields of a moment are let through, so that `logged` can be handed back. The clock is the run's. */
const Given = z.strictObject({
  scenario: z.string().optional(),
  item: z.union([z.string(), z.number()]).nullish(),
  context: Fields.default({}),
  ...Object.fromEntries(['time', 'timeText', 'precision', 'turns'].map((key) => [key, z.unknown().optional()])),
});

function sceneFrom(
  name: string,
  given: unknown,
  { session, steps, logged }: Omit<Visit, 'draw'>,
  { scenarios }: Taxonomy,
): Scene {
  const bad = (what: string): Stop =>
    new Stop(`The environment ${name} gave a bad scene for step ${steps.length + 1} of session ${session}: ${what}.`);
  const named = (text: string): string => `"${shorten(oneLine(text), 60)}"`;
  const { data, error } = Given.safeParse(given);
  if (!data) throw bad(`${faultIn(error)}. Give {scenario?, item?, context}, or null to end the session`);
  const scenario = scenarios.find(({ key }) => key === (data.scenario ?? logged.scenario));
  if (!scenario)
    throw bad(`there is no scenario ${named(data.scenario ?? '')}. Use ${scenarios.map(({ key }) => key).join(', ')}`);
  const fields = scenario.fields.map(({ key }) => key);
  const stray = Object.keys(data.context).find((key) => !fields.some((field) => matchesField(field, key)));
  if (stray !== undefined)
    throw bad(`no simulator would see the field ${named(stray)}. The fields are: ${fields.join(', ') || 'none'}`);

  if (!scenario.questions.some((question) => isLeaving(question) && appliesTo(question, data.context)))
    throw bad(`a field is missing that every scene of the log has. The fields are: ${fields.join(', ')}`);

  const inContext = scenario.item === undefined ? undefined : data.context[scenario.item];
  const ids = [data.item, inContext].flatMap((id) => (id === undefined || id === null ? [] : String(id)));
  // One that changes a copy of `logged` changes the item in one of its two places.
  const item = ids.find((id) => id !== logged.item) ?? ids[0];
  const context = {
    ...data.context,
    ...(scenario.item !== undefined && item !== undefined && { [scenario.item]: item }),
  };
  const { time, timeText, precision } = logged;
  return { scenario: scenario.key, time, timeText, precision, item, context: JSON.parse(JSON.stringify(context)) };
}

async function programEnvironment(name: string, tools: EnvironmentTools, options: PluginOptions): Promise<Environment> {
  const channel = await openChannel(name, { role: 'environment', ...tools }, options);
  /** A session's `past` is one list throughout. */
  const sent = new WeakSet<object>();
  const Reply = z.object({ scene: z.record(z.string(), z.unknown()).nullable() });
  return {
    async show({ past, ...visit }) {
      const message = { type: 'show', ...visit, past: sent.has(past) ? undefined : past };
      sent.add(past);
      return (await channel.ask(message, Reply)).scene;
    },
    close: channel.close,
  };
}

async function moduleEnvironment(path: string, tools: EnvironmentTools, options: PluginOptions): Promise<Environment> {
  const inner = await loadModule<Environment>(path, 'environment', 'show', tools, options);
  return {
    // Copies, since a recommender sorts what it is given.
    show: ({ past, steps, logged, ...visit }) =>
      guarded(path, options, () =>
        inner.show({ ...visit, past: [...past], steps: [...steps], logged: structuredClone(logged) }),
      ),
    close: () => guarded(path, options, () => inner.close?.()),
  };
}

export async function openEnvironment(
  name: string,
  tools: EnvironmentTools,
  options: PluginOptions,
): Promise<OpenEnvironment> {
  const inner = await (name.startsWith('exec:') ? programEnvironment : moduleEnvironment)(name, tools, options);
  return {
    async show(visit) {
      const given = await inner.show({
        ...visit,
        draw: drawFor('environment', tools.seed, visit.session, visit.steps.length),
      });
      return given === null ? undefined : sceneFrom(name, given, visit, tools.taxonomy);
    },
    close: async () => inner.close?.(),
  };
}
