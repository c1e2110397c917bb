import { remembered } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { timerMs } from '../base/timers.js';
import { type Address, keyFor } from './address.js';
import type { Halt } from './halt.js';
import { identityOf } from './identity.js';
import { DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_SECONDS } from './limits.js';
import { type Account, openAccount } from './money/account.js';
import { type Bill, openBill } from './money/bill.js';
import { priceBook, tariffAskedIn } from './money/prices.js';
import { type Link, linkTo } from './providers/index.js';
import { openTries, type Tries } from './tries.js';
import type { Endpoint, GatewayOptions } from './types.js';
import { usageOf } from './usage.js';
import { pacing } from './wrappers/pacing.js';
import { DEFAULT_RETRIES, type Retry, retrier } from './wrappers/retrying.js';
import { type Limiter, slots } from './wrappers/slots.js';

/** What one role needs in order to reach its server and pay for it. */
export interface Route {
  role: string;
  address: Address;
  identity: string;
  account: Account;
  link: Link;
  retry: Retry;
  /** For probes. It stops nothing by itself, since the cache may still serve. */
  retryProbe: Retry;
  /** The run has answers of this endpoint from an earlier sitting. */
  isResumed: boolean;
  tries: Tries;
  /** The server's slots and rate limits. */
  limit: Limiter;
  halt: Halt;
  options: GatewayOptions;
}

/** Gives each role its route. Roles share one bill, and those on one server share its limits. */
export interface Routes {
  /** Refuses a missing key, or an unknown price under a spending limit. An `offline` role reaches no server. */
  to(role: string, endpoint: Endpoint, address: Address, offline?: boolean): Route;
  bill: Bill;
  spent(): number | null;
  close(): Promise<void>;
}

export function openRoutes(options: GatewayOptions, halt: Halt): Routes {
  const { log, maxCost, dryRun, notice, concurrency = DEFAULT_CONCURRENCY, retries = DEFAULT_RETRIES } = options;
  const timeoutMs = timerMs(options.timeout ?? DEFAULT_TIMEOUT_SECONDS);
  const priceOf = priceBook(options.prices);
  const bill = openBill(options, halt);
  const limiters = new Map<string, Limiter>();
  const links: Link[] = [];
  let unpriced = false;

  function limiter(): Limiter {
    const [inSlots, paced] = [slots(concurrency, halt), pacing(options, halt)];
    return (next) => inSlots(paced(next));
  }

  /**
   * Whether the run has this endpoint's answers. A base URL from the environment is no part of a run's settings, so
   * nothing else would notice it change.
   */
  function resumes(role: string, endpoint: Endpoint, { baseUrl }: Address): boolean {
    const key = `${role}/${identityOf(endpoint, endpoint.baseUrl)}`;
    const earlier = log.get<string>('server', key);
    const { requests = 0, cached = 0, probes = 0 } = (earlier && usageOf(log)[role]) || {};
    const hasAnswers = requests + cached > probes;
    if (earlier === baseUrl || dryRun) return hasAnswers;
    if (hasAnswers) {
      throw new InputError(
        `This run's ${role} was at ${earlier}, and is now at ${baseUrl}. Set the base URL's variable as it was, or use a new --out.`,
      );
    }
    log.put('server', key, baseUrl);
    return false;
  }

  return {
    to(role, endpoint, address, offline = false) {
      const { model } = endpoint;
      if (!dryRun && !offline) keyFor(address);
      const price = priceOf(endpoint, address.hosted && !offline);
      if (!price && maxCost !== undefined && !dryRun && !offline) {
        const example = JSON.stringify({ models: { [model]: { input: 0.5, output: 2 } } });
        throw new InputError(
          `--max-cost needs the price of ${model} at ${address.host}, which is unknown. Give --prices FILE, in US dollars a million tokens, like ${example}.`,
        );
      }
      unpriced ||= !price;
      const isResumed = !offline && resumes(role, endpoint, address);
      const link = linkTo(address, timeoutMs, halt);
      links.push(link);
      return {
        role,
        address,
        link,
        halt,
        options,
        identity: identityOf(endpoint, address.baseUrl),
        account: openAccount({ role, model }, price, bill, options, tariffAskedIn(endpoint)),
        retry: retrier({ address, retries, halt, log, notice }),
        retryProbe: retrier({ address, retries, halt: { ...halt, stop: (reason) => reason }, log, notice }),
        isResumed,
        tries: openTries(),
        limit: remembered(limiters, address.baseUrl, limiter),
      };
    },
    bill,
    spent: () => (unpriced ? null : bill.spent()),
    close: async () => void (await Promise.all(links.map((link) => link.close()))),
  };
}
