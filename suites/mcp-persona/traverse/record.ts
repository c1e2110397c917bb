import { Stop } from '../../../src/base/errors.js';
import { canonicalJson } from '../../../src/base/json.js';
import type { Log } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import { type Documentation, startServer } from '../servers/real-server.js';
import { type Probe, permittedTools, probeServer, type SeedCall } from './probe.js';

interface Probing {
  server: readonly string[];
  allow: readonly string[];
  skip: readonly string[];
  seeds: readonly SeedCall[];
  passes: number;
  seed: number;
  serverTimeout: number;
}

export interface Recording {
  documentation: Documentation;
  transcript: Probe[];
  /** The probing ran to its end. */
  complete: boolean;
}

/** The journal's types of record. Documentation costs nothing to fetch again. */
export const DOCUMENTATION = 'documentation';
const PROBE = 'probe';
const PROBED = 'probed';

export function recordingIn(journal: Log): Recording | undefined {
  const documentation = journal.get<Documentation>(DOCUMENTATION, '');
  const transcript = [...journal.all<Probe>(PROBE).values()];
  return documentation && { documentation, transcript, complete: journal.get(PROBED, '') !== undefined };
}

/** Probes a server into a job's journal. Probing changes real accounts, so no call that is recorded is made again. */
export async function recordProbes(job: Job, { server: command, serverTimeout, ...plan }: Probing): Promise<void> {
  if (recordingIn(job.journal)?.complete) return;
  const server = await startServer(
    { command: command[0] ?? '', args: command.slice(1) },
    { seconds: serverTimeout, signal: job.signal },
  );
  try {
    const tools = permittedTools(server.documentation.tools, plan);
    job.journal.put(DOCUMENTATION, '', server.documentation);
    if (job.dryRun) return;
    const advance = job.progress('tools probed', tools.length * plan.passes);
    await probeServer({
      ...plan,
      tools,
      onTool: advance,
      async ask(head, index) {
        job.signal.throwIfAborted();
        const kept = job.journal.get<Probe>(PROBE, String(index));
        if (kept && canonicalJson([kept.tool, kept.input]) !== canonicalJson([head.tool, head.input])) {
          throw new Stop("The server's tools have changed since this probing began. Choose another --out.");
        }
        if (kept) return kept;
        const outcome = await server.call(head.tool, head.input);
        job.journal.put(PROBE, String(index), { ...head, ...outcome });
        return outcome;
      },
    });
    job.journal.put(PROBED, '', true);
  } finally {
    await server.close();
  }
}
