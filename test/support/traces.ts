import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDataset } from '../../src/store/open.js';
import { scratch } from './omni.js';

/** Events by user id, or whole users for a test that needs a profile or other fields. */
export type Traces = Record<string, object[] | { action_history: object[]; [field: string]: unknown }>;

/** An event in the OmniBehavior layout. An action may be just its type. */
export const record = (type: string, timestamp: string, context: object | null, ...actions: (string | object)[]) => ({
  type,
  timestamp,
  context,
  action: actions.map((action) => (typeof action === 'string' ? { type: action } : action)),
});

/** A 30-second video, watched for 10. */
export const video = (timestamp: string, caption = 'a video', ...actions: (string | object)[]) =>
  record('Video Browsing', timestamp, { caption, duration: 30 }, { type: 'watch', play_duration: 10 }, ...actions);

/** The timestamp some hours after 1 September 2025. The official test period starts at hour 720. */
export const hour = (hours: number) =>
  new Date(Date.UTC(2025, 8, 1) + hours * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');

/** Writes one OmniBehavior file, and gives its path. */
export function writeTraces(traces: Traces, file = join(scratch(), 'traces.json')): string {
  const users = Object.entries(traces).map(([id, user]) => [
    id,
    { user_profile: `The user ${id}.`, ...(Array.isArray(user) ? { action_history: user } : user) },
  ]);
  writeFileSync(file, JSON.stringify(Object.fromEntries(users)));
  return file;
}

export const openTraces = (traces: Traces) => openDataset(writeTraces(traces));
