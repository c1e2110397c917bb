import { hashOf } from '../../base/hash.js';
import type { Endpoint, Log } from '../../models/types.js';
import type { Job } from '../../runs/job.js';
import type { Templates } from '../../text/templates.js';
import { loadTokenizer } from '../../text/tokenizer.js';
import type { ModelTask } from '../account.js';
import { curatorOf, type RecordSteps } from '../records.js';
import type { SourceRow } from '../source-rows.js';
import type { Verdict } from '../texts.js';
import { modelReader } from './model-reader.js';
import { nameFinder } from './name-finder.js';

export interface ModelSteps {
  model?: Endpoint | undefined;
  tasks: readonly ModelTask[];
  ner?: string | undefined;
  templates: Templates;
}

/** Characters in one request, so that a cleaned text fits any model's reply. */
const PIECE = /[\s\S]{1,3000}$|[\s\S]{1500,3000}[.!?。！？\n]\s*|[\s\S]{1500,3000}\s|[\s\S]{1,3000}/gu;
/** Numbers, times, codes and placeholders alone are not worth a request. */
const isProse = (text: string): boolean =>
  /\p{L}{2}|\p{Script=Han}/u.test(text.replace(/<[A-Z]+>|\b\w*\d[\w:.-]*/g, ''));

interface Piece {
  key: string;
  text: string;
  isTranscript: boolean;
}

function piecesOf(text: string, isTranscript: boolean, { tasks }: ModelSteps): Piece[] {
  const cleans = isTranscript && tasks.includes('text');
  return (text.match(PIECE) ?? []).map((piece) => ({
    key: hashOf([piece, cleans]).slice(0, 32),
    text: piece,
    isTranscript: cleans,
  }));
}

/** Puts each distinct text to the models once, and keeps their verdicts in the journal. */
export async function gatherVerdicts(
  job: Job,
  rows: AsyncIterable<SourceRow[]>,
  total: number,
  steps: RecordSteps,
  models: ModelSteps,
): Promise<void> {
  const { model, tasks, ner, templates } = models;
  const findNames = ner && !job.dryRun ? await nameFinder(ner) : undefined;
  const read =
    model &&
    modelReader(await job.models.model('curator', model), tasks, {
      log: job.journal,
      templates,
      tokenizer: await loadTokenizer(),
    });
  const asked = new Set<string>();
  const due: Piece[] = [];
  const curate = curatorOf({
    ...steps,
    verdictOf(text, isTranscript) {
      for (const piece of isProse(text) ? piecesOf(text, isTranscript, models) : []) {
        if (!asked.has(piece.key)) due.push(piece);
        asked.add(piece.key);
      }
      return undefined;
    },
  });
  const advance = job.progress('records', total);
  for await (const batch of rows) {
    for (const { user, json, scenario } of batch) curate(user, json, scenario);
    await job.each(due.splice(0), ({ key, text, isTranscript }) =>
      job.once('verdict', key, async (): Promise<Verdict> => {
        const verdict = (await read?.(text, isTranscript)) ?? {};
        const names = await findNames?.(verdict.cleaned ?? text);
        return names?.length ? { ...verdict, names: [...(verdict.names ?? []), ...names] } : verdict;
      }),
    );
    advance(batch.length);
  }
}

/** The journal's verdicts. A text with none is unchecked. */
export function verdictsIn(journal: Log, models: ModelSteps): NonNullable<RecordSteps['verdictOf']> {
  return (text, isTranscript) => {
    if (!isProse(text)) return undefined;
    const pieces = piecesOf(text, isTranscript, models).map((piece) => {
      const verdict = journal.get<Verdict>('verdict', piece.key) ?? { unchecked: true };
      return { ...verdict, text: piece.text };
    });
    const cleaned = pieces.map((piece) => piece.cleaned ?? piece.text).join(' ');
    return {
      harmful: pieces.some(({ harmful }) => harmful),
      unchecked: pieces.some(({ unchecked }) => unchecked),
      names: pieces.flatMap(({ names = [] }) => names),
      ...(pieces.some((piece) => piece.cleaned !== undefined) && { cleaned }),
    };
  };
}
