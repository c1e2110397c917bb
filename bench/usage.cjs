// measure.mjs loads this into every Node.js process of a command. Each one writes down what it has used.
const { readFileSync, renameSync, writeFileSync } = require('node:fs');

/** On Linux, a child's `maxRSS` starts from its parent's size. */
const peakKilobytes = (usage) =>
  process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
    : usage.maxRSS;

function record(ended) {
  const usage = process.resourceUsage();
  const file = `${process.env.USAGE_FOLDER}/${process.pid}`;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  writeFileSync(file, JSON.stringify({ cpuSeconds, kilobytes: peakKilobytes(usage), ended }));
  renameSync(file, `${file}.json`);
}

if (require('node:worker_threads').isMainThread) {
  // A process that a signal ends has no last word.
  record(false);
  setInterval(record, 500, false).unref();
  process.on('exit', () => record(true));
}
