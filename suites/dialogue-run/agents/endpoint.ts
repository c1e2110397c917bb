// An agent behind a URL. It may remember, so its replies are never cached, and a turn that it may have taken waits for a resume.

import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, Failure, InputError, messageOf, Stop } from '../../../src/base/errors.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { oneLine, shorten } from '../../../src/base/strings.js';
import { timerMs } from '../../../src/base/timers.js';
import type { Endpoint } from '../../../src/models/types.js';

export const isAddress = (name: string): boolean => /^https?:\/\//i.test(name);

/** These say that the turn was not taken. */
const BUSY = [429, 503];
const LONGEST_WAIT_SECONDS = 60;
const UNREACHED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

/** Refuses an address or a key that could not be used, before any folder is made. */
export function checkAddress({ model, keyEnv }: Endpoint): void {
  const url = URL.canParse(model) ? new URL(model) : undefined;
  if (!url) throw new InputError('--agent is not an HTTP address. Write it like http://localhost:8000/chat.');
  if (url.username || url.password || url.search)
    throw new InputError('--agent has a password or a query. Leave it out, and name a key with --agent-key-env.');
  if (keyEnv !== undefined && !/^[\x20-\x7e]+$/.test(process.env[keyEnv]?.trim() ?? ''))
    throw new InputError('--agent-key-env names no variable that holds a key. Give the name of one that is set.');
}

/** Gives the way to post one message, and get the text of the response. */
export async function poster(
  { model: address, keyEnv, extra }: Endpoint,
  { seconds, retries = 4, signal }: { seconds: number; retries?: number; signal: AbortSignal },
): Promise<{ post(message: object): Promise<string>; close(): Promise<void> }> {
  const { dispatcherFor, readWhole, request } = await import('../../../src/models/providers/http.js');
  const url = new URL(address);
  const dispatcher = dispatcherFor(url);
  const key = keyEnv && process.env[keyEnv]?.trim();
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const masked = (text: string): string => withoutSecrets(key ? text.replaceAll(key, `[${keyEnv}]`) : text);

  async function once(body: string): Promise<{ status: number; text: string; type: string; wait: number }> {
    const deadline = AbortSignal.timeout(timerMs(seconds));
    try {
      const response = await request(url, {
        method: 'POST',
        headers,
        body,
        dispatcher,
        signal: AbortSignal.any([deadline, signal]),
      });
      const { 'content-type': type = '', 'retry-after': wait } = response.headers;
      return {
        status: response.statusCode,
        text: masked(await readWhole(response.body)),
        type: String(type),
        wait: Number(wait),
      };
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted)
        throw new Failure(`The agent gave no reply in ${seconds} s. If it is only slow, raise --agent-timeout.`);
      if (UNREACHED.includes(codeOf(error) ?? ''))
        throw new Stop(`The agent at ${url.host} cannot be reached. Check --agent, and that it is up.`);
      throw new Failure(`The agent's reply was lost (${masked(messageOf(error))}).`);
    }
  }

  async function post(message: object): Promise<string> {
    const body = JSON.stringify({ ...message, ...extra });
    for (let tried = 0; ; tried++) {
      const { status, text, type, wait } = await once(body);
      if (status < 300 && /html|event-stream/.test(type))
        throw new Stop(
          `The agent answered with ${oneLine(type)}. Give --agent an address that answers with JSON or plain text, whole.`,
        );
      if (status < 300) return text;
      if (BUSY.includes(status) && tried < retries) {
        await sleep(1000 * Math.min(wait >= 0 ? wait : 2 ** tried, LONGEST_WAIT_SECONDS), undefined, { signal }).catch(
          () => signal.throwIfAborted(),
        );
        continue;
      }
      const fault = `The agent answered with status ${status}: "${shorten(oneLine(text), 200)}".`;
      if (status === 401 || status === 403) throw new Stop(`${fault} Name its key with --agent-key-env.`);
      throw status < 400 || status === 404 || status === 405 ? new Stop(`${fault} Check --agent.`) : new Failure(fault);
    }
  }
  return { post, close: () => dispatcher.destroy() };
}
