// What a simulator would see of a case. Arms are merged by this, and refused where their change is cut off.
import { canonicalJson, type JsonObject } from '../../src/base/json.js';
import { oneLine } from '../../src/base/strings.js';
import { textOf } from '../../src/models/identity.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import { createPrompter } from '../../src/simulators/language/prompt.js';
import { createRenderCache } from '../../src/simulators/language/render-cache.js';
import type { Target } from '../../src/tasks/target.js';
import type { Person } from '../../src/trace/event.js';
import type { Setup } from '../omnibehavior/setup.js';

export interface Sight {
  /** Equal for two targets that the simulator could not tell apart. */
  text: string;
  /** The tokens of its prompt with no history. */
  frame: number;
}

/** This much of a value's start tells that it was shown. */
const START = 24;

export function sightsOf({
  dataset,
  settings,
  templates,
  tokenizer,
}: Setup): (person: Person, target: Target) => Sight {
  const { taxonomy, language } = dataset.manifest;
  const renderCache = createRenderCache({ taxonomy, language, templates, tokenizer, rendering: settings.rendering });
  const prompter = createPrompter(renderCache, { ...settings, stepped: false, repeated: false });
  return (person, target) => {
    const { item, context } = target.scene;
    const text = isLanguageModel(settings.simulator)
      ? prompter
          .prompts(person, target, { events: [] })
          .flatMap(({ request }) => request.messages.map(({ content }) => textOf(content)))
          .join('\n')
      : canonicalJson([item, Object.entries(context).map(([key, value]) => [key, plain(value)])]);
    return { text, frame: prompter.frame(person, target) };
  };
}

const plain = (value: unknown): string =>
  oneLine(typeof value === 'object' ? JSON.stringify(value) : String(value)).trim();

/** A field of which a prompt shows the start and not the end. */
export function cutField({ text }: Sight, set: JsonObject): string | undefined {
  return Object.keys(set).find((key) => {
    const value = plain(set[key]);
    return value.length > START && !text.includes(value) && text.includes(value.slice(0, START));
  });
}
