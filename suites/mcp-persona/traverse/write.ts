import { sumBy } from '../../../src/base/collections.js';
import { shorten } from '../../../src/base/strings.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Documentation } from '../servers/real-server.js';
import type { Outcome } from '../world/world.js';
import { type Replayed, replay } from './fidelity.js';
import type { Probe } from './probe.js';

/** Sends one prompt to the model that writes, and gives its reply. */
export type Ask = (prompt: string) => Promise<string>;

interface Written {
  code: string;
  /** For the first version and each repair, how many of the calls that it saw it got wrong. */
  mismatches: number[];
}

const MAX_SHOWN_LENGTH = 1500;
const MAX_SHOWN_MISMATCHES = 20;

/** Long padding in a probe would cost tokens and teach nothing more than its length. */
const brief = (text: string): string =>
  shorten(
    text.replace(/x{100,}/g, (run) => `xxx…(${run.length} x in all)`),
    MAX_SHOWN_LENGTH,
  );

const resultOf = ({ output, isError }: Outcome): string =>
  `${isError ? 'ERROR' : 'OK'} ${brief(output.replace(/\n\s*/g, ' '))}`;
const callOf = ({ tool, input }: Probe): string => `${tool} ${brief(JSON.stringify(input))}`;

function codeIn(reply: string): string {
  const blocks = [...reply.matchAll(/^```[a-z]*\n([\s\S]*?)^```/gim)].map(([, code = '']) => code);
  return (blocks.findLast((code) => /\bcall\b/.test(code)) ?? reply).trim();
}

function writingPrompt(templates: Templates, { tools, ...server }: Documentation, shown: readonly Probe[]): string {
  return templates.render('simulator-write', {
    ...server,
    tools: tools.map(({ name, description, inputSchema, outputSchema }) =>
      JSON.stringify({ name, description, inputSchema, outputSchema }),
    ),
    hasCalls: shown.length > 0,
    calls: shown.map((probe, index) => ({ number: index + 1, call: callOf(probe), result: resultOf(probe) })),
  });
}

export async function writeFromDocumentation(
  ask: Ask,
  templates: Templates,
  documentation: Documentation,
): Promise<string> {
  return codeIn(await ask(writingPrompt(templates, documentation, [])));
}

/** Writes a simulator, and repairs it while it differs from the calls that it may see. The best version is kept. */
export async function writeFromTranscript(
  ask: Ask,
  templates: Templates,
  {
    documentation,
    transcript,
    repairs,
  }: { documentation: Documentation; transcript: readonly Probe[]; repairs: number },
): Promise<Written> {
  const shown = transcript.filter(({ heldOut }) => !heldOut);
  const task = writingPrompt(templates, documentation, shown);
  const mismatches: number[] = [];
  async function attempt(prompt: string): Promise<{ code: string; wrong: Replayed[]; penalty: number }> {
    const code = codeIn(await ask(prompt));
    const wrong = (await replay(code, shown)).filter(({ sameOutput }) => !sameOutput);
    mismatches.push(wrong.length);
    // A wrong outcome outweighs any number of results that are only worded differently.
    return { code, wrong, penalty: sumBy(wrong, ({ sameOutcome }) => (sameOutcome ? 1 : shown.length + 1)) };
  }
  let best = await attempt(task);
  for (let repair = 1; repair <= repairs && best.wrong.length > 0; repair++) {
    const worstFirst = best.wrong.toSorted((a, b) => Number(a.sameOutcome) - Number(b.sameOutcome));
    const differences = worstFirst.slice(0, MAX_SHOWN_MISMATCHES).map(({ probe, simulated }) => ({
      number: shown.indexOf(probe) + 1,
      call: callOf(probe),
      real: resultOf(probe),
      simulated: 'fault' in simulated ? `STOPPED: the code ${simulated.fault}` : resultOf(simulated),
    }));
    const values = { task, code: best.code, wrong: best.wrong.length, differences, repair };
    const next = await attempt(templates.render('simulator-repair', values));
    if (next.penalty < best.penalty) best = next;
  }
  return { code: best.code, mismatches };
}
