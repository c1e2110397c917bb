// The loop between a simulated user and an environment. A conversation is the same loop, with an agent as the
// environment.

export interface Step<Shown, Did> {
  readonly shown: Shown;
  readonly did: Did;
}

/** Who ended a session. One that reached the cap is censored: the user would have gone on. */
export type Ending = 'user' | 'environment' | 'cap';

export interface Session<Shown, Did> {
  readonly steps: readonly Step<Shown, Did>[];
  readonly ended: Ending;
}

export interface Parties<Shown, Did> {
  /** What the environment shows after these steps, or nothing once it has ended the session. */
  show(steps: readonly Step<Shown, Did>[]): Promise<Shown | undefined>;
  act(shown: Shown, steps: readonly Step<Shown, Did>[]): Promise<Did>;
  leaves(did: Did): boolean;
}

/** Plays one session to its end, or to `cap` steps. */
export async function playSession<Shown, Did>(parties: Parties<Shown, Did>, cap: number): Promise<Session<Shown, Did>> {
  const steps: Step<Shown, Did>[] = [];
  while (steps.length < cap) {
    const shown = await parties.show(steps);
    if (shown === undefined) return { steps, ended: 'environment' };
    const did = await parties.act(shown, steps);
    steps.push({ shown, did });
    if (parties.leaves(did)) return { steps, ended: 'user' };
  }
  return { steps, ended: 'cap' };
}
