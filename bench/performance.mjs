// Every figure of docs/performance.md. Run `npm run build` first, on a machine that is doing nothing else.
//
//     node bench/performance.mjs WORK [STUDY]... [--against CHECKOUT] [--scale SHARE] [--times COUNT]
//
// WORK keeps the generated data between calls, and needs about 10 GB. CHECKOUT is another build, which does the same work
// in turn. --scale shrinks the large studies, to try them out, and --times sets the tries behind each median.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildsIn, showRatio, sideBySide } from './builds.mjs';
import { ANSWER_COLUMNS, LOG_COLUMNS, writeAnswers, writeLog } from './logs.mjs';
import { rounded } from './measure.mjs';
import { startMeter } from './tools.mjs';
import { writeTraces } from './traces.mjs';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { against: { type: 'string' }, scale: { type: 'string', default: '1' }, times: { type: 'string' } },
});
const [folder = '', ...chosen] = positionals;
const work = resolve(folder);
const builds = buildsIn(work, flags.against);
const ours = builds.slice(0, 1);

const scaled = (count) => Math.max(2, Math.round(count * Number(flags.scale)));
const inFull = (count) => count.toLocaleString('en');
const study = (name, run, times = 1, among = builds) => sideBySide(among, name, run, Number(flags.times ?? times));

/** Input is made once, and every build reads the same. */
const kept = (name, write) => (existsSync(join(work, name)) ? join(work, name) : write(join(work, name)));
const traces = (users, events = 8143, language = 'en') =>
  kept(`traces-${users}x${events}-${language}`, (out) => writeTraces(out, users, events, language));
const log = (rows, users) => kept(`log-${rows}x${users}.csv`, (file) => writeLog(file, rows, users));

const importing =
  (source, name, ...more) =>
  (build) =>
    build.omni(['import', source, ...more, '--out', build.fresh(name)]);
const official = (build, data) => ['eval', data, '--protocol', 'official', '--no-report', '--out', build.fresh('run')];
const evaluating =
  (name, ...more) =>
  (build) =>
    build.omni([...official(build, build.path(name)), ...more]);

/** The build's own import of the 200 users. */
const MANY = flags.scale === '1' ? 'many' : `many-${scaled(200)}`;
function importMany(among = builds) {
  for (const build of among) if (!existsSync(build.path(MANY))) importing(traces(scaled(200)), MANY)(build);
}

/** Runs a command against a new server, and gives its figures and the server's. */
async function served(build, args, ...serverFlags) {
  const meter = await startMeter(...serverFlags);
  const used = build.omni([...args, '--model', 'openai:m', '--base-url', `${meter.url}/v1`]);
  const stats = await meter.stats();
  meter.stop();
  return [used, stats];
}

const studies = {
  async help() {
    // By the clock alone: the hook that records CPU time would be a tenth of this.
    const timed = (...args) => {
      const began = performance.now();
      execFileSync(process.execPath, args);
      return { seconds: rounded((performance.now() - began) / 1000) };
    };
    await study('omni --help', ({ script }) => timed(script, '--help'), 21);
    await study('node alone', () => timed('--eval', '0'), 21, ours);
  },
  async authors() {
    for (const budget of ['32k', '9400']) {
      for (const isImported of [false, true]) {
        const run = async (build) => {
          build.fresh('cache');
          if (isImported) build.omni(['targets', traces(4)]);
          const [used, { requests }] = await served(build, [...official(build, traces(4)), '--budget', budget]);
          return { ...used, requests };
        };
        await study(`4 users at ${budget}, ${isImported ? 'once imported' : 'with import'}`, run, 7);
      }
    }
    const meter = await startMeter();
    const bare = ({ omni }) =>
      omni([`${meter.url}/v1`, '116', '140000'], { script: join(import.meta.dirname, 'bare.mjs') });
    await study('the libraries alone, with as many requests of that size', bare, 7, ours);
    meter.stop();
  },
  async import() {
    await study(`import ${scaled(20)} users`, importing(traces(scaled(20)), 'few'));
    await study(`import ${scaled(200)} users`, importing(traces(scaled(200)), MANY));
    await study(`evaluate ${scaled(20)} users, truncate`, evaluating('few'));
  },
  async memories(memories = ['truncate', 'ledger', 'rag']) {
    importMany();
    for (const memory of memories) {
      await study(`evaluate ${scaled(200)} users, ${memory}`, evaluating(MANY, '--memory', memory));
      // The same budget then holds the events that it held in 0.1.0, and not three times as many.
      await study('  with --rendering full', evaluating(MANY, '--memory', memory, '--rendering', 'full'), 1, ours);
    }
  },
  'other-memories': () => studies.memories(['none', 'wrong-user', 'summary']),
  async workers() {
    importMany(ours);
    const on = (cores, count) => (build) =>
      build.omni([...official(build, build.path(MANY)), '--workers', count], { cores });
    const one = await study('one worker on one core', on('0', '1'), 1, ours);
    const two = await study('two workers on two cores', on('0,1', '2'), 1, ours);
    console.log(`two are ${rounded(one.seconds / two.seconds)} times as fast`);
  },
  async million() {
    const figures = [];
    for (const users of [scaled(1000), scaled(10_000)]) {
      const name = `${inFull(users * 100)} targets`;
      const [data, first, second] = ['log', 'first', 'second'].map((part) => `million-${users}-${part}`);
      const source = await log(users * 150, users);
      importing(source, data, ...LOG_COLUMNS)(ours[0]);
      const all = ['--users', String(users), '--targets', '100', '--history-share', '0.2', '--no-report'];
      const steps = {
        evaluate: ({ omni, path, fresh }) => omni(['eval', path(data), ...all, '--out', fresh(first)]),
        score: ({ omni, path }) => omni(['score', path(first)]),
        // With a copy, which is as much to read and to pair as another run would be.
        compare({ omni, path, fresh }) {
          cpSync(path(first), fresh(second), { recursive: true });
          return omni(['compare', path(first), path(second)]);
        },
        report: ({ omni, path }) => omni(['report', path(first)]),
      };
      figures.push({});
      for (const [step, take] of Object.entries(steps))
        figures.at(-1)[step] = await study(`${name}, ${step}`, take, 1, ours);
    }
    for (const step of Object.keys(figures[0]))
      showRatio(`ten times the targets, ${step}`, figures[1][step], figures[0][step]);
  },
  async audit() {
    const rows = scaled(1e7);
    const table = await kept(`answers-${rows}.csv`, (file) => writeAnswers(file, rows, scaled(50_000)));
    const run = ({ omni, fresh }) => omni(['audit', table, ...ANSWER_COLUMNS, '--out', fresh('run')]);
    await study(`audit ${inFull(rows)} rows`, run, 1, ours);
  },
  async 'in-flight'() {
    // The last replies leave slots empty, so a run must be long enough for that to be under a fiftieth of it.
    const users = scaled(600);
    for (const build of builds) importing(traces(users, 300), 'crowd')(build);
    for (const budget of ['4k', '32k']) {
      const run = async (build) => {
        build.fresh('cache');
        const args = [...official(build, build.path('crowd')), '--users', String(users), '--budget', budget];
        const [used, { requests, spanMs, mostInFlight }] = await served(
          build,
          [...args, '--concurrency', '256'],
          '--delay',
          '1000',
        );
        const share = (seconds) => rounded((100 * requests) / 256 / seconds);
        return {
          ...used,
          requests,
          'at once': mostInFlight,
          '% of the possible rate': share(spanMs / 1000),
          '% with start-up and scoring': share(used.seconds),
        };
      };
      await study(`256 in flight to a server that takes 1 s, at ${budget}`, run);
    }
  },
  async 'many-users'() {
    for (const users of [scaled(200), scaled(2000)]) {
      await study(`import ${users} users of 300 events`, importing(traces(users, 300), 'crowd'));
      await study('evaluate them all', evaluating('crowd', '--users', String(users)));
    }
  },
  async chinese() {
    for (const build of builds) importing(traces(scaled(20), 8143, 'zh'), 'chinese')(build);
    await study(`evaluate ${scaled(20)} users in Chinese, truncate`, evaluating('chinese'));
  },
  async score() {
    for (const build of builds) build.omni([...official(build, traces(scaled(200), 300)), '--budget', '2k']);
    await study(`score ${inFull(scaled(200) * 30)} targets`, ({ omni, path }) => omni(['score', path('run')]), 3);
  },
  async 'long-user'() {
    await study(`import one user of ${inFull(scaled(150_000))} events`, importing(traces(1, scaled(150_000)), 'long'));
    for (const memory of ['truncate', 'rag', 'ledger'])
      await study(`evaluate that user, ${memory}`, evaluating('long', '--memory', memory));
  },
  async 'one-file'() {
    const [source, file] = [traces(scaled(200)), ours[0].fresh('one.json')];
    writeFileSync(file, '{');
    for (const [place, name] of readdirSync(source).slice(0, scaled(105)).entries())
      appendFileSync(file, (place ? ',' : '') + readFileSync(join(source, name), 'utf8').slice(1, -1));
    appendFileSync(file, '}');
    await study(`import ${scaled(105)} users from one file`, importing(file, 'one'));
    ours[0].fresh('one.json');
  },
  async table() {
    const source = await log(scaled(1e7), scaled(50_000));
    await study(`import ${inFull(scaled(1e7))} CSV rows`, importing(source, 'table', ...LOG_COLUMNS));
  },
};

if (!folder || chosen.some((name) => !Object.hasOwn(studies, name)))
  throw new Error(`Usage: node bench/performance.mjs WORK [${Object.keys(studies).join('|')}]...`);
mkdirSync(work, { recursive: true });
for (const name of chosen.length > 0 ? chosen : Object.keys(studies)) await studies[name]();
