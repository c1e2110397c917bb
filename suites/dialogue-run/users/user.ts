import type { Role, Turn } from '../types.js';

export interface Decision {
  /** Absent where the user goes on. `stopped` claims neither success nor failure. */
  ended?: 'done' | 'gave-up' | 'stopped';
  reason: string;
}

/** Stopping is decided apart from speaking, and only after a reply, so no message is left unanswered. */
export interface User {
  decide(role: Role, turns: readonly Turn[], repeat: number): Promise<Decision>;
  speak(role: Role, turns: readonly Turn[], repeat: number): Promise<string>;
}
