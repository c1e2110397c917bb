// The program that a run starts for each of its workers.

import { serve } from '../engine/workers/serve.js';
import { owningProcess } from '../src/base/own-process.js';
import { benchmarkFor } from './index.js';

await owningProcess(() => serve(benchmarkFor));
// A plug-in's timer or socket must not keep a worker after its run.
process.exit();
