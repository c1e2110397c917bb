// The servers of one run, real or simulated, offered to each try as one set of tools.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import pLimit from 'p-limit';
import { remembered } from '../../../src/base/collections.js';
import { Failure, InputError, Stop } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import { isObject, isShallow, type Json, type JsonObject } from '../../../src/base/json.js';
import type { Job } from '../../../src/runs/job.js';
import type { Workplace } from '../agents/agent.js';
import type { AuthorsTask } from '../authors/files.js';
import { bareName, stepsOf } from '../authors/servers.js';
import { leavesOf } from '../json-value.js';
import { ToolError } from '../world/tool-error.js';
import { Tree } from '../world/tree.js';
import { type Call, type JoinedApp, type Outcome, refusal } from '../world/world.js';
import type { ServerEntry } from './config.js';
import { freshLaunch, isSetApart } from './fresh.js';
import { startServer } from './real-server.js';
import { maskFor } from './secrets.js';

/** What a try's servers may know of its task. */
export type Placement = Pick<AuthorsTask, 'id' | 'chains' | 'sampled_contexts'>;

export interface FleetSetup {
  servers: readonly ServerEntry[];
  joined: readonly JoinedApp[];
  /** Seconds for one answer of a server. */
  serverTimeout: number;
}

export interface Fleet {
  /** Some server's state may be outside a try's folder, so tries must not overlap. */
  oneAtATime: boolean;
  /** This tool's server is shared, so it still holds what an earlier sitting did. */
  remembers(tool: string): boolean;
  /** The tools that a try of this task is offered. */
  toolsFor(task: Placement): Tool[];
  /** Runs one try on fresh servers. One that hangs or dies is no fault of the agent, and makes it a `Failure`. */
  visit<T>(task: Placement, work: (place: Workplace) => Promise<T>): Promise<T>;
}

interface Running {
  tools: readonly Tool[];
  call(tool: string, input: JsonObject): Promise<Outcome>;
  close(): Promise<void>;
}

interface Member {
  name: string;
  tools: readonly Tool[];
  /** It can be written to, and its entry does not say where that goes. */
  isDoubted: boolean;
  isShared: boolean;
  start(task: Placement): Promise<Running>;
}

/** The journal's type of record for a server that was found to keep a try's writes. */
const KEEPS_STATE = 'keeps-state';

const keepsState = (name: string): string =>
  `The server ${name} keeps what one task wrote, so the next would not start fresh. Put its state under \${OMNI_TRY_DIR} or name it in "copy", and use a new --out. To go on as it is, add "shared": true to its entry.`;

function simulated(app: JoinedApp): Member {
  const { name, tools } = app;
  async function start(): Promise<Running> {
    const tree = new Tree(0);
    app.fill(tree);
    return { tools, call: (tool, input) => app.call(tool, input, tree), close: async () => {} };
  }
  return { name, tools, isDoubted: false, isShared: false, start };
}

async function real(server: ServerEntry, sample: Placement, setup: FleetSetup, job: Job): Promise<Member> {
  const { name, shared: isShared = false } = server;
  const mask = maskFor(setup.servers, (secret) =>
    job.warn(
      `The server ${name} gave out the value of ${secret}, which was masked. If it is no secret, list it under "public".`,
    ),
  );
  async function start({ id, sampled_contexts: contexts }: Placement): Promise<Running> {
    const folder = mkdtempSync(join(tmpdir(), 'omni-try-'));
    const remove = (): void => rmSync(folder, { recursive: true, force: true });
    try {
      const context = Object.entries(contexts ?? {}).find(([each]) => bareName(each) === bareName(name))?.[1] ?? [];
      const { launch, copies } = freshLaunch(server, folder, id, context);
      const started = await startServer(launch, { name, mask, seconds: setup.serverTimeout, signal: job.signal });
      // The agent sees the paths that the task speaks of, which also keeps its prompts the same from run to run.
      const inward = (_: string, part: unknown): unknown =>
        typeof part === 'string' ? copies.reduce((text, [from, to]) => text.replaceAll(from, () => to), part) : part;
      return {
        tools: started.documentation.tools,
        async call(tool, input) {
          const { output, isError } = await started.call(tool, JSON.parse(JSON.stringify(input), inward));
          return { output: copies.reduce((text, [to, from]) => text.replaceAll(from, () => to), output), isError };
        },
        close: () => started.close().finally(remove),
      };
    } catch (error) {
      remove();
      throw error;
    }
  }
  if (!isShared && job.journal.get(KEEPS_STATE, name)) throw new InputError(keepsState(name));
  const first = await start(sample);
  await first.close();
  const { tools } = first;
  const writes = tools.some(({ annotations }) => !annotations?.readOnlyHint);
  const isDoubted = writes && !isShared && !isSetApart(server);
  if (isDoubted && !tools.some(isView))
    job.warn(
      `The server ${name} is started anew for each try, but has no tool that would show whether it keeps state.`,
    );
  if (isShared && writes) job.note(`The server ${name} is shared: a task may find what earlier ones left there.`);
  return { name, tools, isDoubted, isShared: writes && isShared, start };
}

const isView = ({ annotations, inputSchema }: Tool): boolean =>
  annotations?.readOnlyHint === true && !inputSchema.required?.length;

/** What a server shows through the tools that only read, and need no argument. */
async function glance(server: Running): Promise<string> {
  let shown = '';
  for (const { name } of server.tools.filter(isView)) shown += (await server.call(name, {})).output;
  return shown;
}

/** Providers take up to 64 letters, digits, underscores and hyphens. */
function offeredName(server: string, tool: string): string {
  const whole = `${server}__${tool}`;
  return /^[\w-]{1,64}$/.test(whole)
    ? whole
    : `${whole.replace(/[^\w-]/g, '_').slice(0, 57)}_${hashOf(whole).slice(0, 6)}`;
}

/** Starts each server once, so that a broken one is found before anything is spent. */
export async function openFleet(
  job: Job,
  setup: FleetSetup,
  tasks: readonly [Placement, ...Placement[]],
  offer: 'all' | 'needed',
): Promise<Fleet> {
  const uses = (task: Placement, server: string): boolean =>
    stepsOf(task).some((step) => bareName(step.server) === bareName(server));
  const members = setup.joined.map(simulated);
  for (const server of setup.servers) {
    const user = tasks.find((task) => uses(task, server.name));
    if (user || offer === 'all') members.push(await real(server, user ?? tasks[0], setup, job));
  }
  const listed = members.flatMap((member) =>
    // Results are passed on as text, which would break a promise of structured output.
    member.tools.map(({ outputSchema: _, execution: __, ...tool }) => ({
      member,
      tool,
      key: `${bareName(member.name)}:${tool.name}`,
      name: offeredName(member.name, tool.name),
    })),
  );
  const keysOf = (task: Placement): string[] => stepsOf(task).map(({ server, tool }) => `${bareName(server)}:${tool}`);
  const lacking = [...new Set(tasks.flatMap(keysOf))].filter((key) => !listed.some((each) => each.key === key));
  if (lacking.length > 0)
    job.warn(
      `The tasks call tools that their servers do not have, and may be impossible: ${lacking.slice(0, 10).join(', ')}.`,
    );
  const offered = (task: Placement): typeof listed =>
    offer === 'all' ? listed : listed.filter(({ key }) => keysOf(task).includes(key));
  const toolsFor = (task: Placement): Tool[] => offered(task).map(({ tool, name }) => ({ ...tool, name }));

  async function visit<T>(task: Placement, work: (place: Workplace) => Promise<T>): Promise<T> {
    // A call that is made again, on a resume, has the name that it was recorded under.
    const handlers = new Map(
      offered(task).flatMap((each) => [
        [each.name, each],
        [`${each.member.name}:${each.tool.name}`, each],
      ]),
    );
    const running = new Map<Member, Promise<Running>>();
    const doubted = new Map<Member, { before: string; written: string[] }>();
    const calls: Call[] = [];
    let fault: unknown;
    async function start(member: Member): Promise<Running> {
      const server = await remembered(running, member, () => member.start(task));
      if (member.isDoubted && !doubted.has(member)) doubted.set(member, { before: await glance(server), written: [] });
      return server;
    }
    async function dispatch(name: string, input: Json): Promise<Outcome> {
      const handler = handlers.get(name);
      if (!handler) return refusal(new ToolError('not_found', `There is no tool ${name}.`));
      if (!isObject(input) || !isShallow(input))
        return refusal(new ToolError('wrong_type', 'The arguments must be one JSON object.'));
      const { member, tool } = handler;
      const outcome = await (await start(member)).call(tool.name, input);
      if (!tool.annotations?.readOnlyHint) doubted.get(member)?.written.push(...leavesOf(input));
      return outcome;
    }
    async function answer(name: string, input: Json): Promise<Outcome> {
      if (fault) throw fault;
      const outcome = await dispatch(name, input).catch((error: unknown) => {
        fault = error instanceof Stop && !job.signal.aborted ? new Failure(error.message) : error;
        throw fault;
      });
      const handler = handlers.get(name);
      const tool = handler ? `${handler.member.name}:${handler.tool.name}` : name;
      calls.push({ tool, input: isShallow(input) ? input : null, ...outcome, changes: [] });
      return outcome;
    }
    const inTurn = pLimit(1);
    try {
      const place: Workplace = {
        tools: toolsFor(task),
        calls,
        call: (name, input) => inTurn(() => answer(name, input)),
      };
      const result = await work(place).catch((error: unknown) => {
        throw fault ?? error;
      });
      if (fault) throw fault;
      return result;
    } finally {
      // A program may have ended with a call still on its way.
      await inTurn(() => {});
      await Promise.allSettled([...running.values()].map(async (server) => (await server).close()));
      // The try is paid for, so a fault here stops the run and does not lose it.
      for (const [member, seen] of doubted) await checkForgotten(member, task, seen).catch(job.stop);
    }
  }

  /** Stops the run where a new start of the server shows something that only this try wrote. */
  async function checkForgotten(
    member: Member,
    task: Placement,
    seen: { before: string; written: string[] },
  ): Promise<void> {
    const traces = seen.written.filter((text) => text.length >= 4 && !seen.before.includes(text));
    if (traces.length === 0 || !member.tools.some(isView)) return;
    const server = await member.start(task);
    const after = await glance(server).finally(server.close);
    if (!traces.some((text) => after.includes(text))) return;
    job.journal.put(KEEPS_STATE, member.name, true);
    throw new Stop(keepsState(member.name));
  }

  return {
    oneAtATime: members.some(({ isDoubted, isShared }) => isDoubted || isShared),
    remembers: (tool) => members.some(({ name, isShared }) => isShared && tool.startsWith(`${name}:`)),
    toolsFor,
    visit,
  };
}
