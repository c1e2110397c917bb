import { InputError } from '../base/errors.js';
import { type ProviderName, providerOf } from './model-name.js';
import type { Endpoint } from './types.js';

const PROVIDERS = {
  openai: { url: 'https://api.openai.com/v1', urlEnv: 'OPENAI_BASE_URL', keyEnv: 'OPENAI_API_KEY' },
  anthropic: { url: 'https://api.anthropic.com', urlEnv: 'ANTHROPIC_BASE_URL', keyEnv: 'ANTHROPIC_API_KEY' },
} as const;

/** Where a model's requests go. It holds the name of a key's variable, never the key. */
export interface Address {
  /** As the user wrote it, such as `openai:gpt-4.1`. */
  model: string;
  provider: ProviderName;
  name: string;
  baseUrl: string;
  host: string;
  /** The provider's own API, so its list prices hold. */
  hosted: boolean;
  /** The provider's own API, in any region. */
  official: boolean;
  /** The user set the provider's usual variables for this server, so it may be sent their values. */
  trusted: boolean;
  keyEnv: string | undefined;
  needsKey: boolean;
  /** The flag that gives this role a setting, such as `--judge-base-url` for `base-url`. */
  flag(setting: string): string;
}

function parseUrl(text: string, provider: ProviderName, source: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The text is not repeated in these messages, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(`${source} is not an HTTP address. Write it like http://localhost:8000/v1.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError(`${source} has a password or a query. Leave it out, and name a key with --key-env.`);
  }
  // Anthropic's SDK adds the version by itself.
  url.pathname = url.pathname.replace(/\/+$/, '').replace(provider === 'anthropic' ? /\/v1$/ : /$/, '');
  return url;
}

export function addressOf(role: string, endpoint: Endpoint, env = process.env): Address {
  const provider = providerOf(endpoint.model);
  const name = /^\w+:(\S.*)$/.exec(endpoint.model)?.[1];
  if (!provider || !name) {
    const choices = role === 'embedder' ? 'openai:NAME or local:NAME' : 'openai:NAME or anthropic:NAME';
    throw new InputError(`The ${role} ${endpoint.model} is unknown. Use ${choices}.`);
  }
  const flag = (setting: string): string =>
    ['assistant', 'judge', 'summarizer', 'embedder'].includes(role)
      ? `--${role.replace('assistant', 'agent')}-${setting}`
      : `--${setting}`;
  if (endpoint.keyEnv !== undefined && !/^[A-Z_][A-Z0-9_]*$/.test(endpoint.keyEnv)) {
    throw new InputError(`${flag('key-env')} takes the name of a variable in capitals, such as MY_KEY, not the key.`);
  }
  const usual = PROVIDERS[provider];
  const home = parseUrl(env[usual.urlEnv]?.trim() || usual.url, provider, usual.urlEnv);
  const url = endpoint.baseUrl === undefined ? home : parseUrl(endpoint.baseUrl, provider, flag('base-url'));
  const own = new URL(usual.url);
  const official = url.protocol === 'https:' && `.${url.host}`.endsWith(`.${own.host}`);
  const trusted = official || url.origin === home.origin;
  return {
    model: endpoint.model,
    provider,
    name,
    baseUrl: url.href.replace(/\/$/, ''),
    host: url.host,
    hosted: url.origin === own.origin,
    official,
    trusted,
    keyEnv: endpoint.keyEnv ?? (trusted ? usual.keyEnv : undefined),
    needsKey: official || endpoint.keyEnv !== undefined,
    flag,
  };
}

/** The key to send, if any. A key that is needed and missing is refused. */
export function keyFor(address: Address, env = process.env): string | undefined {
  const key = (address.keyEnv && env[address.keyEnv]?.trim()) || undefined;
  if (key && /[^\x20-\x7e]/.test(key)) {
    throw new InputError(`${address.keyEnv} holds a character that no key has. Set it again.`);
  }
  if (key || !address.needsKey) return key;
  const other = address.hosted ? `, or name a server of your own with ${address.flag('base-url')}` : '';
  throw new InputError(`${address.model} needs a key. Set ${address.keyEnv}${other}.`);
}
