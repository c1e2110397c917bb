import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { fileError } from '../base/files.js';
import { readText } from '../base/read.js';

/** A short salt could be guessed, and every id worked back from it. */
const SHORTEST_SALT = 16;

/** The salt in a file, which is made if it is not there. With no file, one that is never kept. */
export function saltFrom(path: string | undefined): string {
  const fresh = randomBytes(32).toString('hex');
  if (path === undefined) return fresh;
  try {
    if (!existsSync(path)) writeFileSync(path, `${fresh}\n`, { mode: 0o600, flag: 'wx' });
  } catch (error) {
    throw fileError(error, path);
  }
  const salt = readText(path).trim();
  if (salt.length < SHORTEST_SALT) {
    throw new InputError(
      `${path} holds under ${SHORTEST_SALT} characters, which could be guessed. Name a new file, and a salt is made.`,
    );
  }
  return salt;
}

export function pseudonymOf(salt: string, kind: 'user' | 'item', id: string): string {
  return `${kind}_${createHmac('sha256', salt).update(`${kind}:${id}`).digest('hex').slice(0, 16)}`;
}
