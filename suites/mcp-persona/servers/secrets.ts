// A server may echo what it was started with, and all that it says is sent to a model and saved.

import { jsonOrNothing } from '../../../src/base/json.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { leavesOf } from '../json-value.js';
import type { ServerEntry } from './config.js';

export const SECRET_NAME = /key|token|secret|pass|pwd|auth|cred|cookie|session|(?:^|[-_])(?:pat|pin)(?:[-_]|$)/i;
/** Their values are everyday words, such as `production`, and masking those would spoil results. */
const PLAIN_NAME =
  /^(?:lang|lc_\w+|tz|accept[\w-]*|content-type|\w*(?:_env|level|mode|locale|language|timezone|encoding|transport))$/i;
const PATH = /^(?:\$\{OMNI_|\.{0,2}\/[\w.-]+\/|\.{1,2}\/|~\/|[a-z]:\\)|^[\w-]+\.(?:jsonl?|db|sqlite3?)$/i;

/** A name is no sure sign, so any long value counts unless it is known to be plain. */
function isSecret(name: string, value: string): boolean {
  if (SECRET_NAME.test(name)) return value.length >= 4 && !/^(?:true|false|none)$/i.test(value);
  return value.length >= 8 && !PLAIN_NAME.test(name) && !PATH.test(value);
}

function partsOfAddress(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  const values = [...searchParams].flatMap(([name, value]) => (isSecret(name, value) ? value : []));
  return [password, new URLSearchParams(`_=${password}`).get('_') ?? '', ...values];
}

/** A value, and what a server may take out of it: the token after `Bearer`, a cookie, a field of JSON, a password. */
function partsOf(value: string): string[] {
  const json = /^\s*\{/.test(value) ? jsonOrNothing(value) : undefined;
  const token = /^(?:bearer|basic|token|bot) +(\S+)$/i.exec(value)?.[1] ?? '';
  const login = /^basic /i.test(value) ? Buffer.from(token, 'base64').toString() : '';
  const pieces = [
    ...leavesOf(json).flatMap(partsOf),
    ...[...value.matchAll(/=([^;\s]+)/g)].map(([, each = '']) => each),
  ];
  return [
    value,
    token,
    login.replace(/^.*?:/, ''),
    ...partsOfAddress(value),
    ...pieces.filter(({ length }) => length >= 8),
  ];
}

/** By each secret's text, the name that stands in its place. */
function secretsOf({ env, headers, args, url = '', public: plain }: ServerEntry): [string, string][] {
  const words = args.flatMap((word) => (/^-[\w-]+=/.test(word) ? word.split(/=(.*)/s, 2) : word));
  const flags = words.flatMap((word, place): [string, string][] =>
    word.startsWith('-') && SECRET_NAME.test(word) ? [[word, words[place + 1] ?? '']] : [],
  );
  const values = [
    ...Object.entries(env),
    ...Object.entries(headers),
    ...flags.filter(([, value]) => !value.startsWith('-')),
  ];
  return [
    ...values
      .filter(([name, value]) => !plain.includes(name) && isSecret(name, value))
      .flatMap(([name, value]) => partsOf(value).map((part): [string, string] => [part, name])),
    ...[url, ...words].flatMap(partsOfAddress).map((part): [string, string] => [part, 'url']),
  ].filter(([text]) => text.length >= 4);
}

/** Replaces the secrets of these servers, and of this process, by their names. `onMasked` hears each name. */
export function maskFor(servers: readonly ServerEntry[], onMasked?: (name: string) => void): (text: string) => string {
  const names = new Map(
    servers
      .flatMap(secretsOf)
      .flatMap(([text, name]) =>
        [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(Buffer.from(text).toString())].map(
          (form) => [form, name] as const,
        ),
      ),
  );
  const longestFirst = [...names].sort(([a], [b]) => b.length - a.length);
  // Not a pattern: a long secret would fail to compile, and the error would quote it.
  return (text) =>
    withoutSecrets(
      longestFirst.reduce(
        (rest, [secret, name]) =>
          rest.replaceAll(secret, () => {
            onMasked?.(name);
            return `[${name}]`;
          }),
        text,
      ),
    );
}
