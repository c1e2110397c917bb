import { describe, expect, it, vi } from 'vitest';
import { simulate } from '../../suites/mcp-persona/simulators/simulate.js';

const run = (body: string, state = {}) =>
  simulate(`const initialState = {}; function call(state, tool, args) { ${body} }`, { state, tool: 't', input: {} });

describe('the sandbox', () => {
  it.each([
    ['a loop', 'for (;;) {}', /too long/],
    ['a loop that catches its interrupt', 'for (;;) { try { for (;;) {} } catch {} }', /too long/],
    ['large allocations', 'const all = []; for (;;) all.push(new Uint8Array(1e7));', /memory/],
    ['small allocations', 'let list = null; for (;;) list = [list, new ArrayBuffer(5000)];', /memory/],
    ['recursion', 'return call(state, tool, args) + 1;', /stack/],
    ['a huge result', 'return "x".repeat(9e6);', /too large/],
  ])('stops %s, and then works again', async (_, body, fault) => {
    expect(await run(body)).toEqual({ fault: expect.stringMatching(fault) });
    expect(await run('return 1 + 1;')).toMatchObject({ output: '2' });
  });

  it('stops a loop inside native code at its 10 seconds, here cut short', async () => {
    const soon = AbortSignal.timeout(300);
    const deadline = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(soon);
    expect(await run('return Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1);')).toEqual({
      fault: 'ran too long',
    });
    expect(deadline).toHaveBeenLastCalledWith(10_000);
    deadline.mockRestore();
    expect(await run('return 1 + 1;')).toMatchObject({ output: '2' });
  });

  it('cuts what the code throws, since a fault goes into prompts', async () => {
    const thrown = await simulate('throw { name: "x".repeat(1e6), message: "y".repeat(1e6) };', {});
    expect(JSON.stringify(thrown).length).toBeLessThan(400);
  });

  it('has no way to files, the network or the host', async () => {
    const names = ['process', 'require', 'fetch', 'std', 'os', 'XMLHttpRequest', 'WebAssembly', 'setTimeout'];
    const found = `return ${JSON.stringify(names)}.filter((name) => name in args.constructor.constructor('return this')());`;
    expect(await run(found)).toMatchObject({ output: '[]', isError: false });
  });

  it('keeps only the state, and not even that after a refusal', async () => {
    const count = 'globalThis.n = (globalThis.n ?? 0) + 1; state.n += 1; return globalThis.n;';
    for (const n of [1, 2])
      expect(await run(count, { n })).toEqual({ output: '1', isError: false, state: { n: n + 1 } });
    expect(await run('state.n = 9; throw new Error("No.");', { n: 1 })).toEqual({
      output: 'No.',
      isError: true,
      state: { n: 1 },
    });
  });

  it('has a fixed clock and fixed dice', async () => {
    const draw = 'return [new Date().toISOString(), Math.random()];';
    expect(await run(draw)).toEqual(await run(draw));
    expect(await run(draw)).toMatchObject({ output: expect.stringContaining('2026-03-09T09:00') });
  });

  it('tells code that does not load from a refusal', async () => {
    expect(await simulate('Sorry, I cannot.', { tool: 't' })).toEqual({
      fault: expect.stringContaining('SyntaxError'),
    });
    expect(await simulate('const initialState = {};', { tool: 't' })).toEqual({
      fault: expect.stringContaining('call'),
    });
  });
});
