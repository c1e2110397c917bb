// Runs the same work on this build and on another, in turn, and prints the figures side by side.
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { median } from 'simple-statistics';
import { measure, rounded } from './measure.mjs';
import { OMNI } from './tools.mjs';

const UNITS = { seconds: 's', cpuSeconds: 's of CPU', megabytes: 'MB' };

/** Each build has a folder for its own datasets, runs and cache. */
function buildOf(name, script, folder) {
  if (!existsSync(script)) throw new Error(`${script} does not exist. --against takes the folder of a built checkout.`);
  const path = (entry) => join(folder, entry);
  const omni = (args, options) => measure(folder, args, { script, ...options });
  const fresh = (entry) => {
    rmSync(path(entry), { recursive: true, force: true });
    return path(entry);
  };
  return { name, script, path, omni, fresh };
}

export const buildsIn = (work, against) => [
  buildOf('this build', OMNI, work),
  ...(against ? [buildOf(against, resolve(against, 'bin/omni.js'), join(work, 'against'))] : []),
];

const inWords = (figures, form) =>
  Object.entries(figures)
    .map(([key, value]) => form(value, key))
    .join(', ');

export const show = (name, figures) =>
  console.log(`${name}: ${inWords(figures, (value, key) => `${value} ${UNITS[key] ?? key}`)}`);

export function showRatio(name, figures, base) {
  const ratio = (key) =>
    `${rounded(figures[key] / base[key])} × ${key === 'cpuSeconds' ? 'CPU' : key === 'seconds' ? 'time' : 'memory'}`;
  console.log(
    `${name}: ${Object.keys(UNITS)
      .filter((key) => key in base)
      .map(ratio)
      .join(', ')}`,
  );
}

/** Prints the medians of `times` tries for each build, and gives those of the first. */
export async function sideBySide(builds, name, work, times = 1) {
  const tries = builds.map(() => []);
  for (let time = 0; time < times; time++)
    for (const [place, build] of builds.entries()) tries[place].push(await work(build));
  const [ours, theirs] = tries.map((all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((each) => each[key]))])),
  );
  show(name, ours);
  if (theirs) {
    show(`  ${builds[1].name}`, theirs);
    showRatio('  ours to theirs', ours, theirs);
  }
  return ours;
}
