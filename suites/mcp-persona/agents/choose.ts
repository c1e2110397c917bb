import { OUTPUT } from '../../../engine/records.js';
import { choose } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { isLanguageModel, providerOf } from '../../../src/models/model-name.js';
import type { Endpoint } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import { isPlugin, namedFilesHash, pluginHash } from '../../../src/simulators/plugins/files.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import type { Agent, Finish } from './agent.js';
import { BASELINES } from './baselines.js';
import { modelAgent, rehearsal } from './model-agent.js';
import { programAgent } from './program-agent.js';

/** The command in a name such as `exec:python3 agent.py`. */
export function commandOf(name: string): string | undefined {
  return /^exec:(.*\S.*)$/s.exec(name)?.[1];
}

/** Refuses a name that is no agent, before any folder is made. */
export function checkAgentName(name: string): void {
  if (commandOf(name) || providerOf(name)) return;
  choose<unknown>('--model', name, { ...BASELINES, 'openai:NAME': 0, 'anthropic:NAME': 0, 'exec:COMMAND': 0 });
}

/** Of a program's source and the files that its command names. Other agents have none. */
export function programHash(name: string): string | undefined {
  const bare = withoutSecrets(name);
  return isPlugin(name) ? hashOf([pluginHash(bare), namedFilesHash([[bare]])]).slice(0, 16) : undefined;
}

/** The agent, and for a model the stand-in that a dry run counts with. */
export async function agentsFor(
  job: Job,
  { endpoint, settings, agentTimeout }: { endpoint: Endpoint; settings: { rounds: number }; agentTimeout: number },
): Promise<{ agent: Agent; standIn?: Agent }> {
  const command = commandOf(endpoint.model);
  if (command)
    return { agent: programAgent(command, { rounds: settings.rounds, seconds: agentTimeout, signal: job.signal }) };
  if (!isLanguageModel(endpoint)) return { agent: choose('--model', endpoint.model, BASELINES) };
  const [model, tokenizer] = [await job.models.model('agent', endpoint, { sequential: true }), await loadTokenizer()];
  return { agent: modelAgent(model, tokenizer, settings.rounds), standIn: rehearsal(model, tokenizer) };
}

/** A program that never once worked has probably been mended since. Otherwise a crash stands, or reruns would flatter it. */
export function hasNeverWorked({ journal }: Job): boolean {
  return [...journal.all<Finish>(OUTPUT).values()].every(
    ({ ending }) => ending === 'crashed' || ending === 'timed-out',
  );
}
