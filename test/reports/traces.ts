import { seeded } from '../../src/base/random.js';
import { hour, type Traces, video, writeTraces } from '../support/traces.js';

/** Users `person_00` and on, each with `history` videos in September and 30 in October. Half of them like most. */
export function writeViewers(
  options: { users?: number; history?: (user: number) => number; caption?: string; file?: string } = {},
) {
  const { users = 12, history = () => 40, caption = 'a private caption', file } = options;
  const traces: Traces = {};
  for (let user = 0; user < users; user++) {
    const random = seeded('viewer', user);
    const watch = (at: number) =>
      video(
        hour(at),
        `${caption} ${user}-${at}`,
        ...(random() < (user % 2 ? 0.9 : 0.05) ? ['like', 'share', 'comment'] : []),
      );
    const hours = [...Array(history(user)).keys(), ...Array.from({ length: 30 }, (_, index) => 730 + index)];
    traces[`person_${String(user).padStart(2, '0')}`] = hours.map(watch);
  }
  return writeTraces(traces, file);
}
