// How far to trust the check of sessions, what a rollout costs, and the built-in simulator on real logs.
//   node bench/sessions.mjs worlds [--seeds 20] [--users 100] [--only perfect]
//   node bench/sessions.mjs scale [--only module]
//   node bench/sessions.mjs real DATASET... [--split test|all]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { importData, rollout } from '../dist/api/index.js';
import { measure } from './measure.mjs';
import { COLUMNS, SIMULATORS, sessionLog, WORLDS } from './session-worlds.mjs';

const PLANTED = fileURLToPath(new URL('session-worlds.mjs', import.meta.url));
const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { ...text, default: '20' },
    users: { ...text, default: '100' },
    from: { ...text, default: '1001' },
    only: text,
    split: { ...text, default: 'test' },
  },
});
const scratch = mkdtempSync(join(tmpdir(), 'omni-sessions-'));
const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
const head = (cells) => [cells, cells.map(() => '---')].forEach(row);

async function worldOf(options, columns) {
  const [file, out] = [join(scratch, 'log.csv'), join(scratch, 'world')];
  writeFileSync(file, sessionLog(options));
  await importData(file, { out, ...COLUMNS, ...columns });
  return out;
}

async function scoresOf(options) {
  const out = join(scratch, 'run');
  rmSync(out, { recursive: true, force: true });
  const { scores, state, reason } = await rollout({ out, report: false, workers: 1, ...options });
  if (state !== 'done') throw new Error(reason);
  return scores;
}

async function worlds() {
  const names = values.only?.split(';') ?? Object.keys(SIMULATORS);
  const found = [];
  for (const [place, [world, law]] of Object.entries(WORLDS).entries()) {
    for (let count = 0; count < Number(values.seeds); count++) {
      const seed = Number(values.from) + 1000 * place + count;
      // A world of single visits gets as many sessions as the others.
      const data = await worldOf({ ...law, seed, users: Number(values.users) * (law.sessions ? 4 / law.sessions : 1) });
      for (const name of names) {
        const oneStep = name.startsWith('perfect') || name.includes('likes');
        const { verdict, sessions } = await scoresOf({
          data,
          seed,
          oneStep,
          model: PLANTED,
          modelOptions: { name, patience: law.patience },
        });
        found.push({
          world,
          name,
          finding: verdict.checks.sessions.finding,
          isWorse: sessions.worseFree?.length > 0,
          oneStep,
        });
      }
    }
  }
  const share = (some, test) => `${Number(((100 * some.filter(test).length) / some.length).toFixed(1))}%`;
  const isNamed = ({ finding }) => finding === 'fault';
  head(['Simulator', ...Object.keys(WORLDS), 'All', 'Called fit', 'Worse running free']);
  for (const name of names) {
    const own = found.filter((each) => each.name === name);
    const byWorld = Object.keys(WORLDS).map((world) =>
      share(
        own.filter((each) => each.world === world),
        isNamed,
      ),
    );
    row([
      name,
      ...byWorld,
      share(own, isNamed),
      share(own, ({ finding }) => finding === 'close'),
      own[0].oneStep ? share(own, ({ isWorse }) => isWorse) : '',
    ]);
  }
}

/** Each takes about 100,000 simulated steps. */
const LARGE = {
  module: { users: 500, flags: ['--model', PLANTED, '--model-option', 'name=never leaves'] },
  'built-in': { users: 5800, flags: ['--no-one-step'], columns: { amounts: undefined, hide: ['seconds'] } },
};

async function scale() {
  head(['Simulator', 'Simulated steps', 'CPU seconds', 'Peak MB']);
  for (const name of values.only?.split(';') ?? Object.keys(LARGE)) {
    const { users, flags, columns } = LARGE[name];
    const [data, out] = [await worldOf({ users }, columns), join(scratch, name)];
    const { cpuSeconds, megabytes } = measure(scratch, ['rollout', data, ...flags, '--workers', '1', '--out', out]);
    const { steps } = JSON.parse(readFileSync(join(out, 'scores.json'), 'utf8')).sessions;
    row([name, steps, cpuSeconds, megabytes]);
  }
}

async function real() {
  const figure = (value, interval) =>
    `${value?.toFixed(2)}${interval ? ` (${interval.map((end) => end.toFixed(2)).join(' to ')})` : ''}`;
  head(['Data', 'Users', 'Sessions', 'Simulator', 'Real length', 'Simulated length', 'Skill', 'Finding']);
  for (const data of positionals.slice(1)) {
    for (const name of ['adaptive', 'population', 'user-rate']) {
      const { users, sessions, skill, intervals, verdict } = await scoresOf({
        data,
        model: `baseline:${name}`,
        split: values.split === 'all' ? undefined : values.split,
        sessions: 'all',
      });
      const { length } = sessions;
      const { finding, faults } = verdict.checks.sessions;
      row([
        basename(data),
        users,
        sessions.played,
        name,
        figure(length.real),
        figure(length.simulated, length.intervals.simulated),
        figure(skill, intervals.skill),
        faults[0]?.text ?? finding,
      ]);
    }
  }
}

try {
  await { worlds, scale, real }[positionals[0] ?? 'worlds']();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
