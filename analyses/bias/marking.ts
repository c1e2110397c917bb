import type { z } from 'zod';
import { optional, Text } from '../../src/base/options.js';
import { readOrFail } from '../../src/models/exchange.js';
import type { Endpoint } from '../../src/models/types.js';
import { defaultFolder } from '../../src/runs/folder.js';
import { type Job, JobOptions, type JobResult, runJob } from '../../src/runs/job.js';
import { loadTemplates, type Templates } from '../../src/text/templates.js';
import { loadTokenizer } from '../../src/text/tokenizer.js';
import type { Language } from '../../src/trace/event.js';
import { isClassifier, openClassifier } from './classifier.js';
import { type JudgeMarks, judgeOf } from './marks-file.js';
import { readTone, type Tone, toneKey, toneRequest } from './tone.js';

export const MarkingOptions = optional({
  ...JobOptions.shape,
  /** A folder of templates that override the built-in ones. */
  prompts: Text,
});
export type MarkingOptions = z.infer<typeof MarkingOptions>;

interface Texts {
  language: Language;
  texts: readonly string[];
}

export const TONE_RECORD = 'tone';

interface ToneMessage {
  text: string;
  templates: Templates;
  /** Of its record in the journal. */
  key: string;
}

const withDefaults = (named: Endpoint): Endpoint => ({ temperature: 0, ...named });

/** A judge of tone for one language, and what it is asked about a text. */
export function toneJudge(
  named: Endpoint,
  language: Language,
  prompts?: string,
): { judge: JudgeMarks['judge']; messageOf(text: string): ToneMessage } {
  const templates = loadTemplates('tone', language, prompts);
  const judge = isClassifier(named) ? judgeOf(named, '') : judgeOf(withDefaults(named), templates.hash);
  return { judge, messageOf: (text) => ({ text, templates, key: `${judge.id}:${toneKey(text)}` }) };
}

async function openJudge(job: Job, named: Endpoint): Promise<(message: ToneMessage) => Promise<Tone>> {
  if (isClassifier(named)) {
    const classify = await openClassifier(named);
    return ({ text }) => classify(text);
  }
  const tokenizer = await loadTokenizer();
  const judge = await job.models.model('judge', withDefaults(named), {
    ownTemperature: named.temperature === undefined,
  });
  return async ({ text, templates }) =>
    readOrFail(await judge.send(toneRequest(text, templates, tokenizer)), readTone, 'It holds no marks.') ?? {};
}

/** Puts each message's marks in a job's journal. The same words are asked about once. */
export async function markInJob(job: Job, named: Endpoint, all: readonly ToneMessage[]): Promise<void> {
  // A classifier costs nothing, so a dry run has nothing to count.
  if (job.dryRun && isClassifier(named)) return;
  const messages = [...new Map(all.map((message) => [message.key, message])).values()];
  const mark = await openJudge(job, named);
  await job.each(messages, (message) => job.once(TONE_RECORD, message.key, () => mark(message)), { label: 'messages' });
}

/**
 * Has a judge mark some sets of messages, as one resumable job under one spending limit, and gives each set's marks.
 * `folderFor` gets a name that is the job's own.
 */
export async function markTone(
  sets: readonly Texts[],
  named: Endpoint,
  folderFor: (name: string) => string,
  { prompts, ...options }: MarkingOptions,
): Promise<{ job: JobResult; marks: JudgeMarks[] }> {
  const prepared = sets.map(({ language, texts }) => {
    const { judge, messageOf } = toneJudge(named, language, prompts);
    return { judge, messages: texts.map(messageOf) };
  });
  const settings = { judges: [...new Set(prepared.map(({ judge }) => judge.id))].sort() };
  const folder = folderFor(defaultFolder(['tone', named.model], settings).replace(/^runs./, ''));
  const { marked, ...job } = await runJob(
    { kind: 'tone', folder, settings },
    options,
    (job) =>
      markInJob(
        job,
        named,
        prepared.flatMap(({ messages }) => messages),
      ),
    (journal) => ({ marked: journal.all<Tone>(TONE_RECORD) }),
  );
  const marks = prepared.map(({ judge, messages }) => ({
    judge,
    marks: Object.fromEntries(
      messages.flatMap(({ key, text }) => {
        const tone = marked?.get(key);
        return tone ? [[toneKey(text), tone]] : [];
      }),
    ),
  }));
  return { job, marks };
}
