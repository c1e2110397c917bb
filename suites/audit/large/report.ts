import type { Block, Report, Section } from '../../../reports/report.js';
import { reliabilitySection } from '../../../reports/run/reliability.js';
import { scoresReport } from '../../../reports/run/scores.js';
import { notesSection } from '../../../reports/run/settings.js';
import { at, sumBy } from '../../../src/base/collections.js';
import { drawFor } from '../../../src/base/hash.js';
import { counted } from '../../../src/base/strings.js';
import { type AuditScores, auditSummary } from '../report.js';
import type { LargeTable } from './columns.js';
import { gradedIn } from './graded.js';
import type { LargeRun } from './types.js';

/** With this many answers, the intervals of a curve are about as thin as its line. */
const CHARTED_ANSWERS = 300_000;
/** Intervals resample users, so a table with fewer is charted whole. */
const FEWEST_CHARTED_USERS = 1000;

function reliabilityOf(table: LargeTable): Section {
  const { users, asked } = table;
  const stated = sumBy(asked, ({ rows, isChance }) => (isChance ? rows : 0));
  const share = Math.max(CHARTED_ANSWERS / stated, FEWEST_CHARTED_USERS / users.length);
  const charted = new Set(users.filter((user) => drawFor('reliability', user) < share));
  const graded = gradedIn(table, { withIds: false })
    .filter((_, place) => at(asked, place).isChance)
    .map((column) => ({ ...column, rows: column.rows.filter(({ user }) => charted.has(user)) }));
  const section = reliabilitySection(new Map([['Raw', graded]]), 'strict');
  const text = `The curves are of ${counted(charted.size, 'user')}, drawn at random. Every other figure is of all users.`;
  const note: Block[] = charted.size < users.length ? [{ kind: 'text', text }] : [];
  return { ...section, blocks: [...section.blocks, ...note] };
}

export function largeReport(run: LargeRun, scores: AuditScores): Report {
  const summary = auditSummary(scores);
  const [, ...details] = scoresReport(scores, { remarks: false }).sections;
  return { ...summary, sections: [...summary.sections, ...details, reliabilityOf(run.table), notesSection([run])] };
}
