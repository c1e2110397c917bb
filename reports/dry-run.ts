import { knownSum, sumBy } from '../src/base/collections.js';
import { costText, counted } from '../src/base/strings.js';
import type { RoleEstimate } from '../src/models/types.js';
import type { Cell, Report } from './report.js';

type Estimate = Omit<RoleEstimate, 'model'>;

export function totalOf(roles: Readonly<Record<string, RoleEstimate>>): Estimate {
  const all = Object.values(roles);
  return {
    requests: sumBy(all, (role) => role.requests),
    cached: sumBy(all, (role) => role.cached),
    inputTokens: sumBy(all, (role) => role.inputTokens),
    outputTokens: sumBy(all, (role) => role.outputTokens),
    inputCost: knownSum(all.map((role) => role.inputCost)),
    cost: knownSum(all.map((role) => role.cost)),
    upperBound: all.some((role) => role.upperBound),
  };
}

function rowOf(name: string, model: string, { requests, cached, inputTokens, outputTokens, cost }: Estimate): Cell[] {
  const price: Cell = cost === null ? 'unknown' : { value: cost, style: 'dollars', digits: cost < 1 ? 4 : 2 };
  return [name, model, requests, cached, inputTokens, outputTokens, price];
}

/** `basis` says what is counted, where later requests rest on replies and the count is a guide and no bound. */
export function dryRunReport(roles: Readonly<Record<string, RoleEstimate>>, basis?: string): Report {
  const total = totalOf(roles);
  const entries = Object.entries(roles);
  const bounded = entries.filter(([, role]) => role.upperBound).map(([name]) => name);
  const unpriced = [...new Set(entries.filter(([, role]) => role.cost === null).map(([, role]) => role.model))];
  const cost = total.cost === null ? 'an unknown cost' : `at most about ${costText(total.cost)}`;
  const isGuide = basis !== undefined && total.requests > 0;
  const [requests, tokens] = [counted(total.requests, 'request'), counted(total.inputTokens, 'input token')];
  const sentence = isGuide
    ? `About ${requests} would be sent, with ${tokens}.`
    : `This would send ${requests} with ${tokens}, for ${cost}.`;
  const rows = entries.map(([name, role]) => rowOf(name, role.model, role));
  return {
    title: 'Dry run: nothing was sent',
    verdict: [entries.length === 0 ? 'This would call no model, and cost nothing.' : sentence],
    notices: [
      ...(isGuide ? [`${basis} --max-cost sets a firm limit.`] : []),
      ...(bounded.length
        ? [`Some prompts rest on replies not yet made, so these figures are an upper bound: ${bounded.join(', ')}.`]
        : []),
      ...(unpriced.length ? [`The price of ${unpriced.join(', ')} is unknown. Give it with --prices FILE.`] : []),
    ],
    sections:
      entries.length === 0
        ? []
        : [
            {
              title: 'Requests',
              blocks: [
                {
                  kind: 'table',
                  columns: ['Role', 'Model', 'To send', 'Cached', 'Input tokens', 'Most output', 'Cost'],
                  rows: rows.length > 1 ? [...rows, rowOf('total', '', total)] : rows,
                  note: 'The cost assumes that every reply fills its cap, and that no prefix is billed at the cached rate.',
                },
              ],
            },
          ],
  };
}
