import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Runs a shell command, with `argument` as `$1`, once this process has ended in any way, SIGKILL included: a shell
 * waits on a pipe that only this process holds. Returns a function that calls it off.
 */
export function afterOwnDeath(script: string, argument: string): () => void {
  const watchdog = spawn('/bin/sh', ['-c', `read -r _; ${script}`, 'watchdog', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    // Outside our process group, so that Ctrl-C does not end it before its job is done.
    detached: true,
  });
  // Without a shell, an orderly stop still cleans up.
  watchdog.on('error', () => {}).unref();
  (watchdog.stdin as Socket).unref();
  return () => void watchdog.kill('SIGKILL');
}

export interface TemporaryDirectory {
  path: string;
  remove(): Promise<void>;
  /** Lets the directory outlive this process after all. */
  keep(): void;
}

/** A private directory that does not outlive this process. */
export async function temporaryDirectory(prefix: string, parent = tmpdir()): Promise<TemporaryDirectory> {
  const path = await mkdtemp(join(parent, prefix));
  // The pause lets the processes that write there be killed first.
  const callOff = afterOwnDeath('sleep 1; rm -rf -- "$1"', path);
  return {
    path,
    keep: callOff,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      callOff();
    },
  };
}
