import { at, sumBy } from '../../base/collections.js';
import { Deferred, Failure } from '../../base/errors.js';
import { PromptTooLong } from '../../models/errors.js';
import { failureOf } from '../../models/exchange.js';
import type { Model } from '../../models/types.js';
import type { Recall, Response, Simulator, Situation } from '../types.js';
import type { Prompt, Prompter } from './prompt.js';
import { readReply } from './read-reply.js';
import { fitRecall, type RenderCache } from './render-cache.js';

/** How much of a refused prompt to keep when the server does not say what would fit. */
const BLIND_CUT = 0.75;
const SAFE_SHARE = 0.97;

interface Parts {
  model: Model;
  prompter: Prompter;
  renderCache: RenderCache;
  warn(message: string): void;
}

const joined = <T>(parts: readonly (Readonly<Record<string, T>> | undefined)[]): Record<string, T> =>
  Object.assign({}, ...parts);

/** A language model as a simulator. */
export function languageSimulator({ model, prompter, renderCache, warn }: Parts): Simulator {
  function shortened(recall: Recall, { request }: Prompt, refusal: PromptTooLong): Recall {
    const size = renderCache.sizeOf(recall);
    if (size === 0) throw refusal;
    const { limit, count } = refusal;
    const told = limit && count ? (SAFE_SHARE * (limit - request.maxTokens)) / count : BLIND_CUT;
    const share = told > 0 && told < 1 ? told : BLIND_CUT;
    warn(
      "The server refused some prompts as too long, so their oldest events were dropped. The run records the sizes really sent. Lower --budget, or pass the model's own --tokenizer.",
    );
    return fitRecall(recall, Math.min(size - 1, size - request.inputTokens * (1 - share)), renderCache);
  }

  async function ask(situation: Situation, first: Prompt, place: number): Promise<Response> {
    let { recall } = situation;
    for (let prompt = first; ; ) {
      try {
        const reply = await model.send(prompt.request);
        const prediction = readReply(reply, prompt.questions, prompt.asJson, prompt.form, situation.target.scene);
        const { answers, probabilities = {}, chances = {} } = prediction;
        const open = prompt.questions
          .map(({ key }) => key)
          .filter((key) => !(key in answers || key in probabilities || key in chances));
        const lack = open.length > 0 ? `It holds no answer of the right form to ${open.join(', ')}.` : undefined;
        const failure = failureOf(reply, lack)?.message;
        const isHard = ([key, answer]: [string, unknown]): boolean =>
          typeof answer === 'boolean' && probabilities[key] === undefined;
        if (reply.logprobs && Object.entries(answers).some(isHard)) {
          warn(
            'The log probabilities of some replies could not be matched to their answers, so those answers are hard ones.',
          );
        }
        const sent = { tokens: prompt.request.inputTokens, events: recall.events.length };
        return { ...prediction, sent, failure, cached: reply.cached ? prompt.questions.length - open.length : 0 };
      } catch (error) {
        if (!(error instanceof PromptTooLong)) throw error;
        recall = shortened(recall, prompt, error);
        prompt = at(prompter.prompts(situation.person, situation.target, recall, situation.repeat), place);
      }
    }
  }

  return {
    async answer(situation) {
      const prompts = prompter.prompts(situation.person, situation.target, situation.recall, situation.repeat);
      const results = await Promise.allSettled(prompts.map((prompt, place) => ask(situation, prompt, place)));
      const errors: unknown[] = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
      const fatal = errors.find((error) => !(error instanceof Failure || error instanceof Deferred));
      const responses = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
      const thrown =
        fatal ?? errors.find((error) => error instanceof Deferred) ?? (responses.length === 0 ? errors[0] : undefined);
      if (thrown) throw thrown;
      const thoughts = results.flatMap((result, place) => {
        const reasoning = result.status === 'fulfilled' && result.value.reasoning;
        const about = prompts.length > 1 ? `${at(prompts, place).questions[0]?.key}: ` : '';
        return reasoning ? [about + reasoning] : [];
      });
      return {
        answers: joined(responses.map(({ answers }) => answers)),
        probabilities: joined(responses.map(({ probabilities }) => probabilities)),
        ...(responses.some(({ chances }) => chances) && { chances: joined(responses.map(({ chances }) => chances)) }),
        quantiles: joined(responses.map(({ quantiles }) => quantiles)),
        reasoning: thoughts.join('\n\n') || undefined,
        sent: responses.map(({ sent }) => sent).sort((a, b) => (b?.tokens ?? 0) - (a?.tokens ?? 0))[0],
        cached: sumBy(responses, ({ cached = 0 }) => cached),
        failure:
          errors.find((error) => error instanceof Failure)?.message ??
          responses.find(({ failure }) => failure)?.failure,
      };
    },
  };
}
