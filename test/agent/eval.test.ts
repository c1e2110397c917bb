import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { compare } from '../../api/runs.js';
import { jsonLines } from '../../src/base/json.js';
import { type AgentEvalOptions, evaluateAgent } from '../../suites/mcp-persona/run/evaluate.js';
import { BUILT_IN_TASKS, readTasks, toolsOf } from '../../suites/mcp-persona/tasks/task.js';
import { priceFile } from '../models/harness.js';
import { omni, omniJson, ROOT, readLines, scratch } from '../support/omni.js';
import { type Script, type Seen, startServer } from '../support/server.js';

const tasks = readTasks(BUILT_IN_TASKS);
const server = await startServer();
afterAll(() => server.close());

const roundOf = ({ body }: Seen): number => body.messages.filter(({ role }: any) => role === 'assistant').length;
const taskOf = ({ text }: Seen) => tasks.find(({ instruction }) => text.includes(instruction))!;

const solver = (seen: Seen) => {
  const { calls, answer } = taskOf(seen).solution;
  const next = calls[roundOf(seen)];
  return next ? { toolCalls: [{ name: next.tool, arguments: next.input }] } : answer;
};

function evaluate(script: Script, options: AgentEvalOptions = {}, model = 'openai:m') {
  server.script = script;
  server.requests.length = 0;
  const defaults = { limit: 2, cache: false, retries: 0, report: false, out: scratch() };
  return evaluateAgent({ ...defaults, model: { model, baseUrl: server.url }, ...options });
}

describe('the baselines', () => {
  it('score 100 and 0 on every task, and are compared and reported', async () => {
    const cwd = scratch();
    const oracle = await omniJson(['agent', 'eval', '--out', 'oracle', '--no-report'], { cwd });
    expect(oracle).toMatchObject({
      tasks: tasks.length,
      checkpoint_accuracy: 100,
      success: 100,
      execution_accuracy: 100,
    });
    const { scores } = await evaluateAgent({
      model: { model: 'baseline:idle' },
      out: join(cwd, 'idle'),
      report: false,
    });
    expect(scores).toMatchObject({ tasks: tasks.length, checkpoint_accuracy: 0, success: 0, execution_accuracy: 0 });

    const { standings } = await compare([join(cwd, 'idle'), join(cwd, 'oracle')]);
    expect(standings).toMatchObject([{ name: 'oracle' }, { name: 'idle', behind: { difference: -100 } }]);
    expect((await omni(['report', 'oracle', 'idle', '--out', 'both.md'], { cwd })).code).toBe(0);
    const report = readFileSync(join(cwd, 'both.md'), 'utf8');
    for (const words of ['Cost against accuracy', 'Skipped a look-up', 'Change: create email', '| missed |'])
      expect(report).toContain(words);
  });

  it('refuse a task that its own solution fails', async () => {
    const file = join(scratch(), 'tasks.jsonl');
    writeFileSync(file, jsonLines([{ ...tasks[0], seed: 99 }]));
    await expect(evaluateAgent({ tasks: file, out: scratch() })).rejects.toThrow(
      /task task-1-001: its solution's call/,
    );
  });
});

describe('a model as the agent', () => {
  it.each(['openai:m', 'anthropic:m'])('%s calls tools until it replies, and its cost is counted', async (model) => {
    const prices = join(scratch(), 'prices.json');
    writeFileSync(prices, JSON.stringify({ models: { [model]: { input: 1, output: 2 } } }));
    const usage = { input: 1000, output: 10 };
    const script = (seen: Seen) => {
      const reply = solver(seen);
      return { ...(typeof reply === 'string' ? { text: reply } : reply), usage };
    };
    const { scores } = await evaluate(script, { prices }, model);
    const rounds = (tasks[0]!.solution.calls.length + tasks[1]!.solution.calls.length + 2) / 2;
    expect(scores).toMatchObject({ success: 100, perTry: { rounds, inputTokens: 1000 * rounds } });
    expect(scores!.perTry.cost).toBeCloseTo(0.00102 * rounds, 6);
  });

  it('gets bad arguments back as tool errors, and stops at 20 rounds', async () => {
    const bad = [
      { name: 'notes_get', arguments: '{"note_id": ' },
      { name: 'notes_get', arguments: '[1]' },
      { name: 'no_such_tool', arguments: {} },
    ];
    const { run, state } = await evaluate(() => ({ toolCalls: bad }), { limit: 1 });
    expect([state, server.requests.length]).toEqual(['done', 20]);
    expect(run!.results[0]!.tries[0]).toMatchObject({ ending: 'round-limit', grade: { success: false } });
    expect(server.requests[1]!.text).toMatch(/wrong_type.*\n.*wrong_type.*\n.*not_found/);
  });

  it('leaves a try unanswered where the provider fails, and resumes it without paying twice', async () => {
    const out = scratch();
    const failing = (seen: Seen) => (taskOf(seen) === tasks[1] && roundOf(seen) === 2 ? { status: 500 } : solver(seen));
    const first = await evaluate(failing, { out, prices: priceFile() });
    expect(first).toMatchObject({
      state: 'failed',
      // What the open try has cost is not the answered one's.
      scores: { coverage: { asked: 2, answered: 1 }, unanswered: [tasks[1]!.id], perTry: { cost: null } },
    });
    expect(await evaluate(solver, { out })).toMatchObject({ state: 'done', scores: { success: 100, unanswered: [] } });
    expect(server.requests.length).toBe(tasks[1]!.solution.calls.length - 1);
    await expect(evaluate(solver, { out, tools: 'needed' })).rejects.toThrow('--tools');
  });

  it('counts an overflowing context as a failure, and a silent end after the work as a success', async () => {
    const overflow = { status: 400, error: { code: 'context_length_exceeded', message: 'Too long.' } };
    const lost = await evaluate((seen) => (roundOf(seen) > 0 ? overflow : solver(seen)), { limit: 1 });
    expect(lost.scores).toMatchObject({ success: 0, unanswered: [], failures: { 'lost-thread': 1 } });
    const silent = await evaluate((seen) => (typeof solver(seen) === 'string' ? { text: '' } : solver(seen)), {
      limit: 1,
    });
    expect(silent.scores?.success).toBe(100);
  });

  it('is tried in a fresh world for each repeat', async () => {
    let begun = 0;
    const flaky = (seen: Seen) => (roundOf(seen) === 0 && ++begun === 2 ? 'I give up.' : solver(seen));
    const { scores } = await evaluate(flaky, { limit: 1, repeats: 3 });
    expect(scores!.passK.map(({ value }) => value)).toEqual([66.67, 33.33, 0]);
  });

  it('is told only what each ablation allows', async () => {
    const firstRequest = async (options: AgentEvalOptions) => {
      await evaluate(() => 'No.', { limit: 1, ...options });
      const [{ body, text }] = server.requests as [Seen];
      return { tools: body.tools.map((tool: any) => tool.function.name), text };
    };
    const plain = await firstRequest({});
    const varied = await firstRequest({ tools: 'needed', guide: true, distractors: 5 });
    expect(plain.tools.length).toBeGreaterThanOrEqual(40);
    expect(varied.tools.sort()).toEqual(toolsOf(tasks[0]!).sort());
    expect([plain, varied].map(({ text }) => text.includes('How these apps work'))).toEqual([false, true]);
    expect(varied.text.split('\n\n').length - plain.text.split('\n\n').length).toBe(6);
    expect(varied.text).not.toMatch(/_[\da-f]{10}|\{\{/);
  });

  it('sends nothing in a dry run, and counts the rounds of the solution', async () => {
    const { estimate } = await evaluate(solver, { limit: 1, dryRun: true });
    expect([server.requests.length, estimate?.agent?.requests]).toEqual([0, tasks[0]!.solution.calls.length + 1]);
    // Every round carries the tools, which outweigh the messages.
    expect(estimate!.agent!.inputTokens / estimate!.agent!.requests).toBeGreaterThan(4000);
  });
});

describe('an outside program as the agent', () => {
  const program = `"${process.execPath}" "${join(ROOT, 'test/agent/programs/agent.mjs')}" "${BUILT_IN_TASKS}"`;
  const short = tasks.find(({ solution }) => solution.calls.length === 2 && solution.answer === 'Done.')!;
  const run = (command: string, options: AgentEvalOptions = {}) =>
    evaluateAgent({ model: { model: `exec:${command}` }, ids: [short.id], report: false, out: scratch(), ...options });

  it.each(['stdio', 'http'])('does a task over %s', async (via) => {
    expect((await run(`${program} ${via}`)).scores).toMatchObject({ success: 100, perTry: { calls: 2, cost: null } });
  });

  it('fails a try where it crashes or hangs, and says why', async () => {
    const crashed = await run('echo "Error: no luck" >&2; exit 3');
    expect(crashed.scores).toMatchObject({ success: 0, unanswered: [], failures: { 'agent-error': 1 } });
    expect(readLines(join(crashed.folder, 'tries.jsonl'))[0].detail).toMatch(/exit code 3.*no luck/);
    expect((await run('sleep 60', { agentTimeout: 0.2 })).run?.results[0]?.tries[0]?.ending).toBe('timed-out');
  });

  it('is not waited for once it has exited, although a helper holds its output open', async () => {
    const helper = `require('child_process').spawn('sleep', ['20'], { detached: true, stdio: 'inherit' })`;
    const { run: made } = await run(`"${process.execPath}" -e "console.log(${helper}.pid); process.exit()"`);
    // This throws if the helper has run its course.
    expect(process.kill(Number(made!.results[0]!.tries[0]!.answer))).toBe(true);
  });

  it('is refused where the command does not exist', async () => {
    await expect(run('no-such-agent-program')).rejects.toThrow(/did not start/);
  });
});

describe.skipIf(!process.env.OMNI_TEST_SERVER)('on a real model server', () => {
  it('takes the tools, and a try comes to an end', async () => {
    const model = {
      model: `openai:${process.env.OMNI_TEST_MODEL}`,
      baseUrl: process.env.OMNI_TEST_SERVER,
      maxTokens: 48,
    };
    const short = tasks.find(({ solution }) => solution.calls.length === 2)!;
    const options = { ids: [short.id], tools: 'needed', rounds: 2, report: false, out: scratch() } as const;
    const { state, scores } = await evaluateAgent({ model, ...options });
    expect([state, scores?.coverage.answered]).toEqual(['done', 1]);
    expect(scores?.perTry.inputTokens).toBeGreaterThan(50);
  });
});
