import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluateAgent, generateAgentTasks } from '../../api/agent/index.js';
import { jsonLines } from '../../src/base/json.js';
import { generateTasks } from '../../suites/mcp-persona/generate/generate.js';
import { WRITE_GOALS } from '../../suites/mcp-persona/generate/graph.js';
import { literalsOf } from '../../suites/mcp-persona/generate/reword.js';
import { appsOf, BUILT_IN_TASKS, readTasks, toolsOf } from '../../suites/mcp-persona/tasks/task.js';
import { TOOLS } from '../../suites/mcp-persona/world/world.js';
import { omniJson, readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';

describe('the built-in tasks', () => {
  const tasks = readTasks(BUILT_IN_TASKS);

  it('are what the generator makes from its defaults', async () => {
    const made = await generateTasks({ count: 120, people: 30, seed: 1 });
    expect(jsonLines(made)).toBe(readFileSync(BUILT_IN_TASKS, 'utf8'));
  });

  it('are at least 50, a third of them across apps, and use every kind of write', () => {
    expect(tasks.length).toBeGreaterThanOrEqual(50);
    expect(tasks.filter((task) => appsOf(task).length > 1).length).toBeGreaterThanOrEqual(tasks.length / 3);
    const used = new Set(tasks.flatMap(toolsOf));
    expect(WRITE_GOALS.filter(({ tool = '' }) => !used.has(tool))).toEqual([]);
  });

  it('differ, name no id or address, chain their calls and use a personal tool', () => {
    expect(new Set(tasks.map(({ instruction }) => instruction)).size).toBe(tasks.length);
    for (const task of tasks) {
      expect(task.instruction).not.toMatch(/_[\da-f]{10}|@|undefined/);
      expect(task.solution.calls.length).toBeGreaterThanOrEqual(2);
      expect(toolsOf(task).some((tool) => !TOOLS.get(tool)!.public)).toBe(true);
    }
  });
});

describe('omni agent generate', () => {
  it('writes tasks that the oracle solves, and does not overwrite other tasks', async () => {
    const cwd = scratch();
    const summary = await omniJson(['agent', 'generate', '--count', '8', '--seed', '500'], { cwd });
    expect(summary).toMatchObject({ file: 'tasks.jsonl', tasks: 8, people: 2 });
    const file = join(cwd, 'tasks.jsonl');
    expect((await evaluateAgent({ tasks: file, out: scratch(), report: false })).scores).toMatchObject({
      tasks: 8,
      success: 100,
    });
    await expect(generateAgentTasks({ count: 2, out: file })).rejects.toThrow('--force');
  });

  it("takes a model's wording only where it keeps the literals and the meaning", async () => {
    const originals = (await generateTasks({ count: 3, people: 1, seed: 7 })).map(({ instruction }) => instruction);
    const [kept, lossy, drifted] = originals as [string, string, string];
    expect(literalsOf(lossy)).not.toEqual([]);
    const server = await startServer(({ text }) => {
      if (text.includes('<second>')) return text.includes(drifted) ? 'No' : 'Yes';
      return text.includes(lossy) ? 'Just deal with it.' : `Hi! ${originals.find((each) => text.includes(each))}`;
    });
    const cwd = scratch();
    const flags = ['--count', '3', '--seed', '7', '--model', 'openai:wordsmith', '--base-url', server.url];
    expect(await omniJson(['agent', 'generate', ...flags], { cwd })).toMatchObject({ reworded: 1 });
    await server.close();
    expect(readLines(join(cwd, 'tasks.jsonl')).map((task) => task.instruction)).toEqual([
      `Hi! ${kept}`,
      lossy,
      drifted,
    ]);
  });
});

describe('a task file', () => {
  const [task] = readLines(BUILT_IN_TASKS);
  const fileOf = (text: string) => {
    const file = join(scratch(), 'tasks.jsonl');
    writeFileSync(file, text);
    return file;
  };

  it.each([
    ['', /holds no tasks/],
    [jsonLines([task, task]), /line 2 repeats an id/],
    [jsonLines([{ ...task, version: 2 }]), /format version 2/],
    [jsonLines([{ ...task, checkpoints: [] }]), /line 1, at checkpoints/],
    [jsonLines([{ ...task, checkpoints: task.checkpoints.slice(0, -1) }]), /feeds an id that no checkpoint has/],
  ])('is refused with the place and the fix (%#)', (text, message) => {
    expect(() => readTasks(fileOf(text))).toThrow(message);
  });

  it('may be a JSON array', () => {
    expect(readTasks(fileOf(JSON.stringify([task], null, 2)))).toEqual(readTasks(BUILT_IN_TASKS).slice(0, 1));
  });
});
