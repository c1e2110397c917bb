import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors.js';
import { fileError } from '../../base/files.js';
import { hashOf } from '../../base/hash.js';
import { withoutSecrets } from '../../base/secrets.js';
import { providerOf } from '../../models/model-name.js';

const SCRIPT = /\.(py|[cm]?[jt]s|sh|bash|rb|r|jl|pl|lua|php|go|jar)$/i;
const JS_IMPORT = /(?:\bfrom|\bimport|\brequire)[\s(]*['"](\.{1,2}\/[^'"\n]*)['"]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|[^\n#;]+)/gm;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The files of a dotted Python name under a folder: its packages' `__init__.py`, and the module. */
function pythonFiles(folder: string, name: string): string[] {
  const parts = name.split('.').filter(Boolean);
  return parts.flatMap((_, depth) => {
    const path = join(folder, ...parts.slice(0, depth + 1));
    return [`${path}.py`, join(path, '__init__.py')];
  });
}

function importsOf(file: string, roots: readonly string[]): string[] {
  const folder = dirname(file);
  const kind = extname(file).toLowerCase();
  const source = (): string => readFileSync(file, 'utf8');
  if (/^\.[cm]?[jt]s$/.test(kind)) {
    return [...source().matchAll(JS_IMPORT)].flatMap(([, path = '']) =>
      ['', '.js', '.ts', '.json', '/index.js'].map((ending) => resolve(folder, path + ending)),
    );
  }
  if (kind === '.sh' || kind === '.bash') return [folder, '.'].flatMap((base) => namedIn(source(), base));
  if (kind !== '.py') return [];
  return [...source().matchAll(PYTHON_IMPORT)].flatMap(([, dots = '', from = '', names = '']) => {
    const bases = dots ? [join(folder, '../'.repeat(dots.length - 1))] : [folder, ...roots];
    const modules = names.split(',').map((name) => `${from}.${/[\w.]+/.exec(name)?.[0] ?? ''}`);
    return bases.flatMap((base) => modules.flatMap((name) => pythonFiles(base, name)));
  });
}

/** The scripts that a command line names. Other files in it, such as a log, may change without changing the program. */
function namedIn(command: string, folder: string): string[] {
  const words = [...command.matchAll(/"([^"\n]*)"|'([^'\n]*)'|[^\s;&|]+/g)].map(
    ([whole, double, single]) => double ?? single ?? whole,
  );
  return words.flatMap((word, place) => {
    if (words[place - 1] === '-m') return pythonFiles(folder, `${word}.__main__`);
    const isOwnProgram = place === 0 && word.includes('/') && !/(^|\/)(python[\d.]*|node|env|(ba)?sh)$/.test(word);
    return SCRIPT.test(word) || isOwnProgram ? [resolve(folder, word)] : [];
  });
}

/** A plug-in's source: the files that its name or command gives, and the local ones that those import. */
export function pluginFiles(name: string): string[] {
  const entries = name.startsWith('exec:') ? namedIn(name.slice('exec:'.length), '.') : [name];
  const files = new Set(entries.filter(isFile).map((file) => resolve(file)));
  const roots = [resolve('.'), ...[...files].map((file) => dirname(file))];
  for (const file of files) for (const imported of importsOf(file, roots).filter(isFile)) files.add(resolve(imported));
  return [...files];
}

function hashOfPath(path: string): string {
  if (statSync(path).isDirectory()) {
    const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== '__pycache__');
    return hashOf(names.sort().map((name) => [name, hashOfPath(join(path, name))]));
  }
  // In chunks, since it may hold a model's weights.
  const hash = createHash('sha256');
  const chunk = Buffer.allocUnsafe(2 ** 20);
  const file = openSync(path, 'r');
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk))
      hash.update(chunk.subarray(0, length));
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

/** Of the contents alone, so that a plug-in is the same one at any path. `extra` names its other files or folders. */
export function pluginHash(name: string, extra: readonly string[] = []): string {
  // The name is kept in the run's settings, its folder's name and its report.
  if (withoutSecrets(name) !== name) {
    throw new InputError(
      `The plug-in "${withoutSecrets(name)}" is named with a key. Let it read that from its environment.`,
    );
  }
  const hashes = [...pluginFiles(name), ...extra].map((path) => {
    try {
      return hashOfPath(path);
    } catch (error) {
      throw fileError(error, path);
    }
  });
  return hashOf(hashes).slice(0, 16);
}

/** Whether a name is meant as a plug-in: `exec:COMMAND`, or the path of a module. */
export function isPlugin(name: string): boolean {
  return (
    name.startsWith('exec:') ||
    (!providerOf(name) && !name.startsWith('baseline:') && /\.[cm]?[jt]s$|\.py$|^[.~]*\//.test(name))
  );
}
