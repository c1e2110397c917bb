import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { packagePath } from '../../src/base/paths.js';

/** What a report's explorer and the viewer share. */
export const EXPLORER_MODULES = ['text', 'dom', 'catalogue', 'find', 'case', 'explore'] as const;

/** Modules of reports/page, as built, joined into one. List each after those that it imports. */
export function pageModule(...names: readonly string[]): string {
  return names
    .map((name) => readFileSync(packagePath('dist', 'reports', 'page', `${name}.js`), 'utf8'))
    .join('\n')
    .replace(/^import .*\n/gm, '');
}

/** The browser build of Vega or Vega-Lite, under its licence, which asks to travel with each copy. */
export function library(name: 'vega' | 'vega-lite'): string {
  const build = dirname(createRequire(import.meta.url).resolve(name));
  const licence = readFileSync(join(build, '..', 'LICENSE'), 'utf8').replaceAll('\r', '');
  const code = readFileSync(join(build, `${name}.min.js`), 'utf8').replace(/^\/\/# sourceMappingURL=.*$/m, '');
  return `/* ${name}\n${licence}*/\n${code}`;
}

export function styleSheet(...names: readonly string[]): string {
  return names.map((name) => readFileSync(packagePath('data', 'report', `${name}.css`), 'utf8')).join('\n');
}
