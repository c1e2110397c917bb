import { counted } from '../../src/base/strings.js';
import type { RoleEstimate } from '../../src/models/types.js';
import { dryRunReport, totalOf } from '../dry-run.js';
import type { Report } from '../report.js';

/** A dry run whose later requests rest on replies, so that its count is a guide and no bound. `basis` says what it counts. */
export function agentDryRun(
  roles: Readonly<Record<string, RoleEstimate>>,
  basis: string,
): { data: object; report: Report } {
  const total = totalOf(roles);
  const report = dryRunReport(roles);
  const data = { dryRun: true, ...total, basis, roles };
  if (total.requests === 0) return { data, report };
  const verdict = `About ${counted(total.requests, 'request')} would be sent, with ${counted(total.inputTokens, 'input token')}.`;
  return {
    data,
    report: { ...report, verdict: [verdict], notices: [`${basis} --max-cost sets a firm limit.`, ...report.notices] },
  };
}
