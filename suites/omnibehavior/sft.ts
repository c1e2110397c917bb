import { appendFile, writeFile } from 'node:fs/promises';
import { at } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { jsonLines } from '../../src/base/json.js';
import { counted } from '../../src/base/strings.js';
import { textOf } from '../../src/models/identity.js';
import { withDataset } from '../../src/runs/with-dataset.js';
import type { Prompt } from '../../src/simulators/language/prompt.js';
import { planCases } from '../../src/tasks/plan.js';
import type { Case } from '../../src/tasks/target.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import { idsOf, placesOf } from '../../src/trace/questions/options.js';
import { eachPrompt } from './prompt.js';
import { type SimulationOptions, setUp } from './setup.js';

/** The reply that the prompt asks for, or undefined where one of its answers is unknown. */
function replyTo({ questions, form, asJson }: Prompt, { truth, scene }: Case): string | undefined {
  if (form.chances || form.first.length > 0) {
    throw new InputError(
      'A log holds answers, but no chances and no reasoning to train on. Leave out --reply chances and --reason-first, or use a template that asks for plain answers.',
    );
  }
  const answers = questions.map(({ key }) => [key, truth[key] ?? ''] as const);
  if (answers.some(([, answer]) => answer === '')) return undefined;
  const said = answers.map(([key, answer], place) => {
    const question = at(questions, place);
    const places = isChoice(question) && placesOf(String(answer), idsOf(question, scene));
    return [key, places ? places.map((each) => each + 1).sort((a, b) => a - b) : answer] as const;
  });
  if (asJson) return JSON.stringify(Object.fromEntries(said));
  return said
    .map(([, answer]) =>
      typeof answer === 'boolean'
        ? answer
          ? 'Yes'
          : 'No'
        : Array.isArray(answer)
          ? answer.join(', ') || 'None'
          : answer,
    )
    .join('');
}

/** Writes chat examples from history periods: the messages that an evaluation would send, then the true answers. */
export function writeExamples(path: string, options: SimulationOptions): Promise<{ rows: number; synthetic: boolean }> {
  return withDataset(options, async (dataset) => {
    const setup = await setUp(dataset, { ...options, reply: options.reply ?? 'plain' });
    const { targets, split } = setup.settings;
    const { training } = await planCases(dataset, setup.settings, { training: targets, signal: options.signal });
    let [rows, unknown, done] = [0, 0, 0];
    await writeFile(path, '');
    await eachPrompt(
      setup,
      training,
      async ({ case: example, recall, prompts }) => {
        if (recall.provisional !== undefined) {
          throw new InputError(
            'These prompts need summaries or embeddings that are not in the cache, and an export calls no model. Use a memory that needs none.',
          );
        }
        const examples = prompts.flatMap((prompt) => {
          const content = replyTo(prompt, example);
          const messages = prompt.request.messages.map((message) => ({
            role: message.role,
            content: textOf(message.content),
          }));
          return content === undefined ? [] : [{ messages: [...messages, { role: 'assistant', content }] }];
        });
        rows += examples.length;
        unknown += prompts.length - examples.length;
        await appendFile(path, jsonLines(examples));
        options.signal?.throwIfAborted();
        options.onProgress?.({ label: 'events', done: ++done, total: training.length });
      },
      { isTraining: true, signal: options.signal },
    );
    if (rows === 0)
      throw new InputError('No history event can be an example. Choose a longer history, or other users.');
    if (unknown > 0) options.onNotice?.(`${counted(unknown, 'prompt')} left out, for a question with no known answer.`);
    if (!split)
      options.onNotice?.('These examples come from users of every split. Add --split train to hold some out.');
    return { rows, synthetic: dataset.manifest.synthetic };
  });
}
