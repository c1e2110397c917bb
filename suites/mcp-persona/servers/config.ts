// The `mcpServers` file that MCP clients share.

import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { isObject, jsonOrNothing } from '../../../src/base/json.js';
import { parseWith, readJsonText } from '../../../src/base/read.js';

const scalar = z
  .union([z.string(), z.number(), z.boolean()], 'expected a text')
  .transform(String)
  .refine((text) => !text.includes('\0'), 'it holds a zero byte');
const texts = z
  .array(scalar)
  .nullish()
  .transform((given) => given ?? []);
const named = z
  .record(z.string(), scalar)
  .nullish()
  .transform((given) => given ?? {});

const entry = z
  .object({
    command: z.string().trim().min(1).optional(),
    args: texts,
    env: named,
    cwd: z.string().optional(),
    url: z.string().optional(),
    serverUrl: z.string().optional(),
    httpUrl: z.string().optional(),
    type: z.string().optional(),
    headers: named,
    disabled: z.boolean().optional(),
    /** Ours: files and folders that each try gets a copy of. */
    copy: texts,
    /** Ours: its state cannot be reset, and the user accepts that. */
    shared: z.boolean().optional(),
    /** Ours: the names in `env` or `headers` whose values are no secret. */
    public: texts,
  })
  .transform(({ serverUrl, httpUrl, url = serverUrl ?? httpUrl, ...rest }) => ({ ...rest, url }))
  .refine(({ command, url, disabled }) => disabled || !command !== !url, 'give it either a "command" or a "url"');

/** One server of the file. Variables that differ from try to try are still unexpanded. */
export type ServerEntry = z.output<typeof entry> & { name: string };

export const TRY_VARIABLES = ['OMNI_TRY_DIR', 'OMNI_TASK_ID', 'OMNI_TASK_CONTEXT'] as const;

/** Fills `${NAME}`, `${env:NAME}` and `${NAME:-default}`. Where `valueFor` gives nothing, the text stays. */
export function expanded(
  server: ServerEntry,
  valueFor: (name: string, fallback?: string) => string | undefined,
): ServerEntry {
  return JSON.parse(JSON.stringify(server), (_, part: unknown) =>
    typeof part === 'string'
      ? part.replace(
          /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g,
          (whole, name, fallback) => valueFor(name, fallback) ?? whole,
        )
      : part,
  );
}

export function readServers(path: string): ServerEntry[] {
  const text = readJsonText(path);
  // The parser's own message would quote the file, and so perhaps a key.
  const file = jsonOrNothing(text) ?? jsonOrNothing(text.replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, '$1'));
  if (file === undefined) throw new InputError(`${path} is not valid JSON. Check its commas, quotes and brackets.`);
  const listed = isObject(file) ? (file.mcpServers ?? file.servers) : undefined;
  if (!isObject(listed))
    throw new InputError(
      `${path} lists no servers. Write it as {"mcpServers": {"NAME": {"command": "...", "args": []}}}.`,
    );
  const servers = Object.entries(parseWith(z.record(z.string(), entry), listed, path))
    .filter(([, { disabled }]) => !disabled)
    .map(([name, server]) =>
      expanded({ ...server, name }, (variable, fallback) => {
        if (TRY_VARIABLES.some((each) => each === variable)) return undefined;
        const value = process.env[variable] || fallback;
        if (value !== undefined) return value;
        throw new InputError(`${path}: the server ${name} uses the variable ${variable}, which is not set. Set it.`);
      }),
    );
  const odd = servers.find(({ url }) => url !== undefined && !(/^https?:/i.test(url) && URL.canParse(url)));
  if (odd)
    throw new InputError(
      `${path}: the "url" of ${odd.name} is not an HTTP address. Write it like http://localhost:8000/mcp.`,
    );
  if (servers.length === 0) throw new InputError(`${path} has no server that is enabled. Add one.`);
  return servers;
}
