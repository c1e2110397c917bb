import { omni } from '../../support/omni.js';
import { type Script, startServer } from '../../support/server.js';

/** A server's address is part of a run's settings and of each key in the cache, so it has to be the same for ever. */
const PORT = 18_417;

export const serve = (script?: Script) => startServer(script, PORT);

/** A command that a release ran, as a later one runs it again. */
export interface Step {
  command: string;
  /** The fields that it printed, less those of an earlier step of the same command. */
  fields: string;
}

/** Runs a command in a folder that holds its own cache. `+NAME` is an output that a replay writes afresh, beside the first. */
export function runIn(cwd: string, command: string, { again }: { again: boolean }) {
  const words = (command.match(/"[^"]*"|\S+/g) ?? []).map((word) =>
    word
      .replaceAll('"', '')
      .replace(/^\+/, again ? 'again-' : '')
      .replace(/^URL$/, `http://127.0.0.1:${PORT}/v1`),
  );
  return omni(words, { cwd, env: { OMNI_CACHE_DIR: `${cwd}/cache` } });
}
