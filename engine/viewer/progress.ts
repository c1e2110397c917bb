// Follows a journal as it grows, and reads each line once.
import { statSync } from 'node:fs';
import type { Standing } from '../../reports/viewer/standing.js';
import { isObject, jsonOrNothing } from '../../src/base/json.js';
import type { Log } from '../../src/models/types.js';
import { CHARGE } from '../../src/models/usage.js';
import type { SharedSettings } from '../../src/runs/benchmark-run.js';
import { FAILED } from '../../src/runs/claim.js';
import { typeOfLine, wholeLines } from '../../src/runs/journal.js';
import { pluginUsage, runUsage } from '../../src/runs/usage.js';
import { askKey, OUTPUT, PLAN, type PlanRecord } from '../records.js';
import type { Output } from '../types.js';

interface Tail {
  file: number;
  bytes: number;
  plan?: PlanRecord;
  charges: Map<string, unknown>;
  /** By key: whether the output is final. */
  outputs: Map<string, boolean>;
  /** What a plug-in said that it spent. */
  own: Map<string, Pick<Output, 'usage'>>;
}

/** `stepRecord` is the benchmark's. */
export function followJournal(
  path: string,
  { repeats = 1 }: SharedSettings,
  stepRecord = OUTPUT,
): () => Required<Pick<Standing, 'progress' | 'usage'>> {
  let tail: Tail | undefined;
  return () => {
    const { ino = 0, size = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
    if (tail?.file !== ino || size < tail.bytes)
      tail = { file: ino, bytes: 0, charges: new Map(), outputs: new Map(), own: new Map() };
    const { charges, outputs, own } = tail;
    for (const line of wholeLines(path, tail.bytes)) {
      tail.bytes += line.length + 1;
      // Most of a journal is cases, which need no parsing.
      const opening = typeOfLine(line);
      if (opening !== undefined && ![PLAN, CHARGE, OUTPUT, FAILED, stepRecord].includes(opening)) continue;
      const record = jsonOrNothing(line.toString());
      if (!isObject(record) || typeof record.key !== 'string') continue;
      const { type, key, value } = record;
      const failed = type === FAILED && key.startsWith(askKey('')) && key.slice(askKey('').length);
      if (failed && !outputs.has(failed)) outputs.set(failed, false);
      if (!isObject(value)) continue;
      if (type === PLAN) tail.plan = { targets: Number(value.targets), practice: Number(value.practice) };
      if (type === CHARGE) charges.set(key, value);
      if (type === OUTPUT) outputs.set(key, value.failure === undefined);
      if (type === stepRecord && isObject(value.usage)) own.set(key, { usage: value.usage });
    }
    let done = 0;
    for (const isFinal of outputs.values()) done += Number(isFinal);
    const total = tail.plan && tail.plan.targets * repeats + tail.plan.practice;
    const log = { all: () => charges } as Pick<Log, 'all'>;
    return {
      progress: { done, failed: outputs.size - done, total },
      usage: runUsage(log, pluginUsage(own.values(), '')),
    };
  };
}
