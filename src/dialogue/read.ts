// Dialogues from a user's file: JSON Lines, a JSON file of tau-bench or tau2-bench, or a table.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../base/errors.js';
import type { Feedback } from '../base/feedback.js';
import { fileError } from '../base/files.js';
import { isObject, jsonOrNothing, withoutNonNumbers } from '../base/json.js';
import { parseJson } from '../base/read.js';
import { type FileRecord, recordsIn } from '../base/records.js';
import { plainFile, startOf } from '../store/bytes.js';
import { lineChunks } from '../store/tables/text-chunks.js';
import type { Dialogue } from './dialogue.js';
import { readTurnTable } from './read-table.js';
import { dialogueOf, type FieldNames, holdsMessages, isMessage } from './record.js';

export type Take = (dialogue: Dialogue) => void;

/** Remarks, and the fences around what was pasted from a chat. */
const NOT_JSON = /^(?:```|\/\/|#)/;

/** A line at a time, since the agent's messages and its tools' results can run to gigabytes. */
async function* linesIn(path: string, signal?: AbortSignal): AsyncIterable<FileRecord> {
  const scratch = mkdtempSync(join(tmpdir(), 'omni-dialogues-'));
  try {
    let number = 0;
    for await (const chunk of lineChunks({ path, plain: await plainFile(path, scratch), signal })) {
      for (const line of chunk.slice(0, -1).split('\n')) {
        const [text, place] = [line.trim(), `${path}, line ${++number}`];
        if (text && !NOT_JSON.test(text))
          yield { place, number, parse: () => parseJson(withoutNonNumbers(text), place) };
      }
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The records in one object around a list of dialogues. tau2-bench names its two models there. */
function unwrapped(record: unknown, names: FieldNames): unknown[] | undefined {
  if (!isObject(record)) return undefined;
  const list = Object.values(record).find(
    (value) => Array.isArray(value) && isObject(value[0]) && holdsMessages(value[0], names),
  );
  if (!Array.isArray(list)) return undefined;
  const modelOf = (party: string): unknown => {
    const about = isObject(record.info) ? record.info[party] : undefined;
    return isObject(about) ? about.llm : undefined;
  };
  const models = { simulator: modelOf('user_info'), agent: modelOf('agent_info') };
  return list.map((each) => (isObject(each) ? { ...models, ...each } : each));
}

/** False, with nothing taken, where each record is one turn. */
async function readRecords(
  records: Iterable<FileRecord> | AsyncIterable<FileRecord>,
  names: FieldNames,
  take: Take,
): Promise<boolean> {
  let isFirst = true;
  for await (const { place, number, parse } of records) {
    const record = parse();
    const inner = unwrapped(record, names);
    if (isFirst && !inner && isMessage(record, names)) return false;
    isFirst = false;
    if (!inner) take(dialogueOf(record, place, String(number), names));
    else
      for (const [at, each] of inner.entries())
        take(dialogueOf(each, `${place}, dialogue ${at + 1}`, `${number}.${at + 1}`, names));
  }
  return true;
}

function layoutOf(path: string): 'lines' | 'json' | 'table' {
  const lines = startOf(path)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line && !NOT_JSON.test(line));
  const [first = '', second] = lines;
  if (!/^(?:\{|\[\s*(?:[[{\]]|$))/.test(first)) return 'table';
  // A first line that outruns the file's start is a long dialogue, or else a whole file of JSON.
  if (second === undefined)
    return /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(path) && first.startsWith('{') ? 'lines' : 'json';
  return jsonOrNothing(withoutNonNumbers(first)) === undefined ? 'json' : 'lines';
}

function checkIsFile(path: string): void {
  let stats: ReturnType<typeof statSync>;
  try {
    stats = statSync(path);
  } catch (error) {
    throw fileError(error, path);
  }
  if (stats?.isDirectory()) throw new InputError(`${path} is a folder. Name a file of dialogues in it.`);
  if (!stats?.isFile()) throw new InputError(`${path} is a pipe or a device. Save it to a file first.`);
  if (stats.size === 0) throw new InputError(`${path} is empty. Export the dialogues again.`);
}

/** Hands over each dialogue in turn, and keeps none. */
export async function readDialogues(path: string, names: FieldNames, feedback: Feedback, take: Take): Promise<void> {
  checkIsFile(path);
  let count = 0;
  const counting: Take = (dialogue) => {
    count++;
    take(dialogue);
  };
  const layout = layoutOf(path);
  const records = (): Iterable<FileRecord> | AsyncIterable<FileRecord> =>
    layout === 'lines' ? linesIn(path, feedback.signal) : recordsIn(path);
  if (layout === 'table' || !(await readRecords(records(), names, counting)))
    await readTurnTable(path, names, feedback, counting);
  if (count === 0) throw new InputError(`${path} holds no dialogue. Export them again.`);
}
