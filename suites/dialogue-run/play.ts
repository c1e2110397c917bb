import { randomUUID } from 'node:crypto';
import type { SubjectOf } from '../../engine/benchmark.js';
import { OUTPUT, outputKey, repeatsOf } from '../../engine/records.js';
import { choose } from '../../src/base/errors.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import type { Job } from '../../src/runs/job.js';
import { loadTokenizer } from '../../src/text/tokenizer.js';
import { openJudging } from '../mcp-persona/authors/judging.js';
import { AGENT_ROLE, type AgentReply, type DialogueAgent } from './agents/agent.js';
import { BASELINE_AGENTS } from './agents/baselines.js';
import { modelDialogueAgent, outsideAgent } from './agents/open.js';
import { agentMove, converse, type Sitting } from './converse.js';
import { questionsOn } from './judge.js';
import { rehearsedModel, rehearsedUser, standInAgent } from './rehearsal.js';
import type { DialogueSetup } from './setup.js';
import { openStage, type Place } from './stage.js';
import { type DialogueTypes, MOVE, SESSION } from './storage.js';
import type { Played, Scene } from './types.js';
import { modelUser } from './users/model-user.js';
import { scriptedUser } from './users/scripted.js';
import type { User } from './users/user.js';

async function openUser({ model: endpoint, templates }: DialogueSetup, job: Job): Promise<User> {
  if (!isLanguageModel(endpoint)) return scriptedUser;
  const model = await job.models.model('user', endpoint, { sequential: true });
  const user = modelUser(model, { templates, tokenizer: await loadTokenizer(), log: job.journal });
  return job.dryRun ? rehearsedUser(user) : user;
}

async function openAgent(setup: DialogueSetup, job: Job): Promise<{ agent: DialogueAgent; close?(): Promise<void> }> {
  const { agent: endpoint, tasks } = setup;
  if (endpoint.model.startsWith('baseline:'))
    return { agent: choose('--agent', endpoint.model, BASELINE_AGENTS)(tasks) };
  if (isLanguageModel(endpoint)) {
    const model = await job.models.model(AGENT_ROLE, endpoint, { sequential: true });
    return { agent: modelDialogueAgent(job.dryRun ? rehearsedModel(model) : model, await loadTokenizer()) };
  }
  if (job.dryRun) return { agent: standInAgent };
  const hasWorked = [...job.journal.all(MOVE).keys()].some((key) => key.endsWith(agentMove(0)));
  return outsideAgent(endpoint, setup, job, hasWorked);
}

/** A simulated user and an agent, who meet afresh for each try of a task, and then the judge. */
export async function openDialogues(setup: DialogueSetup, job: Job): Promise<SubjectOf<DialogueTypes>> {
  const { settings } = setup;
  const { journal } = job;
  const user = await openUser(setup, job);
  const judge = setup.judge && (await openJudging(job, setup.judge));
  const stage = await openStage(setup, job);
  const { agent, close } = await openAgent(setup, job);
  const players = { user, agent, cap: settings.turns };

  const mover =
    (session: string): Sitting['move'] =>
    async <T>(name: string, make: () => Promise<T>) => {
      const kept = journal.get<T>(MOVE, `${session}/${name}`);
      if (kept !== undefined) return kept;
      job.signal.throwIfAborted();
      const made = await make();
      journal.put(MOVE, `${session}/${name}`, made);
      return made;
    };

  /** Brings fresh tools to where the kept turns left them. */
  async function restore(session: string, place: Place): Promise<boolean> {
    for (let turn = 0; !job.dryRun; turn++) {
      const reply = journal.get<AgentReply>(MOVE, `${session}/${agentMove(turn)}`);
      if (!reply) break;
      for (const call of reply.calls ?? []) if (!(await place.redo(call))) return false;
    }
    return true;
  }

  async function play(scene: Scene, repeat: number, kept?: string): Promise<Played> {
    const session = kept ?? randomUUID();
    if (!kept) journal.put(SESSION, outputKey(scene.id, repeat), session);
    const played = await stage.visit(scene.id, async (place) =>
      (await restore(session, place))
        ? converse(scene, players, { repeat, session, place, move: mover(session) })
        : undefined,
    );
    if (played?.ended === 'error') job.warn(`The agent broke off a dialogue. ${played.reason}`);
    if (played) return played;
    job.warn('A server gave other results than before the resume, so a dialogue that was cut off began again.');
    return play(scene, repeat);
  }

  const isOwnAgent = setup.agent.model.startsWith('baseline:') || isLanguageModel(setup.agent);
  return {
    // Only this process has the moves of a dialogue that was cut off, and the servers and programs that it started.
    isCopyable: isOwnAgent && !setup.staged && setup.joined.length === 0 && journal.all(MOVE).size === 0,
    width: stage.oneAtATime ? 1 : job.concurrency,
    follow: () => (scene) => (repeat) => play(scene, repeat, journal.get<string>(SESSION, outputKey(scene.id, repeat))),
    async afterwards({ cases }) {
      const points = cases.flatMap((task) =>
        repeatsOf(settings).flatMap((repeat) => {
          const played = journal.get<Played>(OUTPUT, outputKey(task.id, repeat));
          return (played ? questionsOn(task, played) : []).map((ask, index) => ({
            target: task.id,
            repeat,
            index,
            ask,
          }));
        }),
      );
      await judge?.(points);
    },
    close,
  };
}
