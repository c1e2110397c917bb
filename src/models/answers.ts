import { hashOf } from '../base/hash.js';
import type { ChatCall, SentReply } from './call.js';
import { looksCut } from './probing/cuts.js';
import type { Probes } from './probing/probes.js';
import { withThoughtsApart } from './providers/reading.js';
import type { ReplyStore } from './reply-store.js';
import type { Route } from './routes.js';
import { departuresOf } from './shaping/form.js';
import type { Shaper } from './shaping/shaper.js';
import { usageOf } from './usage.js';

/** The log's type of record for how many replies to a request could not be read. It is 0 once one could. */
export const UNREADABLE = 'unreadable';
/** A request whose replies were twice of no use stays unanswered, if no more than this share of requests are like it. */
const FEW = 0.05;

/** The cached replies that one role may use: those of the run's own model, to the request as it would go out now. */
export interface Answers {
  get(call: ChatCall): SentReply | undefined;
  put(key: string, reply: SentReply): void;
  /** Does work on a request while no other run on this cache does. */
  alone<R>(key: string, work: () => Promise<R>): Promise<R>;
  /** Notes whether a reply was of use. Gives true if a resume is to ask again. */
  noteReading(key: string, reply: SentReply, wasRead: boolean): boolean;
  /** Whether a resume would ask again, if this request's reply were of no use. */
  staysOpen(key: string): boolean;
}

export function openAnswers(route: Route, store: ReplyStore, shaper: Shaper, probes: Probes): Answers {
  const { role, address, account, halt } = route;
  const { log, dryRun } = route.options;
  /** Work runs again after each round of a batch, and drawing anew each time could go on for ever. */
  const unreadNow = new Map<string, boolean>();
  let fewAtStart: boolean | undefined;

  function placeOf(key: string): string {
    const served = probes.served();
    return served ? hashOf([served.id, key]).slice(0, key.length) : key;
  }

  function serves({ key, request, inputTokens, outputCap }: ChatCall, { doubt, by, usage, sent }: SentReply): boolean {
    if (doubt === 'cut' || (doubt === 'unread' && !unreadNow.has(key))) return false;
    if (!address.official && (doubt === 'unchecked' || !by) && looksCut(inputTokens, usage)) return false;
    const departures = departuresOf(request, sent.changes);
    if (departures.length === 0 || account.hasUsed(key)) return true;
    const { changes } = shaper.draft(request, outputCap);
    return departures.every((change) => change === 'not-this-schema' || changes.includes(change));
  }

  function put(key: string, reply: SentReply): void {
    const { cached: _, ...entry } = reply;
    store.put(placeOf(key), { ...entry, by: probes.served()?.id });
  }

  function areFew(): boolean {
    const open = [...log.all<number>(UNREADABLE)].filter(([id, draws]) => draws > 0 && id.startsWith(`${role}/`));
    const { requests = 0, cached = 0, probes: asked = 0 } = usageOf(log)[role] ?? {};
    const again = open.reduce((sum, [, draws]) => sum + draws - 1, 0);
    return open.length <= FEW * (requests + cached - asked - again);
  }

  function staysOpen(key: string): boolean {
    if (dryRun || !log.get<number>(UNREADABLE, `${role}/${key}`)) return true;
    if (unreadNow.has(key)) return unreadNow.get(key) === true;
    fewAtStart ??= areFew();
    return !fewAtStart;
  }

  return {
    put,
    staysOpen,
    alone: (key, work) => store.alone(placeOf(key), halt, work),
    get(call) {
      const kept = store.get(placeOf(call.key)) ?? (probes.served()?.inherits ? store.get(call.key) : undefined);
      // Release 0.1.0 knew only one tag for thoughts.
      return kept && serves(call, kept) ? (kept.response ? kept : withThoughtsApart(kept)) : undefined;
    },
    noteReading(key, reply, wasRead) {
      if (dryRun) return !wasRead;
      const id = `${role}/${key}`;
      const draws = log.get<number>(UNREADABLE, id) ?? 0;
      if (wasRead && draws > 0) log.put(UNREADABLE, id, 0);
      if (wasRead) return false;
      if (!unreadNow.has(key)) {
        unreadNow.set(key, staysOpen(key));
        put(key, { ...reply, doubt: 'unread' });
        log.put(UNREADABLE, id, draws + 1);
      }
      return unreadNow.get(key) === true;
    },
  };
}
