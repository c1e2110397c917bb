import type { Report } from '../../reports/report.js';
import { isJobFolder, readHeader } from '../../src/runs/folder.js';
import { score } from './score.js';

interface ScoredFolder {
  scores: object;
  view(options: { details?: boolean }): Promise<Report>;
}

/** The scores of a run of any benchmark, with their view. */
export async function scoreFolder(folder: string): Promise<ScoredFolder> {
  const kind = isJobFolder(folder) ? readHeader(folder).kind : undefined;
  if (kind === 'persona') {
    const { scorePersonaFolder, personaRunsReport } = await import('../persona/runs.js');
    return { scores: scorePersonaFolder(folder), view: async () => personaRunsReport([folder]) };
  }
  if (kind === 'agent') {
    const { loadAgentRun } = await import('../../suites/mcp-persona/run/run.js');
    const { scoreAgentRun } = await import('../../suites/mcp-persona/run/scores.js');
    const view = async (): Promise<Report> => (await import('../agent/compare.js')).agentFoldersReport([folder]);
    return { scores: scoreAgentRun(loadAgentRun(folder)), view };
  }
  const scores = score(folder);
  return {
    scores,
    view: async (options) => (await import('../../reports/run/scores.js')).scoresReport(scores, options),
  };
}
