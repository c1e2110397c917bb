// How far a run has come and what it has spent, as the viewer's pages show it.
import { costText, counted, withCommas } from '../../src/base/strings.js';
import type { RunUsage } from '../../src/runs/benchmark-run.js';
import { plain } from '../render/html-parts.js';

export interface Standing {
  state: 'running' | 'done' | 'unfinished';
  /** Of cases, times their repeats. `total` is absent until they are all planned. */
  progress?: { done: number; failed: number; total?: number };
  usage: RunUsage;
}

const STATES = { running: 'Running', done: 'Done', unfinished: 'Unfinished' };

function spendOf({ requests, cached, inputTokens, outputTokens, cost, roles }: RunUsage): string[] {
  const unsettled = Object.values(roles).reduce((sum, role) => sum + (role.unsettled ?? 0), 0);
  if (requests + cached + unsettled === 0) return ['no model calls'];
  const open = unsettled > 0 ? `, and up to ${costText(unsettled)} on requests still out` : '';
  return [
    `${cost === null ? 'cost unknown' : `${costText(cost)} spent`}${open}`,
    `${counted(requests, 'request')}${cached > 0 ? `, and ${withCommas(cached)} from the cache` : ''}`,
    ...(inputTokens && outputTokens !== null
      ? [`${withCommas(inputTokens)} tokens in, ${withCommas(outputTokens)} out`]
      : []),
  ];
}

export function standingHtml({ state, progress, usage }: Standing): string {
  const { done = 0, failed = 0, total } = progress ?? {};
  const count =
    total === undefined ? 'its cases are not all chosen' : `${withCommas(done)} of ${withCommas(total)} answered`;
  const facts = [
    ...(state === 'done' ? [] : [count]),
    ...(failed > 0 ? [`${withCommas(failed)} failed`] : []),
    ...spendOf(usage),
  ];
  const bar =
    state === 'running' && total ? `<progress aria-label="Answered" value="${done}" max="${total}"></progress>` : '';
  return `<p class="standing"><strong class="${state}">${STATES[state]}</strong> · ${plain(facts.join(' · '))}</p>${bar}`;
}
