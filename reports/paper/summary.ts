import { basename, dirname } from 'node:path';
import { counted, shellWord } from '../../src/base/strings.js';
import type { LatexFolder } from '../render/latex-folder.js';
import type { Report } from '../report.js';
import type { Missing } from './runs.js';

export interface Paper extends LatexFolder {
  /** What OmniBehavior shows and this does not, with how to get it. */
  missing: Missing[];
  notices: string[];
}

/** What a terminal says of the files. */
export function paperSummary({ document, engine, exhibits, stale, missing, notices }: Paper): Report {
  const count = (kind: string): string => counted(exhibits.filter((each) => each.kind === kind).length, kind);
  const list = (title: string, lines: readonly string[]): Report['sections'] =>
    lines.length > 0 ? [{ title, blocks: [{ kind: 'code', text: lines.join('\n') }] }] : [];
  return {
    title: `${count('table')} and ${count('figure')}`,
    verdict: [`To see them all, run: cd ${shellWord(dirname(document))} && ${engine} ${basename(document)}`],
    notices,
    sections: [
      ...list(
        'To \\input',
        exhibits.map(({ file }) => file),
      ),
      ...list('From an earlier command, and not brought up to date', stale),
      ...(missing.length > 0
        ? [
            {
              title: 'Not made',
              blocks: missing.map(({ what, fix }) => ({ kind: 'text', text: `${what}. ${fix}` }) as const),
            },
          ]
        : []),
    ],
  };
}
