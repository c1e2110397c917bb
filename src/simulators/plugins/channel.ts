import { z } from 'zod';
import { InputError, interruption, messageOf, Stop } from '../../base/errors.js';
import { isObject, type JsonObject, jsonOrNothing, MAX_MESSAGE_SIZE } from '../../base/json.js';
import { lineSplitter } from '../../base/lines.js';
import { NOT_STARTED, startGroup } from '../../base/process-group.js';
import { faultIn } from '../../base/read.js';
import { withoutSecrets } from '../../base/secrets.js';
import { shorten } from '../../base/strings.js';
import { timerMs } from '../../base/timers.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../../models/limits.js';

const PROTOCOL = 1;
const LONGEST_NOTICE = 2000;
/** Of stdout before the greeting, and of each piece of stderr. A flood would keep the timeout from being noticed. */
const MOST_LINES = 1000;
/** After its input ends, a program has this long to exit by itself. */
const EXIT_WAIT_MS = 3000;

export interface PluginOptions {
  /** Seconds for one reply. */
  timeout?: number;
  /** How many users a module is asked about at once. */
  concurrency?: number;
  /** Gets each line of the program's stderr. */
  onNotice?: (message: string) => void;
  signal?: AbortSignal;
  /** Modules are loaded afresh for each new value, so that none remembers what an earlier walk showed it. */
  version?: string;
}

type OnCall = (call: JsonObject) => Promise<unknown>;

/** JSON Lines to and from a program that stays alive. Any fault ends it, and is a `Stop` that names the cause. */
export interface Channel {
  /** Its reply to `hello`. */
  readonly ready: Ready;
  /** A message that has no reply. */
  tell(message: object): void;
  /** Sends a message under a new `id`, and gives the reply that carries that id. Calls under that id may come first. */
  ask<T>(message: object, reply: z.ZodType<T>, onCall?: OnCall): Promise<T>;
  close(): Promise<void>;
}

const Ready = z.object({
  protocol: z.number(),
  /** The most targets that it takes in one message. */
  batch: z.number().int().positive().default(1),
  wholePast: z.boolean().default(false),
  /** It keeps no state across users, so it may be asked in any order. */
  stateless: z.boolean().default(false),
  /** It wants each event's text and token count too. */
  text: z.boolean().default(false),
});
type Ready = z.infer<typeof Ready>;

/** Starts `exec:COMMAND` in a shell, and greets it. `hello` holds its role and whatever that role needs. */
export async function openChannel(
  name: string,
  hello: { role: string; [field: string]: unknown },
  options: PluginOptions,
): Promise<Channel> {
  const command = name.slice('exec:'.length).trim();
  if (!command) throw new InputError('exec: needs a command, such as "exec:python3 simulator.py".');
  const { timeout = DEFAULT_TIMEOUT_SECONDS, onNotice, signal } = options;
  const group = startGroup(command, [], { shell: true });
  const { child } = group;
  const waiting = new Map<
    number,
    { resolve(reply: unknown): void; reject(error: unknown): void; serve?: (call: JsonObject) => void }
  >();
  let fault: unknown;
  let nextId = 0;
  let chatter = 0;
  let serving = 0;

  function end(error: unknown): void {
    fault ??= error;
    for (const { reject } of waiting.values()) reject(fault);
    waiting.clear();
    group.kill();
  }
  const fail = (what: string): void => end(new Stop(`The plug-in "${command}" ${what}`));

  const shown = (line: string, length: number): string => shorten(withoutSecrets(line), length);
  const log = (line: string): void => onNotice?.(shown(line, LONGEST_NOTICE));

  function take(line: string): void {
    const reply = jsonOrNothing(line);
    // Libraries print as they load, before a program can set its stdout aside.
    if (!isObject(reply) && waiting.has(0) && ++chatter <= MOST_LINES) {
      log(line);
      return;
    }
    // The reply to hello may leave its id out.
    const id = isObject(reply) && typeof (reply.id ?? 0) !== 'object' ? Number(reply.id ?? 0) : Number.NaN;
    const asker = waiting.get(id);
    if (asker?.serve && isObject(reply) && reply.call !== undefined) {
      asker.serve(reply);
      return;
    }
    waiting.delete(id);
    if (asker) asker.resolve(reply);
    else if (reply === undefined)
      fail(`wrote a line that is not JSON: ${shown(line, 80)}. Keep stdout for the protocol, and log to stderr.`);
    else
      fail(
        `wrote a line that answers no open message: ${shown(line, 80)}. Reply once to each message that has an "id", with that id.`,
      );
  }

  const replies = lineSplitter(MAX_MESSAGE_SIZE);
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    for (const line of replies(chunk)) {
      if (fault) return;
      if (line.length <= MAX_MESSAGE_SIZE) take(line);
      else fail('wrote a line over the limit of 16 MB. End each reply with a newline, and keep it under that.');
    }
  });
  const logged = lineSplitter(2 * LONGEST_NOTICE);
  // A progress bar ends its lines with a carriage return.
  child.stderr.on('data', (chunk: string) => logged(chunk.replaceAll('\r', '\n')).slice(-MOST_LINES).forEach(log));
  child.stderr.on('end', () => logged('\n').forEach(log));
  child.on('error', (error) => fail(`could not start (${error.message}). Check the command.`));
  child.on('close', (code, killer) => {
    const said = group.lastWords();
    if (NOT_STARTED.includes(code))
      end(new InputError(`The plug-in "${command}" could not start. Check the command.${said}`));
    else
      fail(
        `ended early (${killer ? `signal ${killer}` : `exit code ${code}`}). It must run until its input ends.${said}`,
      );
  });
  const onAbort = (): void => end(interruption());
  signal?.addEventListener('abort', onAbort);

  function tell(message: object): void {
    if (!fault) child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async function ask<T>(message: object, schema: z.ZodType<T>, onCall?: OnCall): Promise<T> {
    if (fault) throw fault;
    const id = nextId++;
    const timer = setTimeout(() => {
      // The time that the engine takes over a call is not the program's.
      if (serving > 0) timer.refresh();
      else fail(`gave no reply in ${timeout} s. Flush stdout after each line, or raise --timeout.`);
    }, timerMs(timeout));
    async function serve(call: JsonObject): Promise<void> {
      serving += 1;
      const outcome = await onCall?.(call).then(
        (value) => ({ value }),
        (error: unknown) => ({ error: withoutSecrets(messageOf(error)) || 'The reply is not made yet.' }),
      );
      serving -= 1;
      if (waiting.has(id)) timer.refresh();
      tell({ type: 'return', to: id, ...outcome });
    }
    const reply = await new Promise((resolve, reject) => {
      waiting.set(id, { resolve, reject, serve: onCall && serve });
      tell({ id, ...message });
    }).finally(() => clearTimeout(timer));
    const checked = schema.safeParse(reply);
    if (checked.success) return checked.data;
    fail(`gave a bad reply, ${faultIn(checked.error)}. docs/plugins.md has the protocol.`);
    throw fault;
  }

  function close(): Promise<void> {
    signal?.removeEventListener('abort', onAbort);
    return group.close(EXIT_WAIT_MS);
  }

  try {
    const ready = await ask({ type: 'hello', protocol: PROTOCOL, ...hello }, Ready);
    if (ready.protocol === PROTOCOL) return { ready, tell, ask, close };
    throw new InputError(
      `The plug-in "${command}" speaks protocol ${ready.protocol}, and this release speaks ${PROTOCOL}. Upgrade the older one.`,
    );
  } catch (error) {
    await close();
    throw error;
  }
}
