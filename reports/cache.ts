import { counted } from '../src/base/strings.js';
import type { Report } from './report.js';

interface Size {
  entries: number;
  bytes: number;
}

function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

const inWords = ({ entries, bytes }: Size): string => `${counted(entries, 'entry', 'entries')} (${formatBytes(bytes)})`;

export function cacheReport(
  state: Size & { folder: string; kinds: Record<string, Size>; removed?: Size },
  dryRun = false,
): Report {
  const rows = Object.entries(state.kinds)
    .filter(([, { entries }]) => entries > 0)
    .map(([kind, { entries, bytes }]) => [kind, entries, formatBytes(bytes)]);
  return {
    title: 'Cache',
    subtitle: state.folder,
    verdict: [
      state.removed
        ? `${dryRun ? 'This would remove' : 'Removed'} ${inWords(state.removed)}, leaving ${inWords(state)}.`
        : `It holds ${inWords(state)}.`,
    ],
    notices: [],
    sections:
      rows.length > 0
        ? [{ title: 'By kind', blocks: [{ kind: 'table', columns: ['Kind', 'Entries', 'Size'], rows }] }]
        : [],
  };
}
