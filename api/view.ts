import { existsSync } from 'node:fs';
import type { z } from 'zod';
import { serveRuns, type Viewer } from '../engine/viewer/server.js';
import { door, optional, Text, wholeNumber } from '../src/base/options.js';
import { benchmarkFor, isBenchmark } from '../suites/index.js';

export type { Viewer };

const ViewOptions = optional({
  /** A folder of runs, or one run. By default `runs`, or else the current folder. */
  folder: Text,
  /** 0 takes any that is free. By default 7664, or any if that is taken. */
  port: wholeNumber(0, 65535),
});

/** Serves a folder's runs to a browser on this machine, until it is closed. */
async function start({ folder, port }: z.infer<typeof ViewOptions> = {}): Promise<Viewer> {
  const registry = async (kind: string) => (isBenchmark(kind) ? benchmarkFor(kind) : undefined);
  return serveRuns(folder ?? (existsSync('runs') ? 'runs' : '.'), port, registry);
}

export const startViewer = door('startViewer', { options: ViewOptions }, start);
