import type { Command } from 'commander';
import { writeOut } from '../../src/base/own-process.js';
import { tell } from '../feedback.js';
import { wholeNumber } from '../parse.js';

export function register(program: Command): void {
  program
    .command('view')
    .description('browse runs and their cases in a browser')
    .argument('[folder]', 'a folder of runs, or one run (default: runs, or else the current folder)')
    .option(
      '--port <number>',
      'the port on 127.0.0.1; 0 takes any (default: 7664, or any if that is taken)',
      wholeNumber,
    )
    .option('--json', 'print {url}')
    .action(async (folder: string | undefined, { port, json }: { port?: number; json?: boolean }) => {
      const { startViewer } = await import('../../api/view.js');
      const { url, close } = await startViewer({ folder, port });
      const stopped = new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
      writeOut(`${json ? JSON.stringify({ url }) : url}\n`);
      tell('Open this address in a browser. Press Ctrl-C to stop.');
      await stopped;
      await close();
    });
}
