import { constants } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';

interface Flags {
  filename?: string[];
  exitWhenReady?: boolean;
  timeout: number;
}

export function command(): Command {
  return new Command('sandbox')
    .description('Run a throw-away management cluster on this machine, with an example class and cluster or your own')
    .option('-f, --filename <path...>', 'load these files or folders in place of the example')
    .option('--exit-when-ready', 'stop once every Cluster is reconciled, or fail at the timeout')
    .option('--timeout <seconds>', 'how long to wait for the Clusters', parseSeconds, 60)
    .action(run);
}

async function run({ filename, exitWhenReady = false, timeout }: Flags): Promise<void> {
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // Not `once`: under `npm start` one Ctrl-C arrives twice, from the terminal and from npm.
    process.on(name, () =>
      interruption.abort(Object.assign(new Error('interrupted'), { exitCode: 128 + constants.signals[name] })),
    );
  }
  const { runSandbox } = await import('../../sandbox/index.js');
  await runSandbox({
    files: filename,
    exitWhenReady,
    timeoutMs: timeout * 1000,
    signal: interruption.signal,
    onProgress: (message) => console.error(printable(message)),
    print: (text) => console.log(printable(text)),
  }).catch((error: Error) => {
    throw Object.assign(
      new Error(printable(error.message), { cause: error }),
      'exitCode' in error && { exitCode: error.exitCode },
    );
  });
}

/** Conditions quote files and extensions, whose text must not be able to drive the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

function parseSeconds(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 99999.');
  return Number(text);
}
