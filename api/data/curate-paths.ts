import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { checkReportFile } from '../../reports/render/write.js';
import { InputError } from '../../src/base/errors.js';
import type { Dataset } from '../../src/store/types.js';
import { checkReplaceable } from '../../src/store/write.js';

function realPath(path: string): string {
  const full = resolve(path);
  return existsSync(full) ? realpathSync(full) : join(realPath(dirname(full)), relative(dirname(full), full));
}

interface Paths {
  data?: string;
  out: string;
  account?: string;
  omnibehavior?: string;
  saltFile?: string;
}

/** Refuses an output that would change the input, or would share the salt. */
export function checkPaths(dataset: Dataset, { data, out, account, omnibehavior, saltFile }: Paths): void {
  const isWithin = (path: string, folder: string): boolean =>
    `${realPath(path)}${sep}`.startsWith(`${realPath(folder)}${sep}`);
  for (const [flag, path] of Object.entries({
    '--out': out,
    '--account': account,
    '--omnibehavior': omnibehavior,
    '--salt-file': saltFile,
  })) {
    if (path === undefined) continue;
    if ([dataset.folder, data ?? dataset.folder].some((input) => isWithin(path, input))) {
      throw new InputError(`${flag} ${path} is in the input, which is never changed. Choose another path.`);
    }
    if (flag !== '--out' && isWithin(path, out))
      throw new InputError(`${flag} ${path} is inside --out, which holds the dataset alone. Choose another path.`);
  }
  if (saltFile !== undefined && omnibehavior !== undefined && isWithin(saltFile, omnibehavior))
    throw new InputError(
      `--salt-file ${saltFile} is inside --omnibehavior, and would be shared with it. Keep it apart.`,
    );
  checkReplaceable(out);
  if (account !== undefined) checkReportFile(account);
}
